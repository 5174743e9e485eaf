// The variants of jacobi, with the plans and launches of the simple ones.
#include "kernels/jacobi/jacobi.h"

#include "kernels/common.h"
#include "lab/device/blas.h"

static void plan_one_block(wl_run *run, wl_plan *plan) {
    const jacobi_problem *p = wl_state(run);
    int most = wl_device_limits(run)->threads_per_block;
    if (p->n > most)
        wl_fail(run, WL_INVALID, "n must be at most %d: one block has no more threads", most);
    plan->threads = p->n;
    plan->blocks = 1;
}

static void plan_tiled(wl_run *run, wl_plan *plan) {
    const jacobi_problem *p = wl_state(run);
    int most = wl_device_limits(run)->threads_per_block;
    plan->tile = wl_or(plan->tile, 4);
    if (plan->tile > most)
        wl_fail(run, WL_INVALID, "tile must be at most %d: each of its rows is a thread", most);
    plan->threads = plan->tile;
    plan->blocks = wl_ceil_div(p->n, plan->tile);
}

static void plan_shared_x(wl_run *run, wl_plan *plan) {
    const jacobi_problem *p = wl_state(run);
    plan->threads = wl_or(plan->threads, 32);
    plan->blocks = wl_ceil_div(p->n, plan->threads);
    plan->tile = wl_or(plan->tile, 512);
    if (plan->tile > 12288)
        wl_fail(run, WL_INVALID, "tile must be at most 12288: a shared array holds 48 KiB");
}

static void plan_warp_row(wl_run *run, wl_plan *plan) {
    const jacobi_problem *p = wl_state(run);
    plan->threads = wl_or(plan->threads, 128);
    require_whole_warps(run, plan);
    plan->blocks = wl_or(plan->blocks, wl_ceil_div(32 * (int64_t)p->n, plan->threads));
}

static void solve_steps(wl_run *run, const wl_plan *plan) {
    const jacobi_problem *p = wl_state(run);
    wl_shape shape = {.grid = {plan->blocks}, .block = {plan->threads}};
    jacobi_count_work(run, p->iterations);
    for (int step = 0; step < p->iterations && !wl_failed(run); step++) {
        jacobi_vectors v = jacobi_step_vectors(run, step);
        wl_launch(run, &shape, JACOBI_ARGUMENTS(run, p), WL_ARG(v.x), WL_ARG(v.next));
    }
}

static void plan_cublas(wl_run *run, wl_plan *plan) {
    const jacobi_problem *p = wl_state(run);
    plan->threads = 256;
    plan->blocks = wl_ceil_div(p->n, plan->threads);
}

// To cuBLAS, which is column-major, A looks transposed.
static void solve_cublas(wl_run *run, const wl_plan *plan) {
    const jacobi_problem *p = wl_state(run);
    wl_shape shape = {.grid = {plan->blocks}, .block = {plan->threads}};
    float *product = wl_scratch(run, "product", p->n * sizeof(float));
    jacobi_count_work(run, p->iterations);
    for (int step = 0; step < p->iterations && !wl_failed(run); step++) {
        jacobi_vectors v = jacobi_step_vectors(run, step);
        blas_queue(run, &(blas_call){BLAS_SGEMV_T, p->n, p->n, .alpha = 1, .a = wl_device(run, "A"),
                                     .x = v.x, .result = product});
        wl_launch(run, &shape, JACOBI_ARGUMENTS(run, p), WL_ARG(v.x), WL_ARG(v.next),
                  WL_ARG(product));
    }
}

#define TILE_OF_ROWS                                                                               \
    .threads = "one per row of the tile", .blocks = "one per tile", .tile = "rows per block",      \
    .plan = plan_tiled, .solve = solve_steps

const wl_variant jacobi_variants[] = {
    {"one-block", "One block, a thread per row: the simplest step, on a single SM.", "one-block.cu",
     "jacobi", .threads = "one per row", .blocks = "always one", .plan = plan_one_block,
     .solve = solve_steps},
    {"tiled", "A few rows to a block, so that many SMs work and n has no limit.", "tiled.cu",
     "jacobi", WL_TILE | WL_BASELINE, TILE_OF_ROWS},
    {"prefetch", "Each load is issued a turn early, which a compiler often does by itself.",
     "prefetch.cu", "jacobi", WL_TILE, TILE_OF_ROWS},
    {"unrolled", "32 loads are in flight at once, so a thread waits once for all of them.",
     "unrolled.cu", "jacobi", WL_TILE, TILE_OF_ROWS},
    {"shared-x", "x is staged through shared memory; but the traffic that hurts is A's.",
     "shared-x.cu", "jacobi", WL_THREADS | WL_TILE, .threads = "rows per block",
     .blocks = "enough for a thread per row", .tile = "elements of x staged at a time",
     .plan = plan_shared_x, .solve = solve_steps},
    {"warp-row", "A warp per row: neighbours read neighbours, so the loads coalesce.",
     "warp-row.cu", "jacobi", WL_THREADS | WL_BLOCKS, .threads = "32 for each row of the block",
     .blocks = "blocks that stride over the rows", .plan = plan_warp_row, .solve = solve_steps},
    {"wide", "16-byte loads, and a tile of rows that share each load of x.", "wide.cu", "jacobi",
     WL_THREADS | WL_BLOCKS | WL_TILE, .threads = "threads that share a tile; whole warps",
     .blocks = "blocks that stride over the tiles", .tile = "rows that share each load of x",
     .plan = jacobi_plan_wide, .solve = solve_steps},
    {"resident", "A stays in registers and the loop moves into the kernel; only x travels.",
     "resident.cu", "jacobi", WL_THREADS | WL_TILE,
     .threads = "threads that share the columns; whole warps", .blocks = "one per tile",
     .tile = "rows that a block keeps", .plan = jacobi_plan_resident,
     .solve = jacobi_solve_resident},
    {"cluster", "One cluster holds A, and x goes straight from SM to SM, not through the L2.",
     "cluster.cu", "jacobi", WL_THREADS | WL_BLOCKS | WL_TILE,
     .threads = "threads per block; whole warps", .blocks = "blocks in the cluster",
     .tile = "rows that share each load of x", .plan = jacobi_plan_cluster,
     .solve = jacobi_solve_cluster},
    {"tuned", "cluster or resident where A fits; else steps that overlap and reuse the L2.",
     "tuned.cu", "jacobi", WL_THREADS | WL_BLOCKS | WL_TILE,
     .threads = "threads per block; whole warps", .blocks = "blocks that share out the rows",
     .tile = "rows that share each load of x", .plan = jacobi_plan_tuned,
     .solve = jacobi_solve_tuned},
    {"cublas", "The vendor's cublasSgemv and a small update kernel, to measure against.",
     "cublas.cu", "jacobi_update", WL_CUBLAS, .threads = "those of the update kernel",
     .blocks = "enough for a thread per row", .plan = plan_cublas, .solve = solve_cublas},
    {0},
};
