// The faults that the tracer saw at sites in one solve, and their findings by source line.
#pragma once
#include "lab/emulator/trace/hazards.h"

typedef struct {
    fault_kind kind;
    // `other` races with `who`, or is missing at its barrier. One that has ended has no site.
    actor who, other;
    int64_t block, other_block;
    wl_shape shape;
    const char *kernel;
    int launch;
    char *subject; // the place in memory or, for a warp collective, the whole sentence
    // The threads at the two barriers; 0 if `who` is in a warp collective.
    unsigned waiting, waiting_with_other;
    bool warning;
    bool lacks_fence; // the two sides of a race may be meant to be ordered by a ticket or a flag
} fault;

enum { FAULT_LIMIT = 256 };

typedef struct leftovers leftovers;

// Starts as zeros.
typedef struct {
    fault items[FAULT_LIMIT];
    const site *excused[FAULT_LIMIT];
    size_t count, excused_count;
    leftovers *leftovers;
    bool cut_short; // some block did not finish
} fault_list;

// The new fault, which the caller completes; or NULL if its like is there, or the list is full.
fault *fault_list_add(fault_list *list, fault_kind kind, actor who, actor other, int64_t block,
                      const wl_shape *shape);
// The load at this site is checked again by an atomic, as in a loop around atomicCAS. It therefore
// does not race with atomics.
void fault_list_excuse(fault_list *list, const site *load);
void fault_list_clear(fault_list *list);

// One finding for each line and kind. They are in the order of the lines, but that races within a
// warp come after the other faults, and warnings last. `findings` already has the solve's summary,
// and the solve's arrays and kernels still exist.
void findings_add_faults(finding_list *findings, const fault_list *list);
