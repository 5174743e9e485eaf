// Blocks that wait for the whole grid. They take turns on one runner: a block that waits is copied
// out of it, with its stacks and its shared memory, and later back to the same addresses.
#pragma once
#include "lab/emulator/block.h"

typedef struct resident_blocks resident_blocks;

// The runner has begun a launch that has `list_shared`.
resident_blocks *resident_blocks_make(block_runner *r, int64_t first, int64_t count);
void resident_blocks_free(resident_blocks *blocks);
// Runs each to its next barrier across the grid, or to its end. True if any waits.
bool resident_blocks_advance(resident_blocks *blocks, failure *why);
