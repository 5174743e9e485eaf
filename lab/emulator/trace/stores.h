// Finds races in global memory: a thread reads what another has stored in the same launch, and
// nothing orders the two. The emulator runs threads one after another, so `sum[0] += x` with no
// atomic gives the right answer there. Only the latest store to a place is kept, for a while.
#pragma once
#include "lab/emulator/trace/hazards.h"

enum { KEPT_STORES = 1 << 15 };

typedef struct {
    const char *address;
    uint64_t moment;
    int64_t block;
    actor who;
} past_store;

// Starts as zeros. Moments count the barriers and warp operations.
typedef struct {
    uint64_t now, launch, barrier, warps[BLOCK_WARPS];
    int64_t block;
    bool cooperating;
    past_store latest[KEPT_STORES];
} store_log;

static inline void stores_begin_launch(store_log *log) { log->launch = ++log->now; }
static inline void stores_barrier(store_log *log) { log->barrier = ++log->now; }
static inline void stores_warp_met(store_log *log, unsigned warp) { log->warps[warp] = ++log->now; }
static inline void stores_begin_block(store_log *log, int64_t block) {
    log->block = block;
    log->cooperating = false;
}
// A block that uses an atomic or a volatile may have its own way to wait, so from then on it is
// trusted.
static inline void stores_cooperate(store_log *log) { log->cooperating = true; }

static inline past_store *stores_slot(store_log *log, const char *address) {
    return &log->latest[(uintptr_t)address / WORD_BYTES % KEPT_STORES];
}

static inline void stores_add(store_log *log, actor who, const char *address) {
    *stores_slot(log, address) = (past_store){address, log->now, log->block, who};
}

// The store that a thread's load races with, or NULL.
static inline const past_store *stores_rival(store_log *log, unsigned thread, const char *address) {
    const past_store *s = stores_slot(log, address);
    if (log->cooperating || s->address != address || s->moment < log->launch)
        return NULL;
    unsigned warp = thread / WARP_LANES;
    bool ordered = s->who.thread == thread || s->moment < log->barrier ||
                   (s->who.thread / WARP_LANES == warp && s->moment < log->warps[warp]);
    return s->block == log->block && ordered ? NULL : s;
}
