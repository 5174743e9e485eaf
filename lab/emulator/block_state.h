// The inside of a block_runner, for the files that run a block's threads.
#pragma once
#include "lab/emulator/block.h"

typedef struct emulator_index index3;
typedef struct emulator_thread thread;

// A thread's latest warp collective. It is apart from the thread, so that a relay touches less.
typedef struct {
    uint64_t value, result;
    uint32_t mask;
    uint8_t collective, source;
} lane_call;

// Masks of lanes. A live lane that is in none of the others is running, or at a barrier.
typedef struct {
    uint32_t live, ready, in_collective, paused, yielded;
    uint32_t pacing; // in emulator_keep_pace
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
    bool all_wait;    // in this launch, a whole block or warp has met at a barrier or a collective
    bool all_started; // every thread of this block got a stack at its start
    bool never_waits; // no thread of the latest block did
    size_t stack_count, spare_count;
    char *spare_stacks[BLOCK_THREADS];
    warp warps[BLOCK_WARPS];
    thread threads[BLOCK_THREADS + 8]; // a relay looks ahead
    lane_call calls[BLOCK_THREADS];
    char signal_stack[SIGNAL_STACK_BYTES];
};

extern EMULATOR_THREAD_LOCAL index3 emulator_thread_index, emulator_block_index,
    emulator_block_size, emulator_grid_size;
extern EMULATOR_THREAD_LOCAL unsigned emulator_row_end; // see emulator_strip
extern EMULATOR_THREAD_LOCAL struct emulator_rounds emulator_round;

index3 split_index(int64_t number, const int64_t extent[3]);
// Runs `count` blocks that are neighbours along x. The threads before `row` have already run. It
// returns early if a thread waits, once the block of that thread has ended.
bool block_run_strip(block_runner *r, int64_t block, unsigned count, unsigned row, failure *why);
// Adds a stack to the spare ones.
bool block_make_stack(block_runner *r, failure *why);
// Lets the current thread go on, until its block ends or waits for the grid. False if it failed.
bool block_resume(block_runner *r);
// Takes the stacks from the threads, as if they had all ended.
void block_take_stacks(block_runner *r);
