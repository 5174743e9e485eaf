// Runs the threads of a block on one thread of the host. A thread runs until it ends or waits, and
// only one that waits keeps a stack. A warp goes on for as long as it can before the next one does.
#pragma once
#include "lab/base/failure.h"
#include "lab/device/launch.h"
#include "lab/emulator/include/emulator_abi.h"
#include "lab/emulator/memory.h"
#include "lab/model/findings.h"

enum { BLOCK_THREADS = 1024, BLOCK_WARPS = BLOCK_THREADS / WARP_LANES };

// Visits the set bits of a mask, lowest first.
#define FOR_LANES(lane, mask)                                                                      \
    for (uint32_t left_##lane = (mask), lane;                                                      \
         left_##lane && ((lane) = (uint32_t)__builtin_ctz(left_##lane), true);                     \
         left_##lane &= left_##lane - 1)

// How the tracer follows a block.
typedef struct {
    void (*switched)(unsigned thread, const char *stack_top);
    void (*collective)(unsigned warp, uint32_t lanes, enum emulator_collective what);
    // No lane of the warp can go on. Returns those of the paused lanes that may, at least one.
    uint32_t (*stalled)(unsigned warp, uint32_t paused);
    // Every thread that has not ended is at a barrier.
    void (*barrier)(void);
    // `thread` waits in a warp collective for `absent`, which never comes. The block ends.
    void (*deadlock)(unsigned thread, unsigned absent);
    // The running thread has passed a bad mask or width to the call that returns to `code`. The
    // block ends.
    void (*misuse)(fault_kind kind, uintptr_t code, const char *sentence);
    // What `thread` gets from a shuffle whose source lane takes no part, for the reason given.
    uint64_t (*absent_source)(unsigned thread, unsigned lane, const char *reason);
} block_observer;

typedef struct {
    const struct emulator_kernel *kernel;
    const void *const *arguments;
    const wl_shape *shape;
    const block_observer *observer; // or NULL
    // For a cooperative launch: adds the kernel's shared variables, as the calling thread has them.
    void (*list_shared)(const wl_shape *shape, region_list *shared);
    bool has_no_shared; // it is known to use no shared memory
} grid_launch;

typedef struct block_runner block_runner;

block_runner *block_runner_make(void);
void block_runner_free(block_runner *r);
// Gives the calling thread of the host to a launch, and takes it back.
void block_runner_begin(block_runner *r, const grid_launch *launch);
void block_runner_end(block_runner *r);
// Blocks and threads are numbered with x running fastest. False if the block did not finish.
bool block_run(block_runner *r, int64_t block, failure *why);
bool block_run_several(block_runner *r, int64_t block, int64_t end, failure *why);
// Whether the latest blocks ran in rounds; see emulator_rounds.
bool block_runner_in_rounds(const block_runner *r);

// "7" in one dimension, "(7,2)" in two.
typedef struct {
    char text[48];
} index_name;
index_name name_index(int64_t number, const int64_t extent[3]);

// The rest are for code that a kernel's thread has called, or that interrupts one.
bool block_running(void);
const char *block_stack_top(void);
bool block_index_at(
    const void *address); // whether that is in threadIdx, blockIdx, blockDim or gridDim
// Waits until the observer's `stalled` lets this lane go on.
void block_pause(void);
// Ends the block at once. With a `format`, it fails with that text after the thread's name.
void block_stop(const char *format, ...) __attribute__((format(printf, 1, 2)));
