// Small things that the host code of the built-in experiments shares.
#pragma once
#include "kernels/plan_constants.cuh"
#include "lab/warplab.h"

// What to give wl_define for one of the names in plan_constants.cuh.
#define MACRO_NAME(constant) QUOTED(constant)
#define QUOTED(name) #name

// Compiles a function for each width of vector; the widest that the CPU has is picked at start.
#if !defined(__x86_64__) || !defined(__GLIBC__) || defined(__clang__)
#define VECTORISED
#elif __GNUC__ >= 12
#define VECTORISED __attribute__((target_clones("default", "arch=x86-64-v3", "arch=x86-64-v4")))
#else // GCC 11 cannot test for a level, only for one feature.
#define VECTORISED __attribute__((target_clones("default", "avx2", "avx512f")))
#endif

// With fewer elements than this, waking OpenMP's threads costs more than they save.
enum { PARALLEL_FROM = 1 << 15 };

static inline int64_t smaller(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t larger(int64_t a, int64_t b) { return a > b ? a : b; }
static inline int64_t clamped(int64_t value, int64_t low, int64_t high) {
    return larger(low, smaller(value, high));
}

// The least power of two that is not below `value`.
static inline int64_t power_of_two_from(int64_t value) {
    int64_t power = 1;
    while (power < value)
        power *= 2;
    return power;
}

// Refuses a block that ends in part of a warp.
static inline void require_whole_warps(wl_run *run, const wl_plan *plan) {
    if (plan->threads % 32 != 0)
        wl_fail(run, WL_INVALID, "threads must be a multiple of 32: shuffles need whole warps");
}

// How many blocks of `threads` the device holds at once, if registers and shared memory allow.
static inline int64_t resident_blocks(const wl_run *run, int64_t threads) {
    const wl_limits *limits = wl_device_limits(run);
    return limits->sms * clamped(limits->threads_per_sm / threads, 1, limits->blocks_per_sm);
}

// Refuses a tile whose values cannot all live in registers.
static inline void require_small_tile(wl_run *run, const wl_plan *plan) {
    if (plan->tile > 32)
        wl_fail(run, WL_INVALID, "tile must be at most 32, since a thread holds it in registers");
}

// Defines INDEX as int, which is faster, where that can count to `most`.
static inline void define_index(wl_run *run, double most) {
    wl_define(run, "INDEX", "%s", most < INT32_MAX ? "int" : "long long");
}
