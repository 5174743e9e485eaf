// What the three hosts of scripts/bench-emulator share. It is both C and C++.
#pragma once
#include <math.h>
#include <stdio.h>
#include <time.h>

enum { ELEMENTS = 1 << 22, TURNS = 7 };

// CASE(kernel, n, blocks in x and y, threads in x and y)
#define VECTOR(kernel, n) CASE(kernel, n, (n) / 256, 1, 256, 1)
#define SQUARE(kernel, n) CASE(kernel, n, ((n) + 15) / 16, ((n) + 15) / 16, 16, 16)
// clang-format off
#define LOOP_CASES VECTOR(add, ELEMENTS) VECTOR(saxpy, ELEMENTS) \
    CASE(strided, ELEMENTS, 256, 1, 256, 1) VECTOR(histogram, 1 << 20) SQUARE(stencil, 2000) \
    SQUARE(blur, 1000) SQUARE(transpose, 2000) SQUARE(matmul, 250)
#define BARRIER_CASES SQUARE(tiled, 256) VECTOR(tree, 1 << 18) VECTOR(shuffle, 1 << 18) \
    CASE(total, ELEMENTS, 256, 1, 256, 1)
// clang-format on

// Small whole numbers, so that sums are exact in any order.
static inline void fill(float *values, unsigned seed) {
    for (unsigned i = 0; i < ELEMENTS; i++)
        values[i] = (float)((i + seed) * 2654435761U >> 24);
}

static inline double cpu_us(void) { return 1e6 * (double)clock() / CLOCKS_PER_SEC; }

// Sets `best_us` to the CPU time of the quickest of several turns of `work`.
#define TIME(best_us, work)                                                                        \
    for (int turn = 0; turn < TURNS; turn++) {                                                     \
        double start_us = cpu_us();                                                                \
        work;                                                                                      \
        (best_us) = fmin(turn ? (best_us) : INFINITY, cpu_us() - start_us);                        \
    }

// The line that the script reads. The checksum shows that all hosts have done the same work.
static inline void report(const char *name, double us, const float *result) {
    const unsigned char *bytes = (const unsigned char *)result;
    unsigned checksum = 0;
    for (size_t i = 0; i < ELEMENTS * sizeof(float); i++)
        checksum = checksum * 31 + bytes[i];
    fprintf(stderr, "timed %s %.0f %u\n", name, us, checksum);
}
