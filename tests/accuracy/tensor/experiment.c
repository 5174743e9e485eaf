// Kernels on tensor cores and on 16-bit floats. The estimator was not fitted to them.
#include "harness.h"

#include <math.h>

const char half[] = "tensor";

static double operand_at(const inputs *d, int k, element type, int64_t i) {
    return type == BYTES ? (int8_t)u8(d, k, i) : value_at(d->in[k], type, i);
}

// The largest error in a sample of C = A B, over the size of a typical element.
static double judge_product(const inputs *d, const void *answer, element in, element out,
                            bool b_by_columns) {
    int64_t n = d->n;
    double worst = 0, squares = 0;
    for (int64_t sample = 0; sample < 256; sample++) {
        int64_t at = (int64_t)(wl_random(1, sample) % (n * n)), row = at / n, column = at % n;
        double sum = 0;
        for (int64_t k = 0; k < n; k++)
            sum += operand_at(d, 0, in, row * n + k) *
                   operand_at(d, 1, in, b_by_columns ? column * n + k : k * n + column);
        worst = wl_worst(worst, fabs(value_at(answer, out, at) - sum));
        squares += sum * sum / 256;
    }
    return wl_relative(worst, sqrt(squares));
}

#define PRODUCT(name, in, out, b_by_columns, limit)                                                \
    static double judge_##name(const inputs *d, const void *answer) {                              \
        return judge_product(d, answer, in, out, b_by_columns);                                    \
    }                                                                                              \
    static const problem name##_problem = {#name,                                                  \
                                           {{in, 1, 2, -1, 1}, {in, 1, 2, -1, 1}},                 \
                                           {out, 1, 2},                                            \
                                           .judge = judge_##name,                                  \
                                           .tolerance = (limit)}
PRODUCT(half, HALVES, FLOATS, false, 1e-4);
PRODUCT(bfloat16, BFLOATS, FLOATS, true, 1e-4);
PRODUCT(tf32, FLOATS, FLOATS, false, 3e-3);
PRODUCT(int8, BYTES, INTS, true, 0);
PRODUCT(double, DOUBLES, DOUBLES, false, 1e-13);

static double h16(const inputs *d, int k, int64_t i) { return value_at(d->in[k], HALVES, i); }

static double expect_axpy(const inputs *d, int64_t i) { return 2 * h16(d, 0, i) + h16(d, 1, i); }

static const problem axpy_problem = {"axpy",
                                     {{HALVES, 1, 1, 0, 1}, {HALVES, 1, 1, 0, 1}},
                                     {HALVES, 1, 1},
                                     .tolerance = 0x1p-10,
                                     .expect = expect_axpy};

static double expect_decay(const inputs *d, int64_t i) {
    return h16(d, 0, i) * 2; // the limit of x / 2 + a
}

static const problem decay_problem = {
    "decay", {{HALVES, 2, 1, 0, 1}}, {HALVES, 2, 1}, .tolerance = 0x1p-9, .expect = expect_decay};

enum { WIDTH = 512 };

static void expect_norm(const inputs *d, double *expected) {
    for (int64_t row = 0; row < d->n * WIDTH; row += WIDTH) {
        double squares = 0;
        for (int64_t i = row; i < row + WIDTH; i++) {
            expected[i] = value_at(d->in[0], BFLOATS, i);
            squares += expected[i] * expected[i];
        }
        for (int64_t i = row; i < row + WIDTH; i++)
            expected[i] /= sqrt(squares / WIDTH);
    }
}

static const problem norm_problem = {"norm",
                                     {{BFLOATS, WIDTH, 1, -1, 1}},
                                     {BFLOATS, WIDTH, 1},
                                     .tolerance = 0x1p-7,
                                     .expect_all = expect_norm};

// A piece of `side` by `side` elements of C for each block or, with `by_warp`, for each warp.
static void launch_product(wl_run *run, wl_shape shape, int n, int side, bool by_warp) {
    if (n % side)
        wl_fail(run, WL_INVALID, "n must be a multiple of %d", side);
    void *a = wl_device(run, "a"), *b = wl_device(run, "b"), *c = wl_device(run, "out");
    shape.grid[0] =
        wl_ceil_div((int64_t)(n / side) * (n / side), by_warp ? shape.block[0] / 32 : 1);
    wl_launch_list(
        run, &shape,
        (wl_argument[]){{&a, sizeof a}, {&b, sizeof b}, {&c, sizeof c}, {&n, sizeof n}, {0}});
}

static void warps_of_8(wl_run *run, wl_shape s, int n) { launch_product(run, s, n, 8, true); }
static void warps_of_16(wl_run *run, wl_shape s, int n) { launch_product(run, s, n, 16, true); }
static void warps_of_32(wl_run *run, wl_shape s, int n) { launch_product(run, s, n, 32, true); }

static void blocks_of_64(wl_run *run, wl_shape s, int n) {
    s.block[0] = 512;
    launch_product(run, s, n, 64, false);
}

static void blocks_of_128(wl_run *run, wl_shape s, int n) {
    s.block[0] = 256;
    launch_product(run, s, n, 128, false);
}

#define WITH(function) .rule = WHOLE_WARPS, .solve = function

const kernel kernels[] = {
    {"wmma-naive", "wmma-naive.cu", "matmul", &half_problem, WITH(warps_of_16)},
    {"wmma-shared", "wmma-shared.cu", "matmul", &half_problem, WITH(blocks_of_64)},
    {"wmma-padded", "wmma-padded.cu", "matmul", &half_problem, WITH(blocks_of_128)},
    {"wmma-bfloat16", "wmma-bfloat16.cu", "matmul", &bfloat16_problem, WITH(warps_of_32)},
    {"wmma-tf32", "wmma-tf32.cu", "matmul", &tf32_problem, WITH(blocks_of_64)},
    {"wmma-int8", "wmma-int8.cu", "matmul", &int8_problem, WITH(warps_of_16)},
    {"wmma-double", "wmma-double.cu", "matmul", &double_problem, WITH(warps_of_8)},
    {"half-tiled", "half-tiled.cu", "matmul", &half_problem, TILES, "abon"},
    {"half-axpy", "half-axpy.cu", "axpy", &axpy_problem, THREAD_EACH, "nfabo"},
    {"half2-decay", "half2-decay.cu", "decay", &decay_problem, THREAD_EACH, "aon"},
    {"bfloat16-norm", "bfloat16-norm.cu", "rms_norm", &norm_problem, WARP_EACH, "aon", WHOLE_WARPS},
    {0},
};
