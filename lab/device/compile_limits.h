// What one compile may take, whichever compiler does it. The time is CPU time, so that a busy host
// does not change what compiles.
#pragma once
#include "lab/base/failure.h"

typedef struct {
    long seconds, mebibytes;
} compile_limits;

// 10 s and 1024 MiB, or what WARPLAB_COMPILE_SECONDS and WARPLAB_COMPILE_MIB say.
compile_limits compile_limits_get(void);
// Sets WL_COMPILE_ERROR, naming the limit of time or else that of memory. Returns false.
bool compile_over_limit(failure *why, bool of_time);

// A compiler that is a library cannot be stopped. So if this process goes past a limit between the
// two calls, it prints compile_over_limit's sentence and ends with this status.
enum { EXIT_OVER_COMPILE_LIMIT = 113 };
typedef struct compile_watch compile_watch;
compile_watch *compile_watch_begin(void);
void compile_watch_end(compile_watch *watch);
