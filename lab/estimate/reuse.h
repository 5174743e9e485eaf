// A model of the caches over the traced blocks of one launch: which sectors a warp finds in the L1,
// how much of each array a block touches, and where atomics queue.
#pragma once
#include "lab/estimate/warp.h"

// `warps` and `blocks` are resident on an SM together.
reuse_table *reuse_make(void);
void reuse_begin_launch(reuse_table *t, const card_model *card, double warps, double l1_bytes,
                        double waves);
void reuse_begin_block(reuse_table *t);

typedef struct {
    unsigned lines;
    bool missed; // the warp has to wait for the L2
} reuse_outcome;

// Adds a request to global memory to the current block's counts. `atomic_ns` is for each atomic.
reuse_outcome reuse_request(replay *r, warp_state *w, const request *q, bool from_data,
                            double atomic_ns);
// Fills the launch's queues of atomics. `blocks` were traced, where a cut one counts for its part.
void reuse_end_launch(reuse_table *t, launch_counts *launch, double blocks);
