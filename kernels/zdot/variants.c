// The variants of zdot, with the plans and launches of the simple ones.
#include "kernels/zdot/zdot.h"

#include "kernels/common.h"
#include "lab/device/blas.h"

static void launch_product(wl_run *run, const wl_shape *shape, int64_t k, complex_number *sums) {
    const zdot_problem *p = wl_state(run);
    const complex_number *x = wl_device(run, "x"), *y = wl_device(run, "y");
    wl_launch(run, shape, WL_ARG(p->n), WL_ARG(x + k * p->pitch), WL_ARG(y + k * p->pitch),
              WL_ARG(p->conjugate), WL_ARG(sums));
}

// A thread per element, up to `most` blocks.
static void plan_blocks(wl_run *run, wl_plan *plan, int64_t most) {
    const zdot_problem *p = wl_state(run);
    plan->blocks = wl_or(plan->blocks, clamped(wl_ceil_div(p->n, plan->threads), 1, most));
}

static void plan_atomic(wl_run *run, wl_plan *plan) {
    plan->threads = wl_or(plan->threads, 512);
    plan_blocks(run, plan, resident_blocks(run, plan->threads));
}

static void plan_two_stage(wl_run *run, wl_plan *plan) {
    plan->threads = wl_or(plan->threads, 512);
    plan_blocks(run, plan, smaller(128, wl_device_limits(run)->sms));
}

static void plan_shuffle(wl_run *run, wl_plan *plan) {
    plan_atomic(run, plan);
    require_whole_warps(run, plan);
}

// The sums stay on the device until they are complete: atomics on mapped host memory are not safe
// on every machine.
static void solve_by_atomics(wl_run *run, const wl_plan *plan) {
    const zdot_problem *p = wl_state(run);
    size_t bytes = p->count * sizeof(complex_number);
    complex_number *sums = wl_scratch(run, "sums", bytes);
    wl_clear(run, sums, bytes);
    wl_shape shape = {.grid = {plan->blocks}, .block = {plan->threads}};
    for (int64_t k = 0; k < p->count && !wl_failed(run); k++)
        launch_product(run, &shape, k, sums + k);
    wl_copy(run, wl_device(run, "products"), sums, bytes);
}

static complex_number sum_of(const complex_number *parts, int64_t count) {
    complex_number sum = {0};
    for (int64_t i = 0; i < count; i++)
        sum = (complex_number){sum.re + parts[i].re, sum.im + parts[i].im};
    return sum;
}

// Products take turns on the streams, each of which has its own room for partial sums. A stream's
// last product is added up just before its next is queued. That room is pinned in every memory
// mode, so the host touches no managed memory while a kernel runs.
static void solve_two_stage(wl_run *run, const wl_plan *plan) {
    const zdot_problem *p = wl_state(run);
    int64_t streams = smaller(p->count, WL_STREAMS);
    size_t bytes = plan->blocks * sizeof(complex_number);
    const wl_buffer *parts = wl_pinned_buffer(run, "parts", streams * bytes);
    complex_number *products = wl_answer(run, "products");
    wl_shape shape = {.grid = {plan->blocks},
                      .block = {plan->threads},
                      .shared_bytes = plan->threads * sizeof(complex_number)};
    for (int64_t k = 0; k < p->count + streams && !wl_failed(run); k++) {
        shape.stream = (int)(k % streams);
        int64_t first = shape.stream * plan->blocks;
        if (k >= streams) {
            wl_wait(run, shape.stream);
            double start = wl_now_us();
            products[k - streams] = sum_of((complex_number *)parts->host + first, plan->blocks);
            wl_span(run, "sum", start);
        }
        if (k < p->count) {
            launch_product(run, &shape, k, (complex_number *)parts->device + first);
            wl_download(run, parts, shape.stream * bytes, bytes, shape.stream);
        }
    }
}

// Shares up to `most` blocks out among the products.
static void plan_splits(wl_run *run, wl_plan *plan, int64_t most) {
    const zdot_problem *p = wl_state(run);
    require_whole_warps(run, plan);
    int64_t splits = smaller(most / p->count, wl_ceil_div(p->n, plan->threads));
    plan->blocks = wl_or(plan->blocks, p->count * larger(splits, 1));
}

static void plan_last_block(wl_run *run, wl_plan *plan) {
    plan->threads = wl_or(plan->threads, 512);
    plan_splits(run, plan, resident_blocks(run, plan->threads));
}

static void solve_last_block(wl_run *run, const wl_plan *plan) {
    const zdot_problem *p = wl_state(run);
    int splits = (int)larger(plan->blocks / p->count, 1);
    void *parts = wl_scratch(run, "parts", p->count * splits * sizeof(complex_number));
    void *tickets = wl_scratch(run, "tickets", p->count * sizeof(unsigned));
    wl_shape shape = {.grid = {plan->blocks}, .block = {plan->threads}};
    wl_launch(run, &shape, ZDOT_ARGUMENTS(run, p), WL_ARG(splits), WL_ARG(parts), WL_ARG(tickets));
}

// One warp collects the parts, so they should be few: a block for each SM.
static void plan_no_fence(wl_run *run, wl_plan *plan) {
    plan->threads = wl_or(plan->threads, 512);
    plan_splits(run, plan, wl_device_limits(run)->sms);
    wl_define(run, "THREADS", "%d", (int)plan->threads);
}

static void launch_with_reduction(wl_run *run, const wl_plan *plan, bool early) {
    const zdot_problem *p = wl_state(run);
    grid_reduction r = grid_reduction_make(run, plan, zdot_workload(p, plan));
    wl_shape shape = {.grid = {plan->blocks}, .block = {plan->threads}, .early = early};
    wl_launch(run, &shape, ZDOT_ARGUMENTS(run, p), GRID_REDUCTION_ARGUMENTS(r));
}

static void solve_no_fence(wl_run *run, const wl_plan *plan) {
    launch_with_reduction(run, plan, false);
}

static void solve_early(wl_run *run, const wl_plan *plan) {
    launch_with_reduction(run, plan, wl_device_limits(run)->dependent_launch);
}

enum { WAY_BATCHED, WAY_SINGLY };

static void plan_cublas(wl_run *run, wl_plan *plan) {
    const zdot_problem *p = wl_state(run);
    if (p->n > INT32_MAX)
        wl_fail(run, WL_INVALID, "n must be below 2^31 for cuBLAS");
    plan->ways = 2;
}

static void solve_cublas(wl_run *run, const wl_plan *plan) {
    (void)plan;
    const zdot_problem *p = wl_state(run);
    const complex_number *x = wl_device(run, "x"), *y = wl_device(run, "y");
    complex_number *products = wl_device(run, "products");
    blas_call call = {BLAS_ZDOT_BATCHED,         p->n,   p->count, p->pitch,
                      .conjugate = p->conjugate, .a = x, .x = y,   .result = products};
    if (p->n == 0) { // a gemv with no rows leaves its result as it was
        wl_clear(run, products, p->count * sizeof *products);
    } else if (wl_way(run) == WAY_BATCHED) {
        blas_queue(run, &call);
    } else {
        call.routine = BLAS_ZDOT;
        for (int64_t k = 0; k < p->count && !wl_failed(run); k++) {
            call.a = x + k * p->pitch;
            call.x = y + k * p->pitch;
            call.result = products + k;
            blas_queue(run, &call);
        }
    }
}

const wl_variant zdot_variants[] = {
    {"atomic", "Every thread adds its sum to the result, so all of them queue at one address.",
     "atomic.cu", "zdot", WL_THREADS | WL_BLOCKS, .threads = "threads per block",
     .blocks = "blocks that stride over a product", .plan = plan_atomic, .solve = solve_by_atomics},
    {"two-stage", "Blocks add up in shared memory, and the host adds their sums: no atomics.",
     "two-stage.cu", "zdot", WL_THREADS | WL_BLOCKS | WL_HOSTED | WL_TAKES_TURNS | WL_BASELINE,
     .threads = "threads per block", .blocks = "blocks that stride over a product",
     .plan = plan_two_stage, .solve = solve_two_stage},
    {"shuffle", "Shuffles add up a block, then one atomic: no tree and no wait for the host.",
     "shuffle.cu", "zdot", WL_THREADS | WL_BLOCKS, .threads = "threads per block; whole warps",
     .blocks = "blocks that stride over a product", .plan = plan_shuffle,
     .solve = solve_by_atomics},
    {"last-block", "One launch for all products; the last block to end adds the parts in order.",
     "last-block.cu", "zdot", WL_THREADS | WL_BLOCKS, .threads = "threads per block; whole warps",
     .blocks = "shared out evenly among the products", .plan = plan_last_block,
     .solve = solve_last_block},
    {"no-fence", "Each part is its own flag, which saves the fence and the ticket.", "no-fence.cu",
     "zdot", WL_THREADS | WL_BLOCKS, .threads = "threads per block; whole warps",
     .blocks = "shared out evenly among the products", .plan = plan_no_fence,
     .solve = solve_no_fence},
    {"early", "The launch overlaps the kernel before, which hides part of its cost.", "early.cu",
     "zdot", WL_THREADS | WL_BLOCKS, .threads = "threads per block; whole warps",
     .blocks = "shared out evenly among the products", .plan = plan_no_fence, .solve = solve_early},
    {"tuned", "Many loads in flight, a grid shaped to the size, and care for the L2.", "tuned.cu",
     "zdot", WL_THREADS | WL_BLOCKS | WL_TILE, .threads = "threads per block; whole warps",
     .blocks = "shared out evenly among the products",
     .tile = "elements that a thread loads before it uses any", .plan = zdot_plan_tuned,
     .solve = zdot_solve_tuned},
    {"cublas", "The vendor's faster way: a cublasZdotu per product, or one batched gemv.",
     .flags = WL_CUBLAS, .plan = plan_cublas, .solve = solve_cublas},
    {0},
};
