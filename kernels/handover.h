// The host's side of handover.cuh: how many blocks share a sum, where they meet, and how much of
// their data they leave in the L2.
#pragma once
#include "lab/warplab.h"

// What a launch adds up. Blocks are shared out evenly among the groups.
typedef struct {
    int64_t groups;
    int64_t sums;   // of all groups together
    size_t size;    // of one sum, in bytes
    int64_t pieces; // the most blocks that a group has work for
} workload;

typedef struct {
    int splits;
    void *slots, *tickets;
} handover;

#define HANDOVER_ARGUMENTS(h) WL_ARG((h).splits), WL_ARG((h).slots), WL_ARG((h).tickets)

// For a plan: the blocks that will share a group. Any beyond that have nothing to do.
int handover_splits(const wl_plan *plan, workload w);
// For a solve. Takes at most 12 MiB of scratch memory.
handover handover_make(wl_run *run, const wl_plan *plan, workload w);

bool fits_l2(const wl_run *run, double bytes);
// The kernels' `keep`, for `streamed` bytes that a solve reads once and `shared` bytes that every
// SM reads.
unsigned share_to_keep(const wl_run *run, double streamed, double shared);
