// The host's side of grid_reduction.cuh: how many blocks share a sum, the scratch memory for their
// partial sums, and how much of their data they leave in the L2.
#pragma once
#include "lab/warplab.h"

// What a launch adds up. A group is the sums that one block computes together, such as a tile of
// columns. Blocks are divided evenly among the groups.
typedef struct {
    int64_t groups;
    int64_t sums;   // of all groups together
    size_t size;    // of one sum, in bytes
    int64_t pieces; // the most blocks that a group has work for
} workload;

typedef struct {
    int splits;
    void *slots, *tickets;
} grid_reduction;

#define GRID_REDUCTION_ARGUMENTS(r) WL_ARG((r).splits), WL_ARG((r).slots), WL_ARG((r).tickets)

// For a plan: the blocks that will share a group. Any beyond that have nothing to do.
int grid_reduction_splits(const wl_plan *plan, workload w);
// For a solve. Takes at most 12 MiB of scratch memory.
grid_reduction grid_reduction_make(wl_run *run, const wl_plan *plan, workload w);

bool fits_l2(const wl_run *run, double bytes);
// The kernels' `keep`, for `streamed` bytes that a solve reads once and `shared` bytes that every
// SM reads.
unsigned l2_keep_fraction(const wl_run *run, double streamed, double shared);
