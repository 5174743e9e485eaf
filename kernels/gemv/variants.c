// The variants of gemv, with the plans and launches of the simple ones.
#include "kernels/gemv/gemv.h"

#include "kernels/common.h"
#include "lab/device/blas.h"
#include <inttypes.h>

static void plan_thread_column(wl_run *run, wl_plan *plan) {
    const gemv_problem *p = wl_state(run);
    plan->threads = wl_or(plan->threads, 128);
    plan->blocks = wl_ceil_div(p->cols, plan->threads);
}

static void plan_tree(wl_run *run, wl_plan *plan) {
    const gemv_problem *p = wl_state(run);
    plan->threads = wl_or(plan->threads, 256);
    plan->blocks = p->cols;
    wl_define(run, "THREADS", "%d", (int)plan->threads);
}

static void plan_texture(wl_run *run, wl_plan *plan) {
    const gemv_problem *p = wl_state(run);
    int64_t most = wl_device_limits(run)->texture_elements;
    if (p->rows > most)
        wl_fail(run, WL_INVALID, "rows must be at most %" PRId64 ", the length of a texture", most);
    plan_tree(run, plan);
}

static void plan_shuffle(wl_run *run, wl_plan *plan) {
    plan_tree(run, plan);
    require_whole_warps(run, plan);
}

static void plan_split(wl_run *run, wl_plan *plan) {
    const gemv_problem *p = wl_state(run);
    plan->threads = wl_or(plan->threads, 256);
    require_whole_warps(run, plan);
    int64_t tiles = tiles_of(p, plan), resident = resident_blocks(run, plan->threads);
    int64_t splits = clamped(resident / tiles, 1, wl_ceil_div(p->rows, 4 * plan->threads));
    plan->blocks = wl_or(plan->blocks, splits * tiles);
}

static void plan_wide(wl_run *run, wl_plan *plan) {
    const gemv_problem *p = wl_state(run);
    plan->tile = wl_or(plan->tile, smaller(p->cols, 4));
    require_small_tile(run, plan);
    plan_split(run, plan);
    wl_define(run, MACRO_NAME(ROWS_MOD_4), "%d", (int)(p->rows % 4));
}

static void solve_plain(wl_run *run, const wl_plan *plan) {
    const gemv_problem *p = wl_state(run);
    wl_shape shape = {.grid = {plan->blocks}, .block = {plan->threads}};
    wl_launch(run, &shape, GEMV_ARGUMENTS(run, p, wl_device(run, "x")));
}

static wl_shape tree_shape(const wl_plan *plan) {
    return (wl_shape){.grid = {plan->blocks},
                      .block = {plan->threads},
                      .shared_bytes = plan->threads * sizeof(float)};
}

static void solve_tree(wl_run *run, const wl_plan *plan) {
    const gemv_problem *p = wl_state(run);
    wl_shape shape = tree_shape(plan);
    wl_launch(run, &shape, GEMV_ARGUMENTS(run, p, wl_device(run, "x")));
}

static void solve_texture(wl_run *run, const wl_plan *plan) {
    const gemv_problem *p = wl_state(run);
    wl_shape shape = tree_shape(plan);
    wl_launch(run, &shape, GEMV_ARGUMENTS(run, p, wl_texture(run, "x")));
}

static void solve_split(wl_run *run, const wl_plan *plan) {
    const gemv_problem *p = wl_state(run);
    int splits = (int)larger(plan->blocks / tiles_of(p, plan), 1);
    void *parts = wl_scratch(run, "parts", p->cols * splits * sizeof(float));
    wl_shape shape = {"gemv_parts", .grid = {plan->blocks}, .block = {plan->threads}};
    wl_launch(run, &shape, WL_ARG(p->rows), WL_ARG(p->cols), WL_ARG(wl_device(run, "A")),
              WL_ARG(wl_device(run, "x")), WL_ARG(splits), WL_ARG(parts));
    shape.kernel = "gemv_finish";
    shape.grid[0] = wl_ceil_div(p->cols, plan->threads / 32);
    wl_launch(run, &shape, WL_ARG(p->cols), WL_ARG(p->alpha), WL_ARG(p->beta),
              WL_ARG(wl_device(run, p->output)), WL_ARG(splits), WL_ARG(parts));
}

static void solve_cublas(wl_run *run, const wl_plan *plan) {
    (void)plan;
    const gemv_problem *p = wl_state(run);
    blas_queue(run, &(blas_call){BLAS_SGEMV_T, p->rows, p->cols, .alpha = p->alpha, .beta = p->beta,
                                 .a = wl_device(run, "A"), .x = wl_device(run, "x"),
                                 .result = wl_device(run, p->output)});
}

static void plan_cublas(wl_run *run, wl_plan *plan) {
    (void)plan;
    const gemv_problem *p = wl_state(run);
    if (p->rows > INT32_MAX)
        wl_fail(run, WL_INVALID, "rows must be below 2^31 for cublasSgemv");
}

const wl_variant gemv_variants[] = {
    {"thread-column",
     "A thread per column: simple, but few threads, and their reads lie far apart.",
     "thread-column.cu", "gemv", WL_THREADS, .threads = "columns per block",
     .blocks = "enough for a thread per column", .plan = plan_thread_column, .solve = solve_plain},
    {"tree", "A block per column: neighbours read neighbours, then add up in shared memory.",
     "tree.cu", "gemv", WL_THREADS, .threads = "threads that share a column",
     .blocks = "one per column", .plan = plan_tree, .solve = solve_tree},
    {"texture", "x comes through the texture cache, which mattered before loads were cached.",
     "texture.cu", "gemv", WL_THREADS | WL_BASELINE, .threads = "threads that share a column",
     .blocks = "one per column", .plan = plan_texture, .solve = solve_texture},
    {"shuffle", "Warps add up in registers by shuffles, so most of the barriers go.", "shuffle.cu",
     "gemv", WL_THREADS, .threads = "threads that share a column; whole warps",
     .blocks = "one per column", .plan = plan_shuffle, .solve = solve_plain},
    {"teams", "A warp or less per column, with no barrier: the way for many short columns.",
     "teams.cu", "gemv", WL_THREADS | WL_BLOCKS | WL_TILE,
     .threads = "threads per block; whole warps", .blocks = "blocks that stride over the columns",
     .tile = "columns that share each load of x", .plan = gemv_plan_teams, .solve = solve_plain},
    {"split", "Several blocks share a column, so that few columns still fill the card.", "split.cu",
     "gemv_parts gemv_finish", WL_THREADS | WL_BLOCKS, .threads = "threads per block; whole warps",
     .blocks = "shared out evenly among the columns", .plan = plan_split, .solve = solve_split},
    {"wide", "16-byte loads, and a tile of columns for each load of x: far fewer loads.", "wide.cu",
     "gemv_parts gemv_finish", WL_THREADS | WL_BLOCKS | WL_TILE,
     .threads = "threads per block; whole warps", .blocks = "shared out evenly among the tiles",
     .tile = "columns that share each load of x", .plan = plan_wide, .solve = solve_split},
    {"tuned", "One early launch, with many loads in flight, shaped to the problem.", "tuned.cu",
     "gemv", WL_THREADS | WL_BLOCKS | WL_TILE, .threads = "threads per block; whole warps",
     .blocks = "shared out evenly among the tiles", .tile = "columns that share each load of x",
     .plan = gemv_plan_tuned, .solve = gemv_solve_tuned},
    {"cublas", "The vendor's cublasSgemv, to measure against.", .flags = WL_CUBLAS,
     .plan = plan_cublas, .solve = solve_cublas},
    {0},
};
