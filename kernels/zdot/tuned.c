// How zdot's `tuned` picks its launch from the size of the problem and the device's limits.
#include "kernels/zdot/zdot.h"

#include "kernels/common.h"
#include <limits.h>

enum {
    SPLIT_LENGTH = 2048,    // from here on, sharing a product gains more than the reduction costs
    BLOCK_BYTES = 15 << 17, // a block's share of data that streams from memory
    MOST_WAVES = 8,
    HINTED_L2S = 16, // data of up to so many times the L2 is loaded with cache hints
};

static double bytes_of(const zdot_problem *p) {
    return 2 * sizeof(complex_number) * (double)p->n * (double)p->count;
}

workload zdot_workload(const zdot_problem *p, const wl_plan *plan) {
    return (workload){p->count, 2 * p->count, sizeof(double),
                      wl_ceil_div(p->n, plan->threads * wl_or(plan->tile, 1))};
}

// Fewer partial sums are added sooner, so each SM gets one block, or four where products are many
// and would not divide evenly. Long vectors get several waves, to balance the load on the SMs.
static int64_t splits_wanted(wl_run *run, bool many_products) {
    const zdot_problem *p = wl_state(run);
    int sms = wl_device_limits(run)->sms;
    if (p->n <= (many_products ? 2 : 1) * SPLIT_LENGTH)
        return 1;
    int64_t waves = clamped((int64_t)(bytes_of(p) / BLOCK_BYTES) / sms, 1, MOST_WAVES);
    return larger(waves * (many_products ? 4 : 1) * sms / p->count, 1);
}

void zdot_plan_tuned(wl_run *run, wl_plan *plan) {
    const zdot_problem *p = wl_state(run);
    bool many_products = 8 * p->count > wl_device_limits(run)->sms;
    int64_t splits =
        plan->blocks ? larger(plan->blocks / p->count, 1) : splits_wanted(run, many_products);
    int64_t share = wl_ceil_div(p->n, splits);
    int64_t most = many_products ? 256 : fits_l2(run, bytes_of(p)) ? 512 : 1024;
    plan->threads = wl_or(plan->threads, clamped(power_of_two_from(share / 4), 64, most));
    // Beyond half of the L2, a line stays only if the same side of the card reads it every time.
    // That takes a block on every SM, so that each launch is placed as the one before.
    bool over_half_l2 = 2 * bytes_of(p) > (double)wl_device_limits(run)->l2_bytes;
    int64_t largest_tile = plan->threads > 512 || (over_half_l2 && !many_products) ? 2 : 4;
    plan->tile = wl_or(plan->tile, clamped(wl_ceil_div(share, plan->threads), 1, largest_tile));
    require_whole_warps(run, plan);
    require_small_tile(run, plan);

    // Otherwise, no more blocks than it takes to finish in as many rounds.
    workload w = zdot_workload(p, plan);
    int64_t pieces = larger(w.pieces, 1), rounds = wl_ceil_div(pieces, splits);
    splits = over_half_l2 ? smaller(splits, pieces) : wl_ceil_div(pieces, rounds);
    plan->blocks = wl_or(plan->blocks, p->count * splits);

    wl_define(run, "THREADS", "%d", (int)plan->threads);
    wl_define(run, MACRO_NAME(IS_SPLIT), "%d", grid_reduction_splits(plan, w) > 1);
    wl_define(run, MACRO_NAME(ONE_PRODUCT), "%d", p->count == 1);
    wl_define(run, MACRO_NAME(VECTORS_FIT_L2), "%d", fits_l2(run, bytes_of(p)));
    define_index(run, 2 * (double)p->n);
}

// Hints let a part of the data stay in the L2 for the next call, but slow a call that finds it full
// of other data. For very long vectors that costs more than it gains, so every load is a plain one.
static unsigned keep_fraction(const wl_run *run, double bytes) {
    return bytes > HINTED_L2S * (double)wl_device_limits(run)->l2_bytes
               ? UINT_MAX
               : l2_keep_fraction(run, bytes, 0);
}

void zdot_solve_tuned(wl_run *run, const wl_plan *plan) {
    const zdot_problem *p = wl_state(run);
    grid_reduction r = grid_reduction_make(run, plan, zdot_workload(p, plan));
    wl_shape shape = {.grid = {plan->blocks},
                      .block = {plan->threads},
                      .early = wl_device_limits(run)->dependent_launch};
    wl_launch(run, &shape, ZDOT_ARGUMENTS(run, p), GRID_REDUCTION_ARGUMENTS(r),
              WL_ARG(keep_fraction(run, bytes_of(p))));
}
