// Happens-before in one launch: which earlier accesses CUDA guarantees to be complete for a thread,
// whatever order the emulator took. Barriers and warp collectives give such an order. So does a
// fence, followed by a signal (an atomic or a volatile store) that the other thread observes.
//
// Signals carry one Lamport clock in place of a vector clock, which keeps the memory bounded: who
// observes a block's signal also gets what blocks traced before it have released. That can hide a
// race, and never invents one. As in the programming guide, the observer needs no fence of its own.
#pragma once
#include "lab/emulator/block.h"

typedef struct order order;

// When an access of the running block was made.
typedef struct {
    unsigned thread;
    uint32_t time;
} moment;

order *order_make(void);
void order_free(order *o);

void order_begin_block(order *o);
// Counts the launch's traced blocks from 1.
uint32_t order_serial(const order *o);
// Counts the block's barriers, collectives, fences and releases.
uint32_t order_time(const order *o);

void order_barrier(order *o);
void order_collective(order *o, unsigned warp, uint32_t lanes, enum emulator_collective what);
void order_fence(order *o, unsigned thread, bool device_wide);
void order_signal(order *o, unsigned thread, const char *address, memory_space space);
// A volatile store may carry a value computed from earlier loads, as a partial sum that is its own
// flag does. It then comes after those loads with no fence, so all of them count as complete.
void order_pass_value(order *o, unsigned thread, const char *address);
// The thread has read an address by a volatile load, or has used the result of an atomic.
void order_observe(order *o, unsigned thread, const char *address);

// Whether an access of this block comes before the present of `thread`. Any collective completes a
// read, and only __syncwarp a write.
bool order_precedes(const order *o, moment then, bool read, unsigned thread);

// How an access is released to other blocks.
typedef enum { NOT_RELEASED, RELEASED_BY_FENCE, RELEASED_BY_VALUE } release_kind;
bool order_has_released(const order *o); // anything, in this block
release_kind order_release_of(const order *o, moment then, bool read);
// Whether what an earlier block released in that way comes before the present of `thread`.
bool order_has_acquired(const order *o, uint32_t serial, release_kind how, unsigned thread);
