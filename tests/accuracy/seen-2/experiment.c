// A second set of kernels that may be studied while the estimator is improved.
#include "problems.h"

#include <math.h>
#include <stdlib.h>

// Rounding may move a pixel by one level, which the tolerance allows.
static double expect_grey(const inputs *d, int64_t i) {
    return floor(0.21 * u8(d, 0, 3 * i) + 0.72 * u8(d, 0, 3 * i + 1) + 0.07 * u8(d, 0, 3 * i + 2));
}

static const problem grey_problem = {
    "grey", {{BYTES, 3, 2}}, {BYTES, 1, 2}, .tolerance = 0.006, .expect = expect_grey};

static double expect_energy(const inputs *d, int64_t i) {
    double squares = 0;
    for (int k = 3; k < 6; k++)
        squares += f32(d, 0, 7 * i + k) * f32(d, 0, 7 * i + k);
    return 0.5 * f32(d, 0, 7 * i + 6) * squares;
}

static const problem energy_problem = {
    "energy", {{FLOATS, 7, 1, 0, 1}}, {FLOATS, 1, 1}, .tolerance = 1e-6, .expect = expect_energy};

static void expect_normalise(const inputs *d, double *expected) {
#pragma omp parallel for
    for (int64_t row = 0; row < 768 * d->n; row += 768) {
        double mean = 0, variance = 0;
        for (int j = 0; j < 768; j++)
            mean += f32(d, 0, row + j) / 768;
        for (int j = 0; j < 768; j++)
            variance += pow(f32(d, 0, row + j) - mean, 2) / 768;
        for (int j = 0; j < 768; j++)
            expected[row + j] =
                (f32(d, 0, row + j) - mean) / sqrt(variance + 1e-5) * f32(d, 1, j) + f32(d, 2, j);
    }
}

static const problem normalise_problem = {
    "normalise",
    {{FLOATS, 768, 1, -1, 2}, {FLOATS, 768, 0, 0.5, 1}, {FLOATS, 768, 0, -1, 1}},
    {FLOATS, 768, 1},
    .tolerance = 1e-5,
    .expect_all = expect_normalise};

static double expect_pool(const inputs *d, int64_t i) {
    int64_t width = 2 * d->n, at = i / d->n * 2 * width + i % d->n * 2;
    return fmax(fmax(f32(d, 0, at), f32(d, 0, at + 1)),
                fmax(f32(d, 0, at + width), f32(d, 0, at + width + 1)));
}

static const problem pool_problem = {
    "pool", {{FLOATS, 4, 2, -1, 1}}, {FLOATS, 1, 2}, .expect = expect_pool};

static double expect_diffusion(const inputs *d, int64_t i) {
    int64_t n = d->n;
    double sum = 0;
    for (int64_t step = 1, axis = 0; axis < 3; step *= n, axis++) {
        int64_t place = i / step % n;
        if (place == 0 || place == n - 1)
            return f32(d, 0, i);
        sum += f32(d, 0, i - step) + f32(d, 0, i + step);
    }
    return 0.4 * f32(d, 0, i) + 0.1 * sum;
}

static const problem diffusion_problem = {"diffusion",
                                          {{FLOATS, 1, 3, 0, 1}},
                                          {FLOATS, 1, 3},
                                          .tolerance = 1e-6,
                                          .expect = expect_diffusion};

static double expect_smooth(const inputs *d, int64_t i) {
    static const double weight[] = {1, 4, 6, 4, 1};
    int64_t n = d->n;
    double sum = 0;
    for (int r = 0; r < 5; r++)
        for (int c = 0; c < 5; c++) {
            int64_t y = i / n + r - 2, x = i % n + c - 2;
            if (y >= 0 && y < n && x >= 0 && x < n)
                sum += weight[r] * weight[c] * f32(d, 0, y * n + x);
        }
    return sum / 256;
}

static const problem smooth_problem = {
    "smooth", {{FLOATS, 1, 2, 0, 1}}, {FLOATS, 1, 2}, .tolerance = 2e-6, .expect = expect_smooth};

// Points near the edge of the set are chaotic, so only the average can agree.
static double expect_mandelbrot(const inputs *d, int64_t i) {
    int64_t row = i / d->n;
    double re = -2 + 3.0 * (i % d->n) / d->n, im = -1.5 + 3.0 * row / d->n, x = 0, y = 0;
    int turns = 0;
    for (; turns < 256 && x * x + y * y <= 4; turns++) {
        double next = x * x - y * y + re;
        y = 2 * x * y + im;
        x = next;
    }
    return turns;
}

static const problem mandelbrot_problem = {"mandelbrot", .out = {INTS, 1, 2}, .tolerance = 0.01,
                                           .on_average = true, .expect = expect_mandelbrot};

static void expect_gravity(const inputs *d, double *expected) {
#pragma omp parallel for
    for (int64_t i = 0; i < d->n; i++)
        for (int64_t j = 0; j < d->n; j++) {
            double r[3], square = 0.01;
            for (int k = 0; k < 3; k++) {
                r[k] = f32(d, 0, 4 * j + k) - f32(d, 0, 4 * i + k);
                square += r[k] * r[k];
            }
            double pull = f32(d, 0, 4 * j + 3) / (square * sqrt(square));
            for (int k = 0; k < 3; k++)
                expected[3 * i + k] += pull * r[k];
        }
}

static const problem gravity_problem = {"gravity",
                                        {{FLOATS, 4, 1, 0, 1}},
                                        {FLOATS, 3, 1},
                                        .tolerance = 1e-4,
                                        .expect_all = expect_gravity};

static double expect_filter(const inputs *d, int64_t i) {
    double sum = 0;
    for (int k = -7; k <= 7; k++)
        if (i + k >= 0 && i + k < d->n)
            sum += (8 - abs(k)) * f32(d, 0, i + k);
    return sum;
}

static const problem filter_problem = {
    "filter", {{FLOATS, 1, 1, 0, 1}}, {FLOATS, 1, 1}, .tolerance = 2e-6, .expect = expect_filter};

static void expect_scan(const inputs *d, double *expected) {
    for (int64_t i = 1; i < d->n; i++)
        expected[i] = expected[i - 1] + i32(d, 0, i - 1);
}

static const problem scan_problem = {
    "scan", {{INTS, 1, 1, 0, 16}}, {INTS, 1, 1}, .expect_all = expect_scan};

static void expect_softmax(const inputs *d, double *expected) {
#pragma omp parallel for
    for (int64_t row = 0; row < 1000 * d->n; row += 1000) {
        double sum = 0;
        for (int j = 0; j < 1000; j++)
            sum += expected[row + j] = exp(f32(d, 0, row + j));
        for (int j = 0; j < 1000; j++)
            expected[row + j] /= sum;
    }
}

static const problem softmax_problem = {"softmax",
                                        {{FLOATS, 1000, 1, -4, 4}},
                                        {FLOATS, 1000, 1},
                                        .tolerance = 1e-5,
                                        .expect_all = expect_softmax};

static void arrange_deposit(const inputs *d) {
    int *cell = d->in[1], cells = d->n / 16 + 1;
    for (int64_t i = 0; i < d->n; i++)
        cell[i] %= cells;
}

static void expect_deposit(const inputs *d, double *expected) {
    for (int64_t i = 0; i < d->n; i++)
        expected[i32(d, 1, i)] += f32(d, 0, i);
}

static const problem deposit_problem = {
    "deposit",
    {{FLOATS, 1, 1, 0, 8, .whole = true}, {INTS, 1, 1, 0, 1 << 30}},
    {FLOATS, 0.0625, 1, .plus = 1},
    .arrange = arrange_deposit,
    .expect_all = expect_deposit};

// Rows have 4 to 28 entries, in a band of 4096 columns.
static void arrange_sparse(const inputs *d) {
    int *start = d->in[0], *column = d->in[1], n = d->n;
    start[0] = 0;
    for (int i = 1; i <= n; i++)
        start[i] = 16 * i - start[i];
    for (int k = 0; k < 16 * n; k++)
        column[k] = (k / 16 + column[k]) % n;
}

static double expect_sparse(const inputs *d, int64_t i) {
    double sum = 0;
    for (int k = i32(d, 0, i); k < i32(d, 0, i + 1); k++)
        sum += f32(d, 2, k) * f32(d, 3, i32(d, 1, k));
    return sum;
}

static const problem sparse_problem = {"sparse",
                                       {{INTS, 1, 1, 0, 13, .plus = 1},
                                        {INTS, 16, 1, 0, 4096},
                                        {FLOATS, 16, 1, 0, 1},
                                        {FLOATS, 1, 1, 0, 1}},
                                       {FLOATS, 1, 1},
                                       .arrange = arrange_sparse,
                                       .tolerance = 2e-6,
                                       .expect = expect_sparse};

static double expect_matvec(const inputs *d, int64_t i) {
    long double sum = 0;
    for (int64_t j = 0; j < d->n; j++)
        sum += (long double)f64(d, 0, i * d->n + j) * f64(d, 1, j);
    return (double)sum;
}

static const problem matvec_problem = {"matvec",
                                       {{DOUBLES, 1, 2, 0, 1}, {DOUBLES, 1, 1, 0, 1}},
                                       {DOUBLES, 1, 1},
                                       .tolerance = 1e-13,
                                       .expect = expect_matvec};

static void arrange_gather(const inputs *d) {
    int *index = d->in[1];
    for (int64_t i = 0; i < d->n; i++)
        index[i] %= (int)d->n;
}

static double expect_gather(const inputs *d, int64_t i) { return f32(d, 0, i32(d, 1, i)); }

static const problem gather_problem = {"gather",
                                       {{FLOATS, 1, 1, 0, 1}, {INTS, 1, 1, 0, 1 << 30}},
                                       {FLOATS, 1, 1},
                                       .arrange = arrange_gather,
                                       .expect = expect_gather};

// Scans each block, then the blocks' totals in the same way, and adds those back. A block's
// span is what its shared memory holds.
static void scan_level(wl_run *run, wl_shape shape, void *in, void *out, int n, int level) {
    shape.grid[0] = wl_ceil_div(n, (int64_t)(shape.shared_bytes / sizeof(int)));
    char name[] = {'t', (char)('A' + level), 0};
    int blocks = (int)shape.grid[0];
    void *totals = wl_scratch(run, name, blocks * sizeof(int));
    wl_launch(run, &shape, WL_ARG(in), WL_ARG(out), WL_ARG(totals), WL_ARG(n));
    if (blocks == 1)
        return;
    scan_level(run, shape, totals, totals, blocks, level + 1);
    shape.kernel = "add_offsets";
    shape.shared_bytes = 0;
    wl_launch(run, &shape, WL_ARG(out), WL_ARG(totals), WL_ARG(n));
}

static void scan_in_levels(wl_run *run, wl_shape shape, int n) {
    scan_level(run, shape, wl_device(run, "a"), wl_device(run, "out"), n, 0);
}

const char half[] = "seen-2";

const kernel kernels[] = {
    // Chosen for memory traffic
    {"grey", "grey.cu", "to_grey", &grey_problem, TILES, "aon"},
    {"particles", "particles.cu", "kinetic_energy", &energy_problem, THREAD_EACH, "aon"},
    {"layer-norm", "layer-norm.cu", "layer_norm", &normalise_problem, WARP_EACH, "abcon",
     .rule = WHOLE_WARPS},
    {"max-pool", "max-pool.cu", "max_pool", &pool_problem, TILES, "aon"},
    {"stencil-3d", "stencil-3d.cu", "stencil", &diffusion_problem, SLABS, "aon"},
    // Chosen for arithmetic
    {"convolution-2d", "convolution-2d.cu", "convolve", &smooth_problem, TILES, "aon"},
    {"mandelbrot", "mandelbrot.cu", "mandelbrot", &mandelbrot_problem, TILES, "on"},
    {"matmul-naive", "matmul-naive.cu", "matmul", &matmul_problem, TILES, "abon"},
    {"n-body", "n-body.cu", "forces", &gravity_problem, THREAD_EACH, "aon", .shared_a_thread = 16},
    // Chosen for shared memory
    {"convolution-1d", "convolution-1d.cu", "convolve", &filter_problem, THREAD_EACH, "aon",
     .shared_a_thread = 4, .shared_a_block = 14 * 4},
    {"reduce-sequential", "reduce-sequential.cu", "reduce", &sum_problem, THREAD_EACH,
     .rule = POWER_OF_TWO, .shared_a_thread = 4, .solve = reduce_in_passes},
    {"scan-blelloch", "scan-blelloch.cu", "scan add_offsets", &scan_problem, THREAD_EACH,
     .rule = POWER_OF_TWO, .covers = {2}, .shared_a_thread = 8, .solve = scan_in_levels},
    {"scan-hillis-steele", "scan-hillis-steele.cu", "scan add_offsets", &scan_problem, THREAD_EACH,
     .rule = POWER_OF_TWO, .shared_a_thread = 4, .solve = scan_in_levels},
    {"softmax", "softmax.cu", "softmax", &softmax_problem, BLOCK_EACH, "ao", .rule = POWER_OF_TWO,
     .shared_a_thread = 4},
    // Chosen for atomics
    {"reduce-shuffle", "reduce-shuffle.cu", "reduce", &sum_problem, GRID_STRIDE, "aoN",
     .rule = WHOLE_WARPS, .clear = true},
    {"histogram-global", "histogram-global.cu", "histogram", &histogram_problem, THREAD_EACH, "aon",
     .clear = true},
    {"scatter-add", "scatter-add.cu", "scatter_add", &deposit_problem, THREAD_EACH, "abon",
     .clear = true},
    // Chosen for latency
    {"spmv-csr", "spmv-csr.cu", "spmv", &sparse_problem, THREAD_EACH, "abcdon"},
    {"matvec", "matvec.cu", "matvec", &matvec_problem, THREAD_EACH, "abon"},
    {"gather", "gather.cu", "gather", &gather_problem, GRID_STRIDE, "abon"},
    {0},
};
