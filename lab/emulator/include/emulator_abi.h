// What a compiled kernel and the program know of each other. It is both C and C++.
#pragma once
#ifndef __cplusplus
#include <stdbool.h>
#endif

enum { EMULATOR_SHARED_BYTES = 256 * 1024 }; // the most that a block can have

// A warp collective. Each lane passes a value, and gets a result.
enum emulator_collective {
    EMULATOR_SYNC,    // nothing
    EMULATOR_SHUFFLE, // the value of its source lane
    EMULATOR_BALLOT,  // the lanes whose value is not 0
    EMULATOR_MATCH,   // the lanes with the same value as its own
    EMULATOR_ACTIVE,  // likewise, among those that happen to come; the value names a call
    EMULATOR_MATRIX,  // see lab/emulator/matrix.h
};

// Added to the source lane where a tile shuffles a constant. A block's last tile may lack lanes,
// but a GPU's compiler drops such a shuffle, so the result is the constant all the same.
enum { EMULATOR_CONSTANT_VALUE = 32 };

struct emulator_texture {
    const float *texels;
    unsigned long count;
};

// The shared object has a table of these, in the order of kernel_source.kernels.
struct emulator_kernel {
    void (*call)(const void *const *arguments);
    const unsigned long *sizes;      // of the parameters; ends with 0
    const unsigned long *alignments; // of what they point to; 0 for a parameter that does not
    bool loops;                      // `call` has the loop of emulator_threads.h
};

struct emulator_index {
    unsigned x, y, z;
};

// A thread of the running block.
struct emulator_thread {
    void *context; // where it resumes
    struct emulator_index index;
    char *stack; // or NULL; one that ends in a relay keeps it, for the next block
};

// In a relay, the threads from `current` to `last` are ready and have stacks. One that waits or
// ends then switches to the next by itself. Both are null at other times.
struct emulator_relay {
    struct emulator_thread *current, *last;
};

// Threads that never wait run in a plain loop, over a strip of blocks that are neighbours along x:
// the first row of each block, then the second, and so on. That is the order of an image in memory.
// Meanwhile emulator_row_end is blockDim.x. The first thread that waits clears it.
struct emulator_strip {
    unsigned first, end; // of blockIdx.x
    // Where the loop is: blockIdx.x, the number of the row's first thread, and threadIdx.x. The
    // compiler may keep the indices themselves in registers, where a crash would lose them.
    volatile unsigned block, row, x;
};

// A kernel that is nothing but a grid-stride loop can run in rounds: each thread of the strip does
// one turn of its loop and ends, and the strip starts again for the next turn.
struct emulator_rounds {
    unsigned long number;
    unsigned allowed;    // set by the runner
    unsigned used, more; // set by such a kernel; `more` if a thread has turns left
};

#define EMULATOR_THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))

#ifdef __cplusplus
extern "C" {
#endif
extern EMULATOR_THREAD_LOCAL struct emulator_relay emulator_relay;
extern EMULATOR_THREAD_LOCAL struct emulator_strip emulator_strip;
unsigned long long emulator_meet(enum emulator_collective what, unsigned mask,
                                 unsigned long long value, unsigned source);
// For a shuffle whose width is no power of two up to 32. It does not return.
void emulator_bad_width(int width);
// Ends a thread of a relay, and returns when its stack is needed for another. That is much quicker
// than to leave the kernel and call it again. It is 0 if the thread must end in that way.
unsigned long long emulator_next_thread(void);
void emulator_barrier(int predicate);
int emulator_agreed(void); // how many came to the last barrier with a predicate that was true
// Between two barriers of its block, one thread waits here until all blocks of the grid do.
void emulator_grid_wait(void);
// Lets the rest of the block go first, for a thread that may be waiting for one of them.
void emulator_yield(void);
// The same in a loop that will end by itself, so __activemask waits for this thread.
void emulator_keep_pace(void);
// An atomic has changed nothing. A thread that keeps doing so is waiting for another, and yields.
void emulator_poll(void);
// Ends the launch with a fault, and does not return.
void emulator_trap(const char *what, const char *file, int line);

// Only code that is compiled for tracing calls these.
void emulator_trace_atomic(const volatile void *address, unsigned long bytes);
// These return the result of the atomic just made. They are pure, so the compiler drops the call
// where the kernel ignores that result.
unsigned long long emulator_trace_result(unsigned long long old) __attribute__((pure));
float emulator_trace_result_float(float old) __attribute__((pure));
double emulator_trace_result_double(double old) __attribute__((pure));
// Comes before an atomic that is right even if the thread has just read an outdated value there.
void emulator_trace_recheck(const volatile void *address);
// The next access to this address bypasses the L1, as a volatile one does.
void emulator_trace_uncached(const volatile void *address);
void emulator_trace_fence(int device_wide);
void emulator_trace_wait(void);
float emulator_trace_texel(unsigned long long texture, int index);
void emulator_trace_range(const void *address, unsigned long bytes, int stores);
#ifdef __cplusplus
}
#endif
