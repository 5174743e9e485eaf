// Blocks that wait for the whole grid. They take turns on one runner: a block that waits is copied
// out of it, with its stacks and its shared memory, and later back to the same addresses.
#pragma once
#include "lab/emulator/block.h"

typedef struct resident_blocks resident_blocks;

// The runner has begun a launch that has `list_shared`.
resident_blocks *resident_blocks_make(block_runner *r, int64_t first, int64_t count);
void resident_blocks_free(resident_blocks *blocks);
// Runs one to its next barrier across the grid, or to its end. False if it failed. `i` counts from
// 0.
bool resident_block_advance(resident_blocks *blocks, int64_t i, failure *why);
bool resident_block_waits(const resident_blocks *blocks, int64_t i);
// Advances each that has not ended. True if any then waits.
bool resident_blocks_advance(resident_blocks *blocks, failure *why);
