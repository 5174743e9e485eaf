// Builds a shared object with the host's compiler ($CC or cc; $CXX or c++), through the cache.
// The cache sees an edit to a lone file's headers. Several files must bring theirs: see includes.h.
#pragma once
#include "lab/base/embedded.h"
#include "lab/base/failure.h"

typedef struct {
    bool cxx;
    // Written to an empty folder, in which the compiler runs with -I. -shared -fPIC.
    const embedded_file *files;
    size_t file_count;
    const char *const *arguments; // flags and the files to compile; ends with NULL
} host_build;

typedef struct {
    void *handle;  // for dlsym
    char path[40]; // the object's file, which child processes can read too while it is open
    int fd;
} host_library;

// The compiler's messages go to stderr, and its first error into `why` as WL_COMPILE_ERROR. What
// is the machine's fault and not the code's, such as a full disk, is WL_UNAVAILABLE.
// Symbols that the object leaves undefined are taken from the program: those that begin with
// wl_, emulator_ or __tsan_ are exported.
bool host_library_open(host_library *library, const host_build *build, failure *why);
void host_library_close(host_library *library);

// What tells this compiler's work from another's. It is asked for its version once in a process.
bool identify_compiler(bool cxx, uint64_t *key, failure *why);
// GCC's major version, as in "g++ (Debian 12.2.0-14) 12.2.0"; or 0.
long gcc_version(bool cxx);

// Prints a compiler's log to stderr and sets `why` from its first error. Returns false.
bool compile_failure(failure *why, const char *log);

// The real path of the first on the PATH, or in a toolkit's usual places; or NULL. The caller frees
// it.
char *toolkit_program(const char *name);
