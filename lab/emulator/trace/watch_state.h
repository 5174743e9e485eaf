// The launch that is being watched, for watch.c and hooks.c.
#pragma once
#include "lab/emulator/trace/checks.h"

enum { STEPS_BETWEEN_CHECKS = 1 << 16 };

typedef struct {
    watch_plan plan;
    block_runner *runner;
    checks *checks;                      // NULL if the plan looks for no faults
    uintptr_t shared_start, shared_span; // of all shared variables, with the gaps between them
    uint64_t steps;
    double start_ns, limit;

    int64_t block;
    grid_part part;
    block_outcome outcome;
    failure *why;
    uint64_t block_steps; // of its traced run
    uint64_t rerun_end;   // the step at which a rerun is given up; 0 outside one

    unsigned thread; // the running one
    uintptr_t stack_top;
    const void *atomic; // the latest
    size_t atomic_bytes;
    site *at[BLOCK_THREADS];                      // each thread's latest step
    const site *replayed[BLOCK_THREADS];          // and its latest in lockstep
    const site *waits_at[BLOCK_THREADS];          // NULL if it does not wait
    const volatile void *uncached[BLOCK_THREADS]; // see emulator_trace_uncached
    lockstep warp;                                // the running thread's
} watch_state;

// The hooks get no context, so this is global.
extern watch_state watch __attribute__((visibility("hidden")));

static inline void end_block(block_outcome outcome) {
    watch.outcome = outcome;
    block_stop(NULL);
}

static inline bool checking(void) { return watch.checks && !watch.rerun_end; }

// NULL if the fault is not to be recorded.
static inline fault *note_fault(fault_kind kind, actor who, actor other) {
    return checking() ? checks_add_fault(watch.checks, kind, who, other) : NULL;
}
