// Runs a built program to its end, and collects its events. Its stdin is empty, and the start of
// its output goes to ours. Neither it nor its children outlive the call, or this process.
#pragma once
#include "lab/program/observation.h"
#include "lab/program/program.h"

enum { OUTPUT_LIMIT = 256 << 10 }; // bytes that are passed on

typedef struct {
    double timeout_s;
    bool quiet; // pass no output on
    // Called many times a second, with the latest `progress` event, which may be empty. The
    // program is ended if it returns false.
    bool (*keep_going)(void *context, const record *progress);
    void *context;
} observer;

// False if it could not start, was ended, or ran out of time (WL_TIMEOUT). `o` starts as zeros,
// and is to be freed in any case.
bool program_observe(const program_start *start, const observer *how, observation *o, failure *why);

void program_start_free(program_start *start);
