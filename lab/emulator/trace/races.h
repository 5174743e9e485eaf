// Finds races in global memory, within a block and between the blocks of a launch. Two accesses
// race if one writes, at least one is neither atomic nor volatile, and order.h does not order them.
// Two stores race only if the second changes the value, even if both are volatile.
#pragma once
#include "lab/emulator/trace/hazards.h"

typedef enum {
    USE_LOAD,
    USE_VOLATILE_LOAD,
    USE_STORE,
    USE_VOLATILE_STORE,
    USE_UPDATE,   // an atomic whose result is ignored
    USE_EXCHANGE, // one whose result is used
    USES
} memory_use;

typedef struct {
    actor who;
    const char *address;
    memory_use use;
    const char *before; // what the address holds, or held before an atomic
} global_access;

typedef struct {
    // `signalled`: the block has seen another thread's ticket or flag, so a fence may be missing.
    void (*race)(actor who, actor other, const char *address, bool signalled);
    // A volatile load, or an atomic used as one, has read a write of `other` that nothing orders
    // before it. On a GPU it might read `stale`, which is harmless if the kernel tests it and
    // waits.
    void (*unordered_load)(const global_access *load, actor other, const char *stale);
} race_listener;

typedef struct races races;

// For one launch. The arguments outlive the result.
races *races_make(const order *o, const race_listener *listener);
void races_free(races *r);

void races_begin_block(races *r, int64_t block);
// Comes just before a load or a store, and just after an atomic.
void races_access(races *r, const global_access *a);
// The stores that were announced have been made.
void races_settle(races *r);
void races_end_block(races *r);
