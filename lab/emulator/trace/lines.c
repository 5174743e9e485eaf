#include "lab/emulator/trace/lines.h"

#include "lab/base/process.h"
#include <stdlib.h>
#include <string.h>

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
static void read_places(flow *f, const char *path, char *places) {
    site **next = f->sites, *s = NULL;
    for (char *line; (line = strsep(&places, "\n"));)
        if (text_starts(line, "0x")) {
            while ((*next)->line)
                next++;
            s = *next;
            s->line = -1;
        } else if (s && s->line < 0) {
            s->line = line_in_kernel(line, path);
        }
    // Code that the compiler made up or moved has no line, and takes that of what follows it.
    flow_order(f);
    for (size_t i = f->count - 1; i > 0; i--)
        if (f->sites[i - 1]->line < 0)
            f->sites[i - 1]->line = f->sites[i]->line;
}

bool lines_look_up(flow *f, const host_module *m, failure *why) {
    char *addresses;
    size_t size;
    FILE *stream = open_memstream(&addresses, &size);
    // The byte before a return address is in the call.
    for (size_t i = 0; i < f->count; i++)
        if (!f->sites[i]->line)
            fprintf(stream, "%#lx\n",
                    (unsigned long)(f->sites[i]->code - load_address(&m->library) - 1));
    fclose(stream);
    const char *words[] = {"addr2line", "--addresses", "--inlines", "-e", m->library.path, NULL};
    int status = 0;
    char *places = size > 0 ? process_output((process){words}, addresses, &status) : NULL;
    if (places && status == 0)
        read_places(f, m->path, places);
    free(places);
    free(addresses);
    return status == 0 ||
           failure_set(why, WL_UNAVAILABLE, "tracing needs addr2line: install binutils");
}
