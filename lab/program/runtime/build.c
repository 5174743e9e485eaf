// Builds the two versions of a program side by side, and says how to start them.
#include "lab/base/files.h"
#include "lab/device/hostcc.h"
#include "lab/program/runtime/compile.h"
#include "lab/program/runtime/host.h"
#include "lab/program/runtime/missing.h"
#include "lab/program/runtime/properties.h"
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { KEPT_OBJECTS = 16, FIRST_DESCRIPTOR = 32 };

static void *compile_aside(void *build) {
    program_compile(build);
    return NULL;
}

// An object is a file in memory, since the cache may be read-only. It stays open here, also across
// an exec, until many more have been built.
static bool add_object(text_list *words, const program_build *b, failure *why) {
    static int kept[KEPT_OBJECTS], count;
    if (!b->object) {
        text_list_add(words, "");
        return true;
    }
    int *fd = &kept[count++ % KEPT_OBJECTS], made = memfd_create("program", MFD_CLOEXEC);
    if (*fd > 0)
        close(*fd);
    ssize_t written = *fd = fcntl(made, F_DUPFD, FIRST_DESCRIPTOR);
    for (size_t done = 0; written >= 0 && done < b->size; done += (size_t)written)
        written = write(*fd, b->object + done, b->size - done);
    if (written < 0)
        failure_set(why, WL_UNAVAILABLE, "cannot keep the built program: %s", write_error(errno));
    close(made);
    char *path = text_format("/proc/%d/fd/%d", (int)getpid(), *fd);
    text_list_add(words, path);
    free(path);
    return written >= 0;
}

static bool succeeded(const program_build *b, failure *why) {
    if (b->log)
        missing_explain(b->log, why);
    else if (b->why.status)
        failure_set(why, b->why.status, "%s", b->why.text);
    return !b->log && !b->why.status;
}

static bool describe_start(const program_build builds[2], const char *card, watch_level watch,
                           text_list *words, failure *why) {
    const program *p = builds->program;
    char *self = text_format("/proc/%d/exe", (int)getpid()), *here = getcwd(NULL, 0);
    text_list_add(words, self);
    text_list_add(words, PROGRAM_HOST_WORD);
    bool good = add_object(words, &builds[0], why) && add_object(words, &builds[1], why);
    text_list_add(words, card);
    text_list_add(words, (char[]){(char)('0' + watch), '\0'});
    text_list_add(words, here ? here : "");
    text_list_add(words, p->files.items[0]);
    for (size_t i = 0; i < p->arguments.count; i++)
        text_list_add(words, p->arguments.items[i]);
    free(self);
    free(here);
    return good;
}

bool program_build_emulated(const program *p, const char *card, watch_level watch,
                            program_start *start, failure *why) {
    card_model model;
    card = card && *card ? card : USUAL_CARD;
    *start = (program_start){0};
    uint64_t compiler;
    if (!card_load(&model, card, why) || !identify_compiler(true, &compiler, why))
        return false;
    for (size_t i = 0; i < p->files.count; i++)
        if (!record_has(&p->texts, p->files.items[i]) && access(p->files.items[i], R_OK) != 0)
            return read_failed(p->files.items[i], why);
    int architecture = 10 * card_capability(&model);
    program_build builds[] = {{p, architecture, compiler},
                              {p, architecture, compiler, true, watch == WATCH_NOTHING}};
    pthread_t aside;
    if (pthread_create(&aside, NULL, compile_aside, &builds[1]) != 0)
        return failure_set(why, WL_UNAVAILABLE, "cannot start a thread for the compiler");
    program_compile(&builds[0]);
    pthread_join(aside, NULL);
    // Without the traced build there are no estimates, but the program runs.
    bool good = succeeded(&builds[0], why) &&
                (watch < WATCH_SAMPLE || succeeded(&builds[1], why)) &&
                describe_start(builds, card, watch, &start->words, why);
    for (size_t i = 0; i < COUNT_OF(builds); i++) {
        free(builds[i].object);
        free(builds[i].log);
    }
    return good;
}
