// Finds races in shared memory, and reads of what nothing wrote. Two accesses by different threads
// race if one writes and nothing orders them, whichever order the emulator happened to take.
#pragma once
#include "lab/emulator/trace/flow.h"
#include "lab/emulator/trace/order.h"

// A thread at a site.
typedef struct {
    const site *site;
    unsigned thread;
    int64_t block_offset; // its block's number less the running block's
} actor;

// `other.site` is NULL for a read of what nothing wrote.
typedef void hazard_report(actor who, actor other, const region *variable, const char *address);

typedef struct hazards hazards;

// `variables` are the block's shared ones. They and the order outlive the result.
hazards *hazards_make(const region_list *variables, const order *o, hazard_report *report);
void hazards_free(hazards *h);

// Of a block that is `resumed` in its middle, all shared memory counts as written.
void hazards_begin_block(hazards *h, bool resumed);
// Comes just before the access. `whole` if it is not a piece of a larger one.
void hazards_access(hazards *h, actor who, const region *variable, const char *address, bool whole);
// The thread that made the last access has stopped running.
void hazards_settle(hazards *h);
// At a barrier, and at the end of a block that finished.
void hazards_barrier(hazards *h);
