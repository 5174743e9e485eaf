// Follows the traced warps of a kernel through its listing, and counts what they would do on a
// card.
#pragma once
#include "lab/estimate/warp.h"

// The arguments outlive the replay. `remote` are the arrays that are in the host's memory.
replay *replay_make(const gimple *code, const card_model *card, reuse_table *reuse,
                    const region_list *remote);
void replay_free(replay *r);

void replay_begin_launch(replay *r, const wl_shape *shape, size_t static_shared_bytes);
void replay_begin_block(replay *r);
void replay_step(replay *r, unsigned warp, const site *s, const request *q,
                 const request_cost *cost);
void replay_barrier(replay *r);
// Completes r->block. Returns the share of the block that it stands for: less than 1 if it is
// `cut`.
double replay_end_block(replay *r, bool cut);
// All but the counts of its blocks, of which so many have run.
launch_counts replay_end_launch(replay *r, double blocks);
