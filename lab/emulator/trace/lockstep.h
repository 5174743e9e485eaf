// The emulator runs a warp's lanes one after another. This puts their steps side by side again, as
// a GPU would take them, and counts the requests that result.
#pragma once
#include "lab/emulator/trace/flow.h"

enum { LOG_STEPS = 512, HELD_REQUESTS = 32 };

typedef struct {
    site *site;
    uintptr_t address;
} step;

typedef struct {
    unsigned replayed, written;
    const site *before;        // the step before steps[replayed]
    step steps[LOG_STEPS + 3]; // the spare ones keep the logs out of each other's cache sets
} lane_log;

typedef struct {
    site *site; // NULL once it has become part of a wider one
    request request;
} held_request;

// Is told the steps of each warp of a block, in the order in which a GPU's warp would take them.
typedef struct warp_listener warp_listener;
struct warp_listener {
    // `cost` is NULL for a step that is no access.
    void (*step)(warp_listener *self, unsigned warp, site *s, const request *r,
                 const request_cost *cost);
    void (*barrier)(warp_listener *self);
};

// Starts as zeros.
typedef struct {
    warp_listener *listener; // or NULL
    lane_log logs[WARP_LANES];
    // The requests since the last branch that a GPU's compiler might join into wider ones.
    held_request held[HELD_REQUESTS];
    size_t held_count;
} lockstep;

void lockstep_clear(lockstep *warp);
// Replays the logs of warp `number`, and adds the requests to `part` of their sites. Stops early
// when one of the `paused` lanes runs out of steps, since its next is not known, and returns those
// that have.
uint32_t lockstep_replay(lockstep *warp, unsigned number, uint32_t paused, flow *f, grid_part part);
