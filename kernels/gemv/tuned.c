// How gemv's `tuned` picks its kernel and launch from the problem's size and the device's limits.
#include "kernels/gemv/gemv.h"

#include "kernels/common.h"
#include "kernels/grid_reduction.h"

enum {
    SHORT_ROWS = 192,      // up to here a column cannot keep a block busy
    SPLIT_ROWS = 16 << 10, // up to here, sharing a column gains less than the reduction costs
    BLOCK_FLOAT4S = 4096,  // float4s of each column for a block, when A streams from memory
};

void gemv_plan_teams(wl_run *run, wl_plan *plan) {
    const gemv_problem *p = wl_state(run);
    int64_t lanes = smaller(power_of_two_from(wl_ceil_div(p->rows, 4)), 32);
    int64_t waves = p->cols * lanes / (1024 * wl_device_limits(run)->sms);
    plan->threads = wl_or(plan->threads, 256);
    plan->tile = wl_or(plan->tile, smaller(power_of_two_from(waves), 4));
    require_whole_warps(run, plan);
    require_small_tile(run, plan);
    int64_t blocks = wl_ceil_div(p->cols * lanes, plan->threads * plan->tile);
    plan->blocks = wl_or(plan->blocks, smaller(blocks, INT32_MAX));
    wl_define(run, "LANES", "%d", (int)lanes);
    define_index(run, 32 * (double)plan->tile * ((double)p->rows + 128));
}

static bool uses_teams(wl_run *run) {
    const gemv_problem *p = wl_state(run);
    return p->rows <= SHORT_ROWS && !wl_device_limits(run)->own_source;
}

static double matrix_bytes(const gemv_problem *p) {
    return sizeof(float) * (double)p->rows * (double)p->cols;
}

static bool a_fits_l2(wl_run *run) {
    const gemv_problem *p = wl_state(run);
    return fits_l2(run, matrix_bytes(p) + sizeof(float) * (double)p->rows);
}

static int64_t float4s_of(const gemv_problem *p) { return larger(p->rows / 4, 1); }

static workload workload_of(const gemv_problem *p, const wl_plan *plan) {
    return (workload){tiles_of(p, plan), p->cols, sizeof(float),
                      wl_ceil_div(float4s_of(p), plan->threads)};
}

// Splitting a column among blocks puts idle SMs to work, so the more columns there are, the longer
// they must be for it to pay.
static bool sharing_pays(wl_run *run) {
    const gemv_problem *p = wl_state(run);
    int64_t sms = wl_device_limits(run)->sms;
    return p->rows > SPLIT_ROWS + (p->cols <= sms ? 3 * p->cols * SPLIT_ROWS / sms : 0);
}

// A block per tile. Few columns get one each, so that more SMs have work.
static void plan_whole_columns(wl_run *run, wl_plan *plan) {
    const gemv_problem *p = wl_state(run);
    int64_t float4s = float4s_of(p);
    plan->tile = wl_or(plan->tile, p->cols < 2 * wl_device_limits(run)->sms ? 1 : 4);
    int64_t least = clamped(power_of_two_from(float4s / 2), 32, 128);
    int64_t threads = clamped(power_of_two_from(float4s / 6), least, 512);
    plan->threads = wl_or(plan->threads, threads);
    plan->blocks = wl_or(plan->blocks, tiles_of(p, plan));
}

// If A is in the L2, one wave of two blocks an SM is best. If it streams from memory, many small
// blocks balance the load on the SMs.
static void plan_shared_columns(wl_run *run, wl_plan *plan) {
    const gemv_problem *p = wl_state(run);
    int64_t wave = 2 * (int64_t)wl_device_limits(run)->sms;
    int64_t widest = a_fits_l2(run) || p->cols <= 4 ? 4 : 2;
    plan->tile = wl_or(plan->tile, wl_ceil_div(p->cols, wl_ceil_div(p->cols, widest)));
    plan->threads = wl_or(plan->threads, a_fits_l2(run) ? 256 : 512);
    workload w = workload_of(p, plan);
    int64_t splits = smaller(wave / w.groups, wave / 2);
    if (!a_fits_l2(run))
        splits = clamped(float4s_of(p) / BLOCK_FLOAT4S, wave / w.groups, wave);
    plan->blocks = wl_or(plan->blocks, w.groups * clamped(splits, 1, w.pieces));
}

void gemv_plan_tuned(wl_run *run, wl_plan *plan) {
    const gemv_problem *p = wl_state(run);
    if (uses_teams(run)) {
        plan->source = "teams.cu";
        gemv_plan_teams(run, plan);
        return;
    }
    if (sharing_pays(run))
        plan_shared_columns(run, plan);
    else
        plan_whole_columns(run, plan);
    require_whole_warps(run, plan);
    require_small_tile(run, plan);

    // As many loads in flight as a thread has work for, and 64 registers hold.
    int splits = grid_reduction_splits(plan, workload_of(p, plan));
    int64_t rounds = wl_ceil_div(float4s_of(p), splits * plan->threads);
    int64_t most_depth = 10 / (plan->tile + (p->rows % 4 ? 2 : 1));
    wl_define(run, "DEPTH", "%d", (int)clamped(most_depth, 1, smaller(rounds, 4)));
    wl_define(run, "THREADS", "%d", (int)plan->threads);
    wl_define(run, MACRO_NAME(ROWS_MOD_4), "%d", (int)(p->rows % 4));
    wl_define(run, MACRO_NAME(IS_SPLIT), "%d", splits > 1);
    wl_define(run, MACRO_NAME(A_FITS_L2), "%d", a_fits_l2(run));
    define_index(run, 2 * (double)p->rows);
}

void gemv_solve_tuned(wl_run *run, const wl_plan *plan) {
    const gemv_problem *p = wl_state(run);
    const float *x = wl_device(run, "x");
    wl_shape shape = {.grid = {plan->blocks},
                      .block = {plan->threads},
                      .early = wl_device_limits(run)->dependent_launch};
    if (uses_teams(run)) {
        wl_launch(run, &shape, GEMV_ARGUMENTS(run, p, x));
        return;
    }
    grid_reduction r = grid_reduction_make(run, plan, workload_of(p, plan));
    unsigned keep = l2_keep_fraction(run, matrix_bytes(p), sizeof(float) * (double)p->rows);
    wl_launch(run, &shape, GEMV_ARGUMENTS(run, p, x), GRID_REDUCTION_ARGUMENTS(r), WL_ARG(keep));
}
