// Plans and launches of the variants that stream A at every step, and `tuned`'s choice of kernel.
#include "kernels/jacobi/jacobi.h"

#include "kernels/common.h"
#include <inttypes.h>
#include <string.h>

// From so many steps on, it pays to load A onto the chip first.
enum { ON_CHIP_STEPS = 8 };

static int64_t width_for(int64_t n) { return n % 4 == 0 ? 4 : 1; }

void jacobi_plan_wide(wl_run *run, wl_plan *plan) {
    const jacobi_problem *p = wl_state(run);
    // Narrow loads and long rows need more threads, and the longest rows get a block each.
    int64_t fewest = width_for(p->n) == 4 || p->n < 256 ? 128 : 256;
    plan->threads = wl_or(plan->threads, clamped(power_of_two_from(p->n / 32), fewest, 512));
    plan->tile = wl_or(plan->tile, p->n > 8192 ? 1 : 2);
    plan->blocks = wl_or(plan->blocks, wl_ceil_div(p->n, plan->tile));
    require_whole_warps(run, plan);
    if (plan->tile > 32)
        wl_fail(run, WL_INVALID, "tile must be at most 32: each row's sum needs a register");
    wl_define(run, "THREADS", "%" PRId64, plan->threads);
    wl_define(run, "WIDTH", "%" PRId64, width_for(p->n));
}

static void plan_streaming(wl_run *run, wl_plan *plan) {
    const jacobi_problem *p = wl_state(run);
    jacobi_plan_wide(run, plan);
    int64_t in_a_row = wl_ceil_div(p->n / width_for(p->n), plan->threads);
    wl_define(run, "BATCH", "%" PRId64, clamped(8 / plan->tile, 1, in_a_row));
}

void jacobi_plan_tuned(wl_run *run, wl_plan *plan) {
    const jacobi_problem *p = wl_state(run);
    bool on_chip = !wl_device_limits(run)->own_source && p->iterations >= ON_CHIP_STEPS;
    if (on_chip && jacobi_fit_cluster(run, plan))
        plan->source = "cluster.cu";
    else if (on_chip && jacobi_fit_resident(run, plan))
        plan->source = "resident.cu";
    else
        plan_streaming(run, plan);
}

static void solve_streaming(wl_run *run, const wl_plan *plan) {
    const jacobi_problem *p = wl_state(run);
    const wl_limits *limits = wl_device_limits(run);
    // Half of the L2, since a large one keeps a copy of a line in each of its two partitions.
    int kept = (int)(limits->l2_bytes / 2 / (plan->tile * p->n * (int64_t)sizeof(float)));
    wl_shape shape = {.grid = {plan->blocks}, .block = {plan->threads}};
    jacobi_count_work(run, p->iterations);
    for (int step = 0; step < p->iterations && !wl_failed(run); step++) {
        jacobi_vectors v = jacobi_step_vectors(run, step);
        shape.early = limits->dependent_launch && step > 0;
        wl_launch(run, &shape, JACOBI_ARGUMENTS(run, p), WL_ARG(v.x), WL_ARG(v.next),
                  WL_ARG(step % 2), WL_ARG(kept));
    }
}

void jacobi_solve_tuned(wl_run *run, const wl_plan *plan) {
    if (strcmp(plan->source, "cluster.cu") == 0)
        jacobi_solve_cluster(run, plan);
    else if (strcmp(plan->source, "resident.cu") == 0)
        jacobi_solve_resident(run, plan);
    else
        solve_streaming(run, plan);
}
