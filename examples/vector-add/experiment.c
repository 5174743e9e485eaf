// c = a + b for vectors of n floats. This file is the host's side of the experiment: its
// parameters, its inputs, the right answer, and how each kernel is launched.
#include "warplab.h"

#include <math.h>

static const wl_parameter parameters[] = {
    {"n", "elements in each vector", WL_INTEGER, "2^20", .min = 1, .max = 1 << 30},
    {0},
};

// ---- The problem ----

static void size(wl_run *run) {
    int64_t n = wl_integer(run, "n");
    wl_declare(run, (wl_array){"a", WL_INPUT, WL_FLOAT, .rows = n});
    wl_declare(run, (wl_array){"b", WL_INPUT, WL_FLOAT, .rows = n});
    wl_declare(run, (wl_array){"c", WL_OUTPUT, WL_FLOAT, .rows = n});
    wl_declare(run, (wl_array){"expected", WL_HOST_ONLY, WL_DOUBLE, .rows = n});
    // An element costs two loads, a store and an addition.
    wl_work(run, 3.0 * n * sizeof(float), n, WL_FLOAT);
}

static void generate(wl_run *run) {
    wl_fill_uniform(run, "a", 0, 1);
    wl_fill_uniform(run, "b", 0, 1);
}

static void reference(wl_run *run) {
    int64_t n = wl_integer(run, "n");
    const float *a = wl_host(run, "a"), *b = wl_host(run, "b");
    double *expected = wl_host(run, "expected");
    for (int64_t i = 0; i < n; i++)
        expected[i] = (double)a[i] + b[i];
}

static wl_verdict compare(wl_run *run) {
    int64_t n = wl_integer(run, "n");
    const float *c = wl_answer(run, "c");
    const double *expected = wl_host(run, "expected");
    // One rounding to float is off by at most 2^-24 of the sum.
    wl_verdict verdict = {.result = c[0], .tolerance = 0x1p-24};
    for (int64_t i = 0; i < n; i++) {
        double difference = fabs(c[i] - expected[i]);
        double error = wl_relative(difference, fabs(expected[i]));
        verdict.error_max_abs = wl_worst(verdict.error_max_abs, difference);
        verdict.error = wl_worst(verdict.error, error);
        if (!(error <= verdict.tolerance)) // so that NaN counts too
            wl_differs(run, "c", i, c[i], expected[i]);
    }
    return verdict;
}

// What the kernels' times are compared with.
static double cpu(wl_run *run) {
    int64_t n = wl_integer(run, "n");
    const float *a = wl_host(run, "a"), *b = wl_host(run, "b");
    float *c = wl_answer(run, "c");
#pragma omp parallel for simd
    for (int64_t i = 0; i < n; i++)
        c[i] = a[i] + b[i];
    return 1;
}

// ---- The variants ----

static void plan_simple(wl_run *run, wl_plan *plan) {
    plan->threads = wl_or(plan->threads, 256);
    plan->blocks = wl_ceil_div(wl_integer(run, "n"), plan->threads);
}

static void plan_grid_stride(wl_run *run, wl_plan *plan) {
    plan->threads = wl_or(plan->threads, 256);
    plan->blocks = wl_or(plan->blocks, 8 * wl_device_limits(run)->sms);
}

static void solve(wl_run *run, const wl_plan *plan) {
    int n = (int)wl_integer(run, "n");
    wl_shape shape = {.grid = {plan->blocks}, .block = {plan->threads}};
    wl_launch(run, &shape, WL_ARG(n), WL_ARG(wl_device(run, "a")), WL_ARG(wl_device(run, "b")),
              WL_ARG(wl_device(run, "c")));
}

static const wl_variant variants[] = {
    {
        .name = "simple",
        .idea = "a thread for each element",
        .source = "simple.cu",
        .kernels = "add",
        .flags = WL_THREADS | WL_BASELINE,
        .blocks = "as many as cover n",
        .plan = plan_simple,
        .solve = solve,
    },
    {
        .name = "grid-stride",
        .idea = "threads stride over the vector, so a grid of any size will do",
        .source = "grid-stride.cu",
        .kernels = "add",
        .flags = WL_THREADS | WL_BLOCKS,
        .plan = plan_grid_stride,
        .solve = solve,
    },
    {0},
};

// Small, awkward problems for `warplab check`.
static const char *const checks[] = {"n=1", "n=31", "n=257", "n=10007", NULL};

const wl_experiment experiment = {
    .api = WARPLAB_API,
    .name = "vector-add",
    .title = "the sum of two vectors",
    .formula = "c = a + b",
    .parameters = parameters,
    .variants = variants,
    .checks = checks,
    .size = size,
    .generate = generate,
    .reference = reference,
    .compare = compare,
    .cpu = cpu,
};
