// What the files of the gemv experiment share: y = alpha A'x + beta y, with A column-major.
#pragma once
#include "lab/warplab.h"

// The experiment's wl_state.
typedef struct {
    int64_t rows, cols;
    float alpha, beta;
    bool integers; // every entry is one of -2, -1, 1 and 2
    // The array that a solve writes. It is y, unless beta is 0: then it is an array that starts
    // poisoned, so that a kernel which reads it is caught.
    const char *output;
} gemv_problem;

// The groups of `tile` columns; a variant with no tile takes them one by one.
static inline int64_t tiles_of(const gemv_problem *p, const wl_plan *plan) {
    return wl_ceil_div(p->cols, wl_or(plan->tile, 1));
}

extern const wl_variant gemv_variants[];
void gemv_plan_teams(wl_run *run, wl_plan *plan);
void gemv_plan_tuned(wl_run *run, wl_plan *plan);
void gemv_solve_tuned(wl_run *run, const wl_plan *plan);

void gemv_reference(wl_run *run);
wl_verdict gemv_compare(wl_run *run);
double gemv_cpu(wl_run *run);

// The arguments that the kernels start with.
#define GEMV_ARGUMENTS(run, p, x)                                                                  \
    WL_ARG((p)->rows), WL_ARG((p)->cols), WL_ARG((p)->alpha), WL_ARG(wl_device(run, "A")),         \
        WL_ARG(x), WL_ARG((p)->beta), WL_ARG(wl_device(run, (p)->output))
