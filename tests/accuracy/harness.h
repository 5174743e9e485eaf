// What the experiments seen/, seen-2/, unseen/ and tensor/ share. Each lists its kernels, and
// harness.c makes the variants from that list.
//
// warplab keeps one problem for all variants, so a run names both:
//
//     warplab run seen --load tests/accuracy/seen variant=KERNEL problem=PROBLEM n=SIZE
#ifndef ACCURACY_HARNESS_H
#define ACCURACY_HARNESS_H

#include "warplab.h"

enum { MOST_INPUTS = 4, MOST_KERNELS = 32 };

typedef enum { FLOATS, DOUBLES, INTS, BYTES, HALVES, BFLOATS } element;

// An array of times * n^power + plus elements. An input is uniform in [low, high), or all 256
// values of a byte.
typedef struct {
    element type;
    double times;
    int power;
    double low, high;
    int plus;
    bool whole; // floats are rounded down, so that their sums are exact in any order
} operand;

typedef struct {
    int64_t n;
    uint64_t seed;
    void *in[MOST_INPUTS];
} inputs;

typedef struct {
    const char *name;
    operand in[MOST_INPUTS], out;
    // One of these three says what is right: an element, all elements, or an answer's error.
    double (*expect)(const inputs *d, int64_t i);
    void (*expect_all)(const inputs *d, double *expected);
    double (*judge)(const inputs *d, const void *answer);
    void (*arrange)(const inputs *d); // gives the inputs a structure; optional
    double tolerance;                 // of the largest difference, over the largest element
    bool on_average;                  // the sum of the differences over that of the elements
} problem;

typedef enum {
    THREAD_EACH, // a thread for each of n items
    GRID_STRIDE, // `blocks` of `threads`
    WARP_EACH,   // a warp for each of n items
    BLOCK_EACH,  // a block for each of n items
    TILES,       // n by n, in blocks of `tile` by `tile` threads
    STRIPS,      // n by n, in blocks of `threads` that are at most 32 wide
    SLABS,       // n by n by n, in the same blocks
} layout;

typedef enum { ANY_THREADS, POWER_OF_TWO, WHOLE_WARPS } rule;

typedef struct {
    const char *name, *source, *functions;
    const problem *problem;
    layout layout;
    // A letter for each argument: the inputs a to d, the output o, n as an int, N as a size_t, the
    // float 2 as f, and k for a counter that starts at 0.
    const char *arguments;
    rule rule;
    int covers[2];                       // items of a thread along x and y; 0 counts as 1
    int shared_a_thread, shared_a_block; // bytes of dynamic shared memory
    bool clear;                          // the output is zeroed first
    // For several launches, in place of `arguments`. The shape is the one that covers n.
    void (*solve)(wl_run *run, wl_shape shape, int n);
} kernel;

// Each experiment defines these. The list ends with {0}.
extern const char half[];
extern const kernel kernels[];

double value_at(const void *array, element type, int64_t i);
static inline double f32(const inputs *d, int k, int64_t i) { return ((float *)d->in[k])[i]; }
static inline double f64(const inputs *d, int k, int64_t i) { return ((double *)d->in[k])[i]; }
static inline int i32(const inputs *d, int k, int64_t i) { return ((int *)d->in[k])[i]; }
static inline int u8(const inputs *d, int k, int64_t i) { return ((uint8_t *)d->in[k])[i]; }

#endif
