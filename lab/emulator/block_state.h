// The inside of a block_runner, for block.c, collectives.c and cooperative.c.
#pragma once
#include "lab/emulator/block.h"

typedef struct emulator_index index3;
typedef struct emulator_thread thread;

// Masks of lanes. A live lane that is in none of the others is running, or at a barrier.
typedef struct {
    uint32_t live, ready, in_collective, paused, yielded;
} warp;

enum { SIGNAL_STACK_BYTES = 64 * 1024 };

struct block_runner {
    grid_launch launch;
    unsigned thread_count, warp_count, current;
    unsigned poller, polls; // see emulator_poll
    int64_t block;
    int votes, last_votes; // the true predicates at the coming barrier, and at the last
    void *host_context;
    failure *why;
    bool stopped, has_signal_stack;
    bool at_grid_barrier;
    bool has_barriers; // in an earlier block of the launch, all threads have met at one
    size_t stack_count, spare_count;
    char *spare_stacks[BLOCK_THREADS];
    warp warps[BLOCK_WARPS];
    thread threads[BLOCK_THREADS];
    char signal_stack[SIGNAL_STACK_BYTES];
};

extern __thread index3 emulator_thread_index, emulator_block_index;

// Lets the current thread go on, until its block ends or waits for the grid. False if it failed.
bool block_resume(block_runner *r);
// Takes the stacks from the threads, as if they had all ended.
void block_take_stacks(block_runner *r);
