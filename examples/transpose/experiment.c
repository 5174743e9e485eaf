// B = A' for a matrix of floats stored row by row. Nothing is computed, so the three variants
// differ only in how they use global and shared memory.
#include "warplab.h"

#include <math.h>

enum { GRID_ROWS_LIMIT = 65535, CPU_TILE = 32 };

static const wl_parameter parameters[] = {
    {"rows", "rows of A", WL_INTEGER, "1024", .min = 1, .max = 1 << 20},
    {"cols", "columns of A", WL_INTEGER, "1024", .min = 1, .max = 1 << 20},
    {0},
};

static void size(wl_run *run) {
    int64_t rows = wl_integer(run, "rows"), cols = wl_integer(run, "cols");
    wl_declare(run, (wl_array){"A", WL_INPUT, WL_FLOAT, rows, cols, .row_major = true});
    wl_declare(run, (wl_array){"B", WL_OUTPUT, WL_FLOAT, cols, rows, .row_major = true});
    wl_declare(run, (wl_array){"expected", WL_HOST_ONLY, WL_FLOAT, cols, rows});
    wl_work(run, 2.0 * rows * cols * sizeof(float), 0, WL_FLOAT);
}

static void generate(wl_run *run) { wl_fill_uniform(run, "A", 1, 2); }

static void reference(wl_run *run) {
    int64_t rows = wl_integer(run, "rows"), cols = wl_integer(run, "cols");
    const float *a = wl_host(run, "A");
    float *expected = wl_host(run, "expected");
#pragma omp parallel for
    for (int64_t col = 0; col < cols; col++)
        for (int64_t row = 0; row < rows; row++)
            expected[col * rows + row] = a[row * cols + col];
}

static wl_verdict compare(wl_run *run) {
    int64_t count = wl_integer(run, "rows") * wl_integer(run, "cols");
    const float *b = wl_answer(run, "B"), *expected = wl_host(run, "expected");
    wl_verdict verdict = {.result = b[0], .tolerance = 0}; // a copy is exact
    for (int64_t i = 0; i < count; i++) {
        double difference = fabs((double)b[i] - expected[i]);
        double error = wl_relative(difference, expected[i]);
        verdict.error_max_abs = wl_worst(verdict.error_max_abs, difference);
        verdict.error = wl_worst(verdict.error, error);
        if (!(error <= verdict.tolerance)) // so that NaN counts too
            wl_differs(run, "B", i, b[i], expected[i]);
    }
    return verdict;
}

// The CPU works in tiles too, for its caches' sake.
static double cpu(wl_run *run) {
    int64_t rows = wl_integer(run, "rows"), cols = wl_integer(run, "cols");
    const float *a = wl_host(run, "A");
    float *b = wl_answer(run, "B");
#pragma omp parallel for collapse(2)
    for (int64_t left = 0; left < cols; left += CPU_TILE)
        for (int64_t top = 0; top < rows; top += CPU_TILE)
            for (int64_t col = left; col < left + CPU_TILE && col < cols; col++)
                for (int64_t row = top; row < top + CPU_TILE && row < rows; row++)
                    b[col * rows + row] = a[row * cols + col];
    return 1;
}

// A block is `tile` threads wide, and moves one square of tile by tile elements.
static void plan(wl_run *run, wl_plan *plan) {
    int64_t tile = plan->tile = wl_or(plan->tile, 32);
    if (tile > 64) {
        wl_fail(run, WL_INVALID, "tile must be at most 64, so that a square fits in shared memory");
        return;
    }
    plan->threads = wl_or(plan->threads, tile * wl_ceil_div(tile, 4));
    if (plan->threads % tile != 0)
        wl_fail(run, WL_INVALID, "threads must be a multiple of tile (%d), the width of a block",
                (int)tile);
    int64_t down = wl_ceil_div(wl_integer(run, "rows"), tile);
    if (down > GRID_ROWS_LIMIT)
        wl_fail(run, WL_INVALID, "rows / tile must be at most %d, the height of a grid",
                GRID_ROWS_LIMIT);
    plan->blocks = down * wl_ceil_div(wl_integer(run, "cols"), tile);
}

static void solve(wl_run *run, const wl_plan *plan) {
    int rows = (int)wl_integer(run, "rows"), cols = (int)wl_integer(run, "cols");
    wl_shape shape = {.grid = {wl_ceil_div(cols, plan->tile), wl_ceil_div(rows, plan->tile)},
                      .block = {plan->tile, plan->threads / plan->tile}};
    wl_launch(run, &shape, WL_ARG(rows), WL_ARG(cols), WL_ARG(wl_device(run, "A")),
              WL_ARG(wl_device(run, "B")));
}

#define LAUNCH                                                                                     \
    .kernels = "transpose", .threads = "a multiple of tile", .blocks = "one for each square",      \
    .tile = "the side of a block's square", .plan = plan, .solve = solve

static const wl_variant variants[] = {
    {"naive", "reads rows and writes columns: each store takes a sector of its own", "naive.cu",
     .flags = WL_THREADS | WL_TILE | WL_BASELINE, LAUNCH},
    {"tiled", "turns each square in shared memory, so that the stores coalesce too", "tiled.cu",
     .flags = WL_THREADS | WL_TILE, LAUNCH},
    {"padded", "one spare column spreads a column of the square over all 32 banks", "padded.cu",
     .flags = WL_THREADS | WL_TILE, LAUNCH},
    {0},
};

static const char *const checks[] = {"rows=1 cols=1",   "rows=1 cols=67",   "rows=33 cols=31",
                                     "rows=64 cols=64", "rows=131 cols=97", NULL};

const wl_experiment experiment = {
    .api = WARPLAB_API,
    .name = "transpose",
    .title = "a matrix transpose",
    .formula = "B = A'",
    .parameters = parameters,
    .variants = variants,
    .checks = checks,
    .size = size,
    .generate = generate,
    .reference = reference,
    .compare = compare,
    .cpu = cpu,
};
