// Builds a program for the emulator and runs it, with its events as lines of text in a file.
//
//   program_driver WATCH EVENTS-FILE [FILE | -I... | -D...]... [-- ARGUMENT...]
#include "lab/base/files.h"
#include "lab/base/process.h"
#include "lab/program/program.h"
#include "lab/program/runtime/host.h"
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static void write_events(int events, const char *path) {
    size_t size;
    uint32_t length;
    lseek(events, 0, SEEK_SET);
    char *all = read_descriptor(events, "the events", SIZE_MAX, &size, NULL);
    FILE *out = fopen(path, "w");
    for (char *at = all; out && at < all + size; at += sizeof length + length) {
        memcpy(&length, at, sizeof length);
        record event = {at + sizeof length, length};
        for (field f = {0}; record_next(&event, &f);)
            fprintf(out, "%s=%s\t", f.name, f.value);
        fputc('\n', out);
    }
    if (out)
        fclose(out);
    free(all);
}

int main(int argc, char **argv) {
    if (argc > 1 && text_equal(argv[1], PROGRAM_HOST_WORD))
        return program_main(argc, argv);
    static program p;
    static program_start start;
    int i = 3;
    for (; i < argc && !text_equal(argv[i], "--"); i++)
        text_list_add(*argv[i] == '-' ? &p.flags : &p.files, argv[i]);
    while (++i < argc)
        text_list_add(&p.arguments, argv[i]);
    failure why = {0};
    if (!p.files.count ||
        !program_build_emulated(&p, NULL, (watch_level)strtol(argv[1], NULL, 10), &start, &why)) {
        fprintf(stderr, "warplab: %s\n", why.text);
        return 2;
    }
    start.words.items = reallocate(start.words.items, start.words.count + 1, sizeof(char *));
    start.words.items[start.words.count] = NULL;
    int events = memfd_create("events", 0), ending = 0;
    pid_t child;
    process host = {(const char *const *)start.words.items, .files = {[PROGRAM_EVENTS] = events}};
    if (process_start(&host, &child) != 0)
        return NOT_STARTED;
    waitpid(child, &ending, 0);
    write_events(events, argv[2]);
    return WIFEXITED(ending) ? WEXITSTATUS(ending) : 128 + WTERMSIG(ending);
}
