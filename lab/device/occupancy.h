// How many blocks of a kernel an SM holds at once, by the rules of NVIDIA's occupancy calculator.
#pragma once
#include "lab/warplab.h"

typedef struct {
    int blocks;
    const char *limit; // "threads", "blocks", "registers" or "shared memory"; the first of a tie
} occupancy;

// `registers` are a thread's, and `shared_bytes` a block's.
occupancy occupancy_of(const wl_limits *limits, int64_t threads, int64_t registers,
                       int64_t shared_bytes);
