#include "lab/emulator/trace/lines.h"

#include <errno.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static bool run_addr2line(const host_module *m, FILE *addresses, FILE *places) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(addresses), STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fileno(places), STDOUT_FILENO);
    const char *words[] = {"addr2line", "--addresses", "--inlines", "-e", m->library.path, NULL};
    pid_t child;
    int status = -1;
    if (posix_spawnp(&child, words[0], &actions, NULL, (char *const *)words, environ) == 0)
        TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
    posix_spawn_file_actions_destroy(&actions);
    return status == 0;
}

// The number in "FOLDER/FILE:LINE (discriminator N)" if that is the kernel's file, or else -1.
static int line_in_kernel(char *place, const char *path) {
    char *colon = strrchr(place, ':');
    if (!colon)
        return -1;
    *colon = '\0';
    int line = (int)strtol(colon + 1, NULL, 10);
    return line > 0 && text_equal(basename(place), basename(path)) ? line : -1;
}

// Each address is followed by its place, and then by those of the calls that it was inlined into.
static void read_places(flow *f, const char *path, FILE *places) {
    site **next = f->sites, *s = NULL;
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, places) > 0)
        if (text_starts(line, "0x")) {
            while ((*next)->line)
                next++;
            s = *next;
            s->line = -1;
        } else if (s && s->line < 0) {
            s->line = line_in_kernel(line, path);
        }
    free(line);
    // Code that the compiler made up or moved has no line, and takes that of what follows it.
    flow_order(f);
    for (size_t i = f->count - 1; i > 0; i--)
        if (f->sites[i - 1]->line < 0)
            f->sites[i - 1]->line = f->sites[i]->line;
}

bool lines_look_up(flow *f, const host_module *m, failure *why) {
    bool found = true;
    for (size_t i = 0; i < f->count; i++)
        found &= f->sites[i]->line != 0;
    if (found)
        return true;
    FILE *addresses = fdopen(memfd_create("addresses", MFD_CLOEXEC), "w+");
    FILE *places = fdopen(memfd_create("places", MFD_CLOEXEC), "w+");
    if (addresses && places) {
        // The byte before a return address is in the call.
        for (size_t i = 0; i < f->count; i++)
            if (!f->sites[i]->line)
                fprintf(addresses, "%#lx\n",
                        (unsigned long)(f->sites[i]->code - load_address(&m->library) - 1));
        found = fseek(addresses, 0, SEEK_SET) == 0 && run_addr2line(m, addresses, places) &&
                fseek(places, 0, SEEK_SET) == 0;
    }
    if (found)
        read_places(f, m->path, places);
    if (addresses)
        fclose(addresses);
    if (places)
        fclose(places);
    return found || failure_set(why, WL_UNAVAILABLE, "tracing needs addr2line: install binutils");
}
