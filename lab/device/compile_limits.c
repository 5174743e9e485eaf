#include "lab/device/compile_limits.h"

#include "lab/base/files.h"
#include "lab/base/text.h"
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <time.h>
#include <unistd.h>

#define SECONDS_VARIABLE "WARPLAB_COMPILE_SECONDS"
#define MEMORY_VARIABLE "WARPLAB_COMPILE_MIB"

enum { LOOK_EVERY_MS = 20, LARGEST_SETTING = 1000000 };

static long setting(const char *variable, long usual) {
    char *end;
    long value = strtol(getenv(variable) ?: "", &end, 10);
    return value > 0 && value <= LARGEST_SETTING && !*end ? value : usual;
}

compile_limits compile_limits_get(void) {
    return (compile_limits){setting(SECONDS_VARIABLE, 10), setting(MEMORY_VARIABLE, 1024)};
}

bool compile_over_limit(failure *why, bool of_time) {
    compile_limits limits = compile_limits_get();
    return failure_set(why, WL_COMPILE_ERROR,
                       "compiling took over %ld %s, the limit that %s sets: look for templates, "
                       "macros or unrolled loops that multiply",
                       of_time ? limits.seconds : limits.mebibytes, of_time ? "s" : "MiB",
                       of_time ? SECONDS_VARIABLE : MEMORY_VARIABLE);
}

struct compile_watch {
    pthread_t thread;
    bool started;
    int ended; // becomes readable
    double last_second, last_mebibyte;
};

static double cpu_seconds(void) { return (double)clock() / CLOCKS_PER_SEC; }

static double resident_mebibytes(void) {
    char *line = read_line_after("/proc/self/status", "VmRSS:");
    double mebibytes = line ? strtod(line, NULL) / 1024 : 0;
    free(line);
    return mebibytes;
}

static void *keep_watch(void *context) {
    const compile_watch *watch = context;
    while (poll(&(struct pollfd){watch->ended, POLLIN}, 1, LOOK_EVERY_MS) <= 0) {
        bool late = cpu_seconds() > watch->last_second;
        if (late || resident_mebibytes() > watch->last_mebibyte) {
            failure why = {0};
            compile_over_limit(&why, late);
            dprintf(STDERR_FILENO, "%s\n", why.text);
            _exit(EXIT_OVER_COMPILE_LIMIT);
        }
    }
    return NULL;
}

compile_watch *compile_watch_begin(void) {
    compile_limits limits = compile_limits_get();
    compile_watch *watch = allocate(1, sizeof *watch);
    *watch = (compile_watch){.ended = eventfd(0, EFD_CLOEXEC),
                             .last_second = cpu_seconds() + (double)limits.seconds,
                             .last_mebibyte = resident_mebibytes() + (double)limits.mebibytes};
    watch->started =
        watch->ended >= 0 && pthread_create(&watch->thread, NULL, keep_watch, watch) == 0;
    return watch;
}

void compile_watch_end(compile_watch *watch) {
    eventfd_write(watch->ended, 1);
    if (watch->started)
        pthread_join(watch->thread, NULL);
    close(watch->ended);
    free(watch);
}
