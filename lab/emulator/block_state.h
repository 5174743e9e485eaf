// The inside of a block_runner, for block.c and collectives.c.
#pragma once
#include "lab/emulator/block.h"

typedef struct {
    unsigned x, y, z;
} index3;

typedef struct {
    void *context; // where it resumes
    char *stack;   // NULL until it starts, and after it ends
    uint64_t value, result;
    uint32_t mask;
    uint8_t collective, source;
    index3 index;
} thread;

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
    size_t stack_count, spare_count;
    char *spare_stacks[BLOCK_THREADS];
    warp warps[BLOCK_WARPS];
    thread threads[BLOCK_THREADS];
    char signal_stack[SIGNAL_STACK_BYTES];
};
