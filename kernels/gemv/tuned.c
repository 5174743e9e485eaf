// How gemv's `tuned` picks its launch from the size of the problem and the device's limits.
#include "kernels/gemv/gemv.h"

#include "kernels/common.h"

enum { MOST_TILE = 32, MOST_PARTS = 1 << 20 };

// The blocks that share each tile of columns.
static int64_t splits_of(const gemv_problem *p, const wl_plan *plan) {
    int64_t tiles = wl_ceil_div(p->cols, plan->tile);
    int64_t useful = wl_ceil_div(p->rows, 4 * plan->threads);
    return clamped(plan->blocks / tiles, 1, smaller(useful, MOST_PARTS / p->cols));
}

void gemv_plan_tuned(wl_run *run, wl_plan *plan) {
    const gemv_problem *p = wl_state(run);
    const wl_limits *limits = wl_device_limits(run);
    plan->tile = wl_or(plan->tile, p->cols >= 4 ? 4 : 1);
    plan->threads = wl_or(plan->threads, clamped(power_of_two_from(p->rows / 8), 32, 256));
    require_whole_warps(run, plan);
    if (plan->tile > MOST_TILE)
        wl_fail(run, WL_INVALID, "tile must be at most %d: its sums live in registers", MOST_TILE);
    int64_t tiles = wl_ceil_div(p->cols, plan->tile);
    plan->blocks = wl_or(plan->blocks, tiles * larger(2 * limits->sms / tiles, 1));
    wl_define(run, "SKEW", "%d", (int)(p->rows % 4));
}

void gemv_solve_tuned(wl_run *run, const wl_plan *plan) {
    const gemv_problem *p = wl_state(run);
    int splits = (int)splits_of(p, plan);
    int64_t shared_cols = splits > 1 ? p->cols : 1;
    void *parts = wl_scratch(run, "parts", shared_cols * splits * sizeof(float));
    void *tickets = wl_scratch(run, "tickets", shared_cols * sizeof(unsigned));
    wl_shape shape = {.grid = {plan->blocks}, .block = {plan->threads}};
    wl_launch(run, &shape, GEMV_ARGUMENTS(run, p, wl_device(run, "x")), WL_ARG(splits),
              WL_ARG(parts), WL_ARG(tickets));
}
