// What the files of the zdot experiment share: `count` dot products of complex vectors.
#pragma once
#include "kernels/grid_reduction.h"

// Laid out as CUDA's double2.
typedef struct {
    double re, im;
} complex_number;

// The experiment's wl_state. Product k is of the n elements of x and y from k * pitch on.
typedef struct {
    int64_t n, count, pitch;
    int conjugate; // of x
} zdot_problem;

// The CPU works through a vector in pieces of this many elements.
enum { ZDOT_PIECE = 1 << 14 };
static inline int64_t zdot_pieces(const zdot_problem *p) { return wl_ceil_div(p->n, ZDOT_PIECE); }

// The reference for one piece.
typedef struct {
    long double re, im, magnitude;
} zdot_exact;

extern const wl_variant zdot_variants[];
workload zdot_workload(const zdot_problem *p, const wl_plan *plan);
void zdot_plan_tuned(wl_run *run, wl_plan *plan);
void zdot_solve_tuned(wl_run *run, const wl_plan *plan);

void zdot_reference(wl_run *run);
wl_verdict zdot_compare(wl_run *run);
double zdot_cpu(wl_run *run);

// The arguments that the kernels which do all products in one launch start with.
#define ZDOT_ARGUMENTS(run, p)                                                                     \
    WL_ARG((p)->n), WL_ARG((p)->count), WL_ARG((p)->pitch), WL_ARG(wl_device(run, "x")),           \
        WL_ARG(wl_device(run, "y")), WL_ARG((p)->conjugate), WL_ARG(wl_device(run, "products"))
