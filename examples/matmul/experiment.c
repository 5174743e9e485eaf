// C = A B in float. A is m by k, B is k by n, and all three are stored row by row.
#include "warplab.h"

#include <math.h>

enum { CPU_DEPTH = 64 }; // rows of B that stay in the CPU's cache together

static const wl_parameter parameters[] = {
    {"m", "rows of A and C", WL_INTEGER, "256", .min = 1, .max = 1 << 15},
    {"n", "columns of B and C", WL_INTEGER, "256", .min = 1, .max = 1 << 15},
    {"k", "columns of A and rows of B", WL_INTEGER, "256", .min = 1, .max = 1 << 15},
    {0},
};

typedef struct {
    int m, n, k;
} sides;

static sides sides_of(wl_run *run) {
    return (sides){wl_integer(run, "m"), wl_integer(run, "n"), wl_integer(run, "k")};
}

static void size(wl_run *run) {
    sides s = sides_of(run);
    wl_declare(run, (wl_array){"A", WL_INPUT, WL_FLOAT, s.m, s.k, .row_major = true});
    wl_declare(run, (wl_array){"B", WL_INPUT, WL_FLOAT, s.k, s.n, .row_major = true});
    wl_declare(run, (wl_array){"C", WL_OUTPUT, WL_FLOAT, s.m, s.n, .row_major = true});
    wl_declare(run, (wl_array){"expected", WL_HOST_ONLY, WL_DOUBLE, s.m, s.n});
    double elements = (double)s.m * s.k + (double)s.k * s.n + (double)s.m * s.n;
    wl_work(run, elements * sizeof(float), 2.0 * s.m * s.n * s.k, WL_FLOAT);
}

// No product is below a quarter of the largest, so a sum that drops one is seen to be wrong.
static void generate(wl_run *run) {
    wl_fill_uniform(run, "A", 1, 2);
    wl_fill_uniform(run, "B", 1, 2);
}

static void reference(wl_run *run) {
    sides s = sides_of(run);
    const float *a = wl_host(run, "A"), *b = wl_host(run, "B");
    double *expected = wl_host(run, "expected");
#pragma omp parallel for schedule(dynamic)
    for (int64_t row = 0; row < s.m; row++) {
        if (!wl_progress(run, (double)row / s.m))
            continue;
        for (int64_t i = 0; i < s.k; i++)
            for (int64_t col = 0; col < s.n; col++)
                expected[row * s.n + col] += (double)a[row * s.k + i] * b[i * s.n + col];
    }
}

static wl_verdict compare(wl_run *run) {
    sides s = sides_of(run);
    const float *c = wl_answer(run, "C");
    const double *expected = wl_host(run, "expected");
    // The k roundings of a float sum add up as a random walk does.
    wl_verdict verdict = {.result = c[0], .tolerance = 0x1p-24 * (8 + 2 * sqrt(s.k))};
    for (int64_t i = 0; i < (int64_t)s.m * s.n; i++) {
        double difference = fabs(c[i] - expected[i]);
        double error = wl_relative(difference, expected[i]);
        verdict.error_max_abs = wl_worst(verdict.error_max_abs, difference);
        verdict.error = wl_worst(verdict.error, error);
        if (!(error <= verdict.tolerance)) // so that NaN counts too
            wl_differs(run, "C", i, c[i], expected[i]);
    }
    return verdict;
}

// Vectorised and blocked for the cache, but well short of a BLAS library.
static double cpu(wl_run *run) {
    sides s = sides_of(run);
    const float *a = wl_host(run, "A"), *b = wl_host(run, "B");
    float *c = wl_answer(run, "C");
#pragma omp parallel
    for (int64_t first = 0; first < s.k; first += CPU_DEPTH)
#pragma omp for schedule(static) nowait
        for (int64_t row = 0; row < s.m; row++)
            for (int64_t i = first; i < first + CPU_DEPTH && i < s.k; i++) {
                float factor = a[row * s.k + i];
                float *sums = &c[row * s.n];
#pragma omp simd
                for (int64_t col = 0; col < s.n; col++)
                    sums[col] = (i > 0 ? sums[col] : 0) + factor * b[i * s.n + col];
            }
    return 1;
}

// A block of tile by tile threads computes a square of C.
static void plan(wl_run *run, wl_plan *plan) {
    sides s = sides_of(run);
    plan->tile = wl_or(plan->tile, 16);
    if (plan->tile > 32) {
        wl_fail(run, WL_INVALID, "tile must be at most 32, since a block has at most 1024 threads");
        return;
    }
    plan->threads = plan->tile * plan->tile;
    plan->blocks = wl_ceil_div(s.m, plan->tile) * wl_ceil_div(s.n, plan->tile);
}

static void solve(wl_run *run, const wl_plan *plan) {
    sides s = sides_of(run);
    wl_shape shape = {.grid = {wl_ceil_div(s.n, plan->tile), wl_ceil_div(s.m, plan->tile)},
                      .block = {plan->tile, plan->tile}};
    wl_launch(run, &shape, WL_ARG(s.m), WL_ARG(s.n), WL_ARG(s.k), WL_ARG(wl_device(run, "A")),
              WL_ARG(wl_device(run, "B")), WL_ARG(wl_device(run, "C")));
}

#define LAUNCH                                                                                     \
    .kernels = "matmul", .threads = "tile by tile", .blocks = "one for each square of C",          \
    .tile = "the side of a block's square", .plan = plan, .solve = solve

static const wl_variant variants[] = {
    {"naive", "a thread for each element of C reads its own row and column", "naive.cu",
     .flags = WL_TILE | WL_BASELINE, LAUNCH},
    {"tiled", "a block shares squares of A and B, so each global load serves tile threads",
     "tiled.cu", .flags = WL_TILE, LAUNCH},
    {0},
};

static const char *const checks[] = {"m=1 n=1 k=1",    "m=3 n=35 k=1",   "m=1 n=2 k=101",
                                     "m=32 n=32 k=32", "m=33 n=17 k=47", NULL};

const wl_experiment experiment = {
    .api = WARPLAB_API,
    .name = "matmul",
    .title = "a matrix product",
    .formula = "C = A B",
    .parameters = parameters,
    .variants = variants,
    .checks = checks,
    .size = size,
    .generate = generate,
    .reference = reference,
    .compare = compare,
    .cpu = cpu,
};
