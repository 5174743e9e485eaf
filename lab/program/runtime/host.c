#include "lab/program/runtime/host.h"

#include "lab/emulator/emulator.h"
#include "lab/program/runtime/guard.h"
#include "lab/program/runtime/interrupt.h"
#include "lab/program/runtime/report.h"
#include "lab/program/runtime/tracing.h"
#include <dlfcn.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

// The words after PROGRAM_HOST_WORD, as build.c gives them. The program's own follow.
enum { OBJECT = 2, TRACED_OBJECT, CARD, WATCH, FOLDER, FILE_NAME };
enum { FIRST_DESCRIPTOR = 64, NOT_LOADED = 126 };

runtime_state runtime;
static pid_t program_process;

const symbol_table *program_symbols(void) {
    static symbol_table table;
    if (!table.object) {
        runtime.library.handle = dlopen(runtime.library.path, RTLD_LAZY | RTLD_NOLOAD);
        table = symbols_read(&runtime.library);
        runtime.host_runs_device_code = symbol_named(&table, "emulator_uses_thrust", "");
        runtime.host_meets_kernels = symbol_named(&table, "emulator_meets_host", "");
        if (runtime.host_runs_device_code)
            report_note("Thrust's algorithms run on the CPU, and are not in the times");
    }
    return &table;
}

// Whoever built the object may close it before the program ends.
static void keep_object(host_library *library, const char *path) {
    int opened = open(path, O_RDONLY);
    library->fd = fcntl(opened, F_DUPFD_CLOEXEC, FIRST_DESCRIPTOR);
    close(opened);
    if (library->fd >= 0)
        snprintf(library->path, sizeof library->path, "/proc/%d/fd/%d", (int)getpid(), library->fd);
}

static void finish(void) {
    if (getpid() != program_process || block_running())
        return;
    runtime_lock();
    device_output_finish();
    errors_finish();
    tracing_finish();
    runtime_unlock();
}

static int complain(const char *text) {
    fprintf(stderr, "warplab: cannot start the program: %s\n", text);
    return NOT_LOADED;
}

int program_main(int argc, char **argv) {
    failure why = {0};
    if (argc <= FILE_NAME)
        return complain(PROGRAM_HOST_WORD " is for warplab's own use; try `warplab exec`");
    if (!card_load(&runtime.card, argv[CARD], &why))
        return complain(why.text);
    runtime.watch = (watch_level)strtol(argv[WATCH], NULL, 10);
    runtime.folder = argv[FOLDER];
    runtime.file = text_copy(argv[FILE_NAME]);
    runtime.clocks.card = &runtime.card;
    runtime.machine = (machine *)emulator_open();
    program_process = getpid();
    report_open();
    keep_object(&runtime.library, argv[OBJECT]);
    keep_object(&runtime.traced, argv[TRACED_OBJECT]);
    if (runtime.library.fd < 0)
        return complain("its build is gone");
    guard_install();
    interrupt_install();
    atexit(finish);
    if (!dlopen(runtime.library.path, RTLD_NOW))
        return complain(dlerror());
    const symbol *start = symbol_named(program_symbols(), "main", "");
    if (!start)
        return complain("it has no main()");
    exit(((int (*)(int, char **, char **))start->start)(argc - FILE_NAME, argv + FILE_NAME,
                                                        environ));
}
