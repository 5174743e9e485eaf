// The faults that the tracer saw at sites, and their findings by source line.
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
    char *subject; // the place in memory
    // The threads at the two barriers; 0 if `who` is in a warp operation.
    unsigned waiting, waiting_with_other;
} fault;

enum { FAULT_LIMIT = 256 };

// Starts as zeros.
typedef struct {
    fault items[FAULT_LIMIT];
    size_t count;
} fault_list;

// The new fault, which the caller completes; or NULL if its like is there, or the list is full.
fault *fault_list_add(fault_list *list, fault_kind kind, actor who, actor other, int64_t block,
                      const wl_shape *shape);
void fault_list_clear(fault_list *list);

// One finding for each line and kind, in the order of the lines.
void findings_add_faults(finding_list *findings, const fault_list *list);
