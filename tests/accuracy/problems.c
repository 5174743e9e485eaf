// Each problem's arrays, right answer and tolerance. One with no tolerance must be exact.
#include "problems.h"

#include <math.h>
#include <stdlib.h>

static double expect_sample(const inputs *d, int64_t i) { return f32(d, 0, 8 * i); }

const problem sample_problem = {
    "sample", {{FLOATS, 8, 1, 0, 1}}, {FLOATS, 1, 1}, .expect = expect_sample};

static double expect_heat(const inputs *d, int64_t i) {
    int64_t n = d->n, x = i % n, y = i / n;
    if (x == 0 || y == 0 || x == n - 1 || y == n - 1)
        return f64(d, 0, i);
    return 0.25 * (f64(d, 0, i - 1) + f64(d, 0, i + 1) + f64(d, 0, i - n) + f64(d, 0, i + n));
}

const problem heat_problem = {
    "heat", {{DOUBLES, 1, 2, 0, 1}}, {DOUBLES, 1, 2}, .tolerance = 1e-15, .expect = expect_heat};

static double expect_saxpy(const inputs *d, int64_t i) { return 2 * f32(d, 0, i) + f32(d, 1, i); }

const problem saxpy_problem = {"saxpy",
                               {{FLOATS, 1, 1, 0, 1}, {FLOATS, 1, 1, 0, 1}},
                               {FLOATS, 1, 1},
                               .tolerance = 0x1p-23,
                               .expect = expect_saxpy};

static double expect_copy(const inputs *d, int64_t i) { return f64(d, 0, i); }

const problem copy_problem = {
    "copy", {{DOUBLES, 1, 1, 0, 1}}, {DOUBLES, 1, 1}, .expect = expect_copy};

static double expect_transpose(const inputs *d, int64_t i) {
    return f32(d, 0, i % d->n * d->n + i / d->n);
}

const problem transpose_problem = {
    "transpose", {{FLOATS, 1, 2, 0, 1}}, {FLOATS, 1, 2}, .expect = expect_transpose};

static uint32_t mix(uint32_t h) {
    h = (h ^ h >> 16) * 0x85ebca6bU;
    h = (h ^ h >> 13) * 0xc2b2ae35U;
    return h ^ h >> 16;
}

static double expect_darts(const inputs *d, int64_t i) {
    (void)d;
    int hits = 0;
    for (uint32_t k = 0; k < 256; k++) {
        uint32_t first = mix((uint32_t)i * 256 + k), x = first >> 20, y = mix(first) >> 20;
        hits += x * x + y * y < 1U << 24;
    }
    return hits;
}

const problem darts_problem = {"darts", .out = {INTS, 1, 1}, .expect = expect_darts};

static double expect_options(const inputs *d, int64_t i) {
    double price = f32(d, 0, i), strike = f32(d, 1, i), years = f32(d, 2, i),
           spread = 0.3 * sqrt(years);
    double d1 = (log(price / strike) + 0.065 * years) / spread, d2 = d1 - spread;
    return 0.5 * (price * erfc(-d1 / sqrt(2)) - strike * exp(-0.02 * years) * erfc(-d2 / sqrt(2)));
}

const problem options_problem = {
    "options",
    {{FLOATS, 1, 1, 5, 30}, {FLOATS, 1, 1, 1, 100}, {FLOATS, 1, 1, 0.25, 10}},
    {FLOATS, 1, 1},
    .tolerance = 2e-5,
    .expect = expect_options};

static double expect_nearest(const inputs *d, int64_t i) {
    int best = 0;
    double least = INFINITY;
    for (int c = 0; c < 32; c++) {
        double square = 0;
        for (int k = 0; k < 8; k++)
            square += pow(f32(d, 0, 8 * i + k) - f32(d, 1, 8 * c + k), 2);
        if (square < least) {
            least = square;
            best = c;
        }
    }
    return best;
}

const problem nearest_problem = {
    "nearest",
    {{FLOATS, 8, 1, 0, 100, .whole = true}, {FLOATS, 32 * 8, 0, 0, 100, .whole = true}},
    {INTS, 1, 1},
    .expect = expect_nearest};

static void expect_matmul(const inputs *d, double *expected) {
    int64_t n = d->n;
#pragma omp parallel for
    for (int64_t i = 0; i < n; i++)
        for (int64_t k = 0; k < n; k++)
            for (int64_t j = 0; j < n; j++)
                expected[i * n + j] += f32(d, 0, i * n + k) * f32(d, 1, k * n + j);
}

const problem matmul_problem = {"matmul",
                                {{FLOATS, 1, 2, -1, 1}, {FLOATS, 1, 2, -1, 1}},
                                {FLOATS, 1, 2},
                                .tolerance = 2e-5,
                                .expect_all = expect_matmul};

static void expect_sum(const inputs *d, double *expected) {
    for (int64_t i = 0; i < d->n; i++)
        *expected += i32(d, 0, i);
}

const problem sum_problem = {"sum", {{INTS, 1, 1, 0, 16}}, {INTS, 1, 0}, .expect_all = expect_sum};

static void expect_histogram(const inputs *d, double *expected) {
    for (int64_t i = 0; i < d->n; i++)
        expected[u8(d, 0, i)]++;
}

const problem histogram_problem = {
    "histogram", {{BYTES, 1, 1}}, {INTS, 256, 0}, .expect_all = expect_histogram};

static void expect_dot(const inputs *d, double *expected) {
    for (int64_t i = 0; i < d->n; i++)
        *expected += f32(d, 0, i) * f32(d, 1, i);
}

const problem dot_problem = {
    "dot",
    {{FLOATS, 1, 1, -2, 3, .whole = true}, {FLOATS, 1, 1, -2, 3, .whole = true}},
    {FLOATS, 1, 0},
    .expect_all = expect_dot};

// The positive inputs must lead the output, in any order. Returns how many are amiss.
static double judge_positives(const inputs *d, const void *answer) {
    const int *out = answer;
    int counts[512] = {0};
    int64_t kept = 0;
    for (int64_t i = 0; i < d->n; i++)
        if (i32(d, 0, i) > 0) {
            counts[i32(d, 0, i)]++;
            kept++;
        }
    double amiss = 0;
    for (int64_t i = 0; i < kept; i++)
        amiss += out[i] <= 0 || out[i] >= 512 || counts[out[i]]-- <= 0;
    return amiss;
}

const problem positives_problem = {
    "positives", {{INTS, 1, 1, -512, 512}}, {INTS, 1, 1}, .judge = judge_positives};

// Element i is from 4i to 4i + 3, so the reference needs no search.
static void arrange_search(const inputs *d) {
    int *sorted = d->in[0], *keys = d->in[1], n = d->n;
    for (int i = 0; i < n; i++) {
        sorted[i] += 4 * i;
        keys[i] %= 4 * n;
    }
}

static double expect_search(const inputs *d, int64_t i) {
    int key = i32(d, 1, i), place = key / 4;
    return place + (i32(d, 0, place) < key);
}

const problem search_problem = {"search",
                                {{INTS, 1, 1, 0, 4}, {INTS, 1, 1, 0, 1 << 30}},
                                {INTS, 1, 1},
                                .arrange = arrange_search,
                                .expect = expect_search};

static int ascending(const void *a, const void *b) {
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

static void expect_sort(const inputs *d, double *expected) {
    for (int64_t i = 0; i < d->n; i++)
        expected[i] = i32(d, 0, i);
    qsort(expected, d->n, sizeof *expected, ascending);
}

const problem sort_problem = {
    "sort", {{INTS, 1, 1, 0, 1 << 30}}, {INTS, 1, 1}, .expect_all = expect_sort};

// Each pass leaves a sum for each block, until one block is enough.
void reduce_in_passes(wl_run *run, wl_shape shape, int n) {
    int64_t span = shape.block[0];
    void *in = wl_device(run, "a");
    size_t bytes = shape.grid[0] * sizeof(int);
    for (int pass = 0; pass == 0 || n > 1; pass++) {
        shape.grid[0] = wl_ceil_div(n, span);
        void *out = shape.grid[0] == 1 ? wl_device(run, "out")
                                       : wl_scratch(run, pass % 2 ? "odd" : "even", bytes);
        wl_launch(run, &shape, WL_ARG(in), WL_ARG(out), WL_ARG(n));
        in = out;
        n = (int)shape.grid[0];
    }
}

void sort_in_steps(wl_run *run, wl_shape shape, int n) {
    if (n & (n - 1))
        wl_fail(run, WL_INVALID, "n must be a power of two");
    void *values = wl_device(run, "out");
    wl_copy(run, values, wl_device(run, "a"), n * sizeof(int));
    for (int64_t k = 2; k <= n; k *= 2)
        for (int j = (int)(k / 2); j > 0; j /= 2)
            wl_launch(run, &shape, WL_ARG(values), WL_ARG(j), WL_ARG((int)k), WL_ARG(n));
}
