// A temporary folder, and the host's compiler at work in it under compile_limits.h. However this
// process ends, even by SIGKILL, the compiler ends too and the folder goes.
#pragma once
#include "lab/base/embedded.h"
#include "lab/base/failure.h"
#include <sys/types.h>

typedef struct {
    char *path;
    pid_t keeper; // the process that cleans up; compilers join its group
    int lifeline; // the keeper waits for this to close
} build_folder;

// These fail with WL_UNAVAILABLE. The folder is to be closed even if it did not open.
bool build_folder_open(build_folder *folder, failure *why);
bool build_folder_write(const build_folder *folder, const embedded_file *file, failure *why);
void build_folder_close(build_folder *folder);

#define HOST_CC "${CC:-cc}"
#define HOST_CXX "${CXX:-c++}"
// Runs `command` with `flags`, which the shell expands, and then `arguments`, which it does not.
// `log` gets what it printed, and the caller frees it. On failure `why` is left alone if the log
// has errors in the code. Otherwise it is WL_COMPILE_ERROR for a limit that was passed, or
// WL_UNAVAILABLE for a fault of the machine.
bool build_folder_compile(const build_folder *folder, const char *command, const char *flags,
                          const char *const *arguments, char **log, failure *why);
