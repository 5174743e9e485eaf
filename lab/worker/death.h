// What a worker's unexpected end means for the job that it had.
#pragma once
#include "lab/base/failure.h"

typedef struct {
    int status;            // as waitpid gives it
    bool solving;          // a solve was under way
    const char *stage;     // the latest that it told of, or ""
    const char *last_line; // of its log
    const char *message;   // of its draft row
} death;

// WL_FAULT for a crash, WL_COMPILE_ERROR for a compile past its limit, and WL_UNAVAILABLE for what
// the machine did to it.
void death_explain(const death *d, failure *why);
