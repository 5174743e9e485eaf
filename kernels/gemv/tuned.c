// How gemv's `tuned` picks its kernel and launch from the problem's size and the device's limits.
#include "kernels/gemv/gemv.h"

#include "kernels/common.h"
#include "kernels/handover.h"

enum {
    SHORT_ROWS = 192,      // up to here a column cannot keep a block busy
    SPLIT_ROWS = 16 << 10, // up to here, sharing a column gains less than the handover costs
    BLOCK_QUADS = 4096,    // a block's share of each column when A streams from memory
};

void gemv_plan_teams(wl_run *run, wl_plan *plan) {
    const gemv_problem *p = wl_state(run);
    int64_t lanes = smaller(power_of_two_from(wl_ceil_div(p->rows, 4)), 32);
    int64_t crowding = p->cols * lanes / (1024 * wl_device_limits(run)->sms);
    plan->threads = wl_or(plan->threads, 256);
    plan->tile = wl_or(plan->tile, smaller(power_of_two_from(crowding), 4));
    require_whole_warps(run, plan);
    require_small_tile(run, plan);
    int64_t blocks = wl_ceil_div(p->cols * lanes, plan->threads * plan->tile);
    plan->blocks = wl_or(plan->blocks, smaller(blocks, INT32_MAX));
    wl_define(run, "LANES", "%d", (int)lanes);
    define_index(run, 32 * (double)plan->tile * ((double)p->rows + 128));
}

// The switch that keeps a trace or a user's copy to tuned.cu also turns `cooperative` off.
static bool by_teams(wl_run *run) {
    const gemv_problem *p = wl_state(run);
    return p->rows <= SHORT_ROWS && wl_device_limits(run)->cooperative;
}

static double matrix_bytes(const gemv_problem *p) {
    return sizeof(float) * (double)p->rows * (double)p->cols;
}

static bool fits(wl_run *run) {
    const gemv_problem *p = wl_state(run);
    return fits_l2(run, matrix_bytes(p) + sizeof(float) * (double)p->rows);
}

static int64_t quads_of(const gemv_problem *p) { return larger(p->rows / 4, 1); }

static workload workload_of(const gemv_problem *p, const wl_plan *plan) {
    return (workload){tiles_of(p, plan), p->cols, sizeof(float),
                      wl_ceil_div(quads_of(p), plan->threads)};
}

// The nearer the columns come to one for each SM, the fewer idle SMs there are for sharing to gain.
static bool sharing_pays(wl_run *run) {
    const gemv_problem *p = wl_state(run);
    int64_t sms = wl_device_limits(run)->sms;
    return p->rows > SPLIT_ROWS + (p->cols <= sms ? 3 * p->cols * SPLIT_ROWS / sms : 0);
}

// A block per tile. Few columns get one each, so that more SMs have work.
static void plan_whole_columns(wl_run *run, wl_plan *plan) {
    const gemv_problem *p = wl_state(run);
    int64_t quads = quads_of(p);
    plan->tile = wl_or(plan->tile, p->cols < 2 * wl_device_limits(run)->sms ? 1 : 4);
    int64_t least = clamped(power_of_two_from(quads / 2), 32, 128);
    int64_t threads = clamped(power_of_two_from(quads / 6), least, 512);
    plan->threads = wl_or(plan->threads, threads);
    plan->blocks = wl_or(plan->blocks, tiles_of(p, plan));
}

// From the L2, two blocks an SM end together. From memory, many small shares even out the SMs.
static void plan_shared_columns(wl_run *run, wl_plan *plan) {
    const gemv_problem *p = wl_state(run);
    int64_t wave = 2 * (int64_t)wl_device_limits(run)->sms;
    int64_t widest = fits(run) || p->cols <= 4 ? 4 : 2;
    plan->tile = wl_or(plan->tile, wl_ceil_div(p->cols, wl_ceil_div(p->cols, widest)));
    plan->threads = wl_or(plan->threads, fits(run) ? 256 : 512);
    workload w = workload_of(p, plan);
    int64_t splits = smaller(wave / w.groups, wave / 2);
    if (!fits(run))
        splits = clamped(quads_of(p) / BLOCK_QUADS, wave / w.groups, wave);
    plan->blocks = wl_or(plan->blocks, w.groups * clamped(splits, 1, w.pieces));
}

void gemv_plan_tuned(wl_run *run, wl_plan *plan) {
    const gemv_problem *p = wl_state(run);
    if (by_teams(run)) {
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
    int splits = handover_splits(plan, workload_of(p, plan));
    int64_t rounds = wl_ceil_div(quads_of(p), splits * plan->threads);
    int64_t room = 10 / (plan->tile + (p->rows % 4 ? 2 : 1));
    wl_define(run, "DEPTH", "%d", (int)clamped(room, 1, smaller(rounds, 4)));
    wl_define(run, "THREADS", "%d", (int)plan->threads);
    wl_define(run, "SKEW", "%d", (int)(p->rows % 4));
    wl_define(run, "SPLIT", "%d", splits > 1);
    wl_define(run, "FITS", "%d", fits(run));
    define_index(run, 2 * (double)p->rows);
}

void gemv_solve_tuned(wl_run *run, const wl_plan *plan) {
    const gemv_problem *p = wl_state(run);
    const float *x = wl_device(run, "x");
    wl_shape shape = {.grid = {plan->blocks},
                      .block = {plan->threads},
                      .early = wl_device_limits(run)->dependent_launch};
    if (by_teams(run)) {
        wl_launch(run, &shape, GEMV_ARGUMENTS(run, p, x));
        return;
    }
    handover h = handover_make(run, plan, workload_of(p, plan));
    unsigned keep = share_to_keep(run, matrix_bytes(p), sizeof(float) * (double)p->rows);
    wl_launch(run, &shape, GEMV_ARGUMENTS(run, p, x), HANDOVER_ARGUMENTS(h), WL_ARG(keep));
}
