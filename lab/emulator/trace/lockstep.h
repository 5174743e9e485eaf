// The emulator runs a warp's lanes one after another. This puts their steps side by side again, as
// a GPU would take them, and counts the requests that result.
#pragma once
#include "lab/emulator/trace/flow.h"

enum { LOG_STEPS = 512 };

typedef struct {
    site *site;
    uintptr_t address;
} step;

typedef struct {
    unsigned replayed, written;
    const site *before;        // the step before steps[replayed]
    step steps[LOG_STEPS + 3]; // the spare ones keep the logs out of each other's cache sets
} lane_log;

// Replays the logs, and adds the requests to `part` of their sites. Stops early when one of the
// `paused` lanes runs out of steps, since its next is not known, and returns those that have.
uint32_t lockstep_replay(lane_log logs[WARP_LANES], uint32_t paused, flow *f, grid_part part);
