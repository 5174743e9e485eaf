// The kernels that judge the estimator. Do not study them while you improve it.
#include "problems.h"

#include <math.h>
#include <stdlib.h>

static double expect_triad(const inputs *d, int64_t i) { return 2 * f32(d, 0, i) + f32(d, 1, i); }

static const problem triad_problem = {"triad",
                                      {{FLOATS, 4, 1, 0, 1}, {FLOATS, 4, 1, 0, 1}},
                                      {FLOATS, 4, 1},
                                      .tolerance = 0x1p-23,
                                      .expect = expect_triad};

static int64_t inside(int64_t at, int64_t n) { return at < 0 ? 0 : at < n ? at : n - 1; }

static double expect_edges(const inputs *d, int64_t i) {
    int64_t n = d->n, x = i % n, y = i / n;
    int across = 0, down = 0;
    for (int r = -1; r <= 1; r++)
        for (int c = -1; c <= 1; c++) {
            int value = u8(d, 0, inside(y + r, n) * n + inside(x + c, n));
            across += c * (2 - abs(r)) * value;
            down += r * (2 - abs(c)) * value;
        }
    return fmin(abs(across) + abs(down), 255);
}

static const problem edges_problem = {
    "edges", {{BYTES, 1, 2}}, {BYTES, 1, 2}, .expect = expect_edges};

static double expect_lookup(const inputs *d, int64_t i) {
    return f32(d, 0, (int64_t)384 * i32(d, 1, i / 384) + i % 384);
}

static const problem lookup_problem = {"lookup",
                                       {{FLOATS, 384 * 8000, 0, -1, 1}, {INTS, 1, 1, 0, 8000}},
                                       {FLOATS, 384, 1},
                                       .expect = expect_lookup};

static double expect_variance(const inputs *d, int64_t i) {
    double sum = 0, squares = 0;
    for (int row = 0; row < 64; row++) {
        double value = f64(d, 0, row * d->n + i);
        sum += value;
        squares += value * value;
    }
    return (squares - sum * sum / 64) / 63;
}

static const problem variance_problem = {"variance",
                                         {{DOUBLES, 64, 1, -1, 1}},
                                         {DOUBLES, 1, 1},
                                         .tolerance = 1e-13,
                                         .expect = expect_variance};

// Turns a unit vector by one step for each sample. Even elements are real, and odd ones imaginary.
static double expect_spectrum(const inputs *d, int64_t i) {
    int64_t k = i / 2;
    double step = -2 * acos(-1) * k / d->n, c = cos(step), s = sin(step), x = 1, y = 0, sum = 0;
    for (int64_t t = 0; t < d->n; t++) {
        sum += f32(d, 0, t) * (i % 2 ? y : x);
        double next = x * c - y * s;
        y = x * s + y * c;
        x = next;
    }
    return sum;
}

static const problem spectrum_problem = {"spectrum",
                                         {{FLOATS, 1, 1, -1, 1}},
                                         {FLOATS, 2, 1},
                                         .tolerance = 1e-4,
                                         .expect = expect_spectrum};

static double expect_divisor(const inputs *d, int64_t i) {
    int pair[] = {i32(d, 0, i), i32(d, 1, i)}, k = 0;
    for (; pair[!k]; k = !k)
        pair[k] %= pair[!k];
    return pair[k];
}

static const problem divisor_problem = {"divisor",
                                        {{INTS, 1, 1, 1, 1 << 30}, {INTS, 1, 1, 1, 1 << 30}},
                                        {INTS, 1, 1},
                                        .expect = expect_divisor};

static double expect_potential(const inputs *d, int64_t i) {
    int64_t row = i / d->n;
    double x = (double)(i % d->n) / d->n, y = (double)row / d->n, sum = 0;
    for (int a = 0; a < 400; a += 4) {
        double dx = x - f32(d, 0, a), dy = y - f32(d, 0, a + 1), dz = 0.1 + f32(d, 0, a + 2);
        sum += f32(d, 0, a + 3) / sqrt(dx * dx + dy * dy + dz * dz);
    }
    return sum;
}

static const problem potential_problem = {"potential",
                                          {{FLOATS, 400, 0, 0, 1}},
                                          {FLOATS, 1, 2},
                                          .tolerance = 1e-5,
                                          .expect = expect_potential};

static double expect_area(const inputs *d, int64_t i) {
    return sqrt(acos(-1)) / 2 * erf(f64(d, 0, i));
}

// The tolerance is for the error of the rule itself.
static const problem area_problem = {
    "area", {{DOUBLES, 1, 1, 0, 2}}, {DOUBLES, 1, 1}, .tolerance = 1e-10, .expect = expect_area};

static double expect_blur(const inputs *d, int64_t i) {
    static const double weight[] = {1, 6, 15, 20, 15, 6, 1};
    int64_t n = d->n, top = i / n - 3, left = i % n - 3;
    double sum = 0;
    for (int64_t y = inside(top, n); y <= inside(top + 6, n); y++)
        for (int64_t x = inside(left, n); x <= inside(left + 6, n); x++)
            sum += weight[y - top] * weight[x - left] * f32(d, 0, y * n + x);
    return sum / 4096;
}

static const problem blur_problem = {
    "blur", {{FLOATS, 1, 2, 0, 1}}, {FLOATS, 1, 2}, .tolerance = 4e-6, .expect = expect_blur};

static void expect_lists(const inputs *d, double *expected) {
#pragma omp parallel for
    for (int64_t first = 0; first < 128 * d->n; first += 128)
        for (int64_t i = first; i < first + 128; i++) {
            int64_t at = i;
            for (; at > first && expected[at - 1] > i32(d, 0, i); at--)
                expected[at] = expected[at - 1];
            expected[at] = i32(d, 0, i);
        }
}

static const problem lists_problem = {
    "lists", {{INTS, 128, 1, 0, 1 << 30}}, {INTS, 128, 1}, .expect_all = expect_lists};

static void expect_running(const inputs *d, double *expected) {
    for (int64_t i = 0; i < 1200 * d->n; i++)
        expected[i] = (i % 1200 ? expected[i - 1] : 0) + i32(d, 0, i);
}

static const problem running_problem = {
    "running", {{INTS, 1200, 1, 0, 256}}, {INTS, 1200, 1}, .expect_all = expect_running};

static void expect_clusters(const inputs *d, double *expected) {
    for (int64_t i = 0; i < 3 * d->n; i++)
        expected[(int64_t)3 * i32(d, 1, i / 3) + i % 3] += f32(d, 0, i);
}

static const problem clusters_problem = {"clusters",
                                         {{FLOATS, 3, 1, 0, 8, .whole = true}, {INTS, 1, 1, 0, 20}},
                                         {FLOATS, 60, 0},
                                         .expect_all = expect_clusters};

// Probing must find every key, and no slot may hold anything else. Returns how many are amiss.
static double judge_table(const inputs *d, const void *answer) {
    const int *table = answer;
    uint32_t capacity = 2 * d->n;
    bool *found = calloc(capacity, sizeof *found);
    if (!found)
        return NAN;
    double amiss = 0;
    for (int64_t i = 0; i < d->n && amiss == 0; i++) {
        int key = i32(d, 0, i);
        uint32_t slot = key * 2654435761U % capacity;
        for (uint32_t tries = 0; tries < capacity && table[slot] && table[slot] != key; tries++)
            slot = (slot + 1) % capacity;
        found[slot] = true;
        amiss += table[slot] != key;
    }
    for (uint32_t slot = 0; slot < capacity; slot++)
        amiss += table[slot] && !found[slot];
    free(found);
    return amiss;
}

static const problem table_problem = {
    "table", {{INTS, 1, 1, 1, 1 << 30}}, {INTS, 2, 1}, .judge = judge_table};

static void expect_paths(const inputs *d, double *expected) {
    int64_t n = d->n;
    for (int64_t i = 0; i < n * n; i++)
        expected[i] = i32(d, 0, i);
    for (int64_t k = 0; k < n; k++)
        for (int64_t i = 0; i < n; i++)
            for (int64_t j = 0; j < n; j++)
                if (expected[i * n + k] + expected[k * n + j] < expected[i * n + j])
                    expected[i * n + j] = expected[i * n + k] + expected[k * n + j];
}

static const problem paths_problem = {
    "paths", {{INTS, 1, 2, 1, 1000}}, {INTS, 1, 2}, .expect_all = expect_paths};

static double expect_leaf(const inputs *d, int64_t i) {
    int node = 1;
    while (node < 1 << 14)
        node = 2 * node + (f32(d, 0, 16 * i + i32(d, 1, node)) >= f32(d, 2, node));
    return node - (1 << 14);
}

static const problem leaf_problem = {
    "leaf",
    {{FLOATS, 16, 1, 0, 1}, {INTS, 1 << 14, 0, 0, 16}, {FLOATS, 1 << 14, 0, 0.25, 0.75}},
    {INTS, 1, 1},
    .expect = expect_leaf};

static void expect_systems(const inputs *d, double *expected) {
    int64_t n = d->n;
#pragma omp parallel for
    for (int64_t s = 0; s < n; s++) {
        double pivot[48], right[48], x = 0;
        for (int k = 0; k < 48; k++) {
            pivot[k] = f32(d, 0, k * n + s) - (k ? 1 / pivot[k - 1] : 0);
            right[k] = f32(d, 1, k * n + s) + (k ? right[k - 1] / pivot[k - 1] : 0);
        }
        for (int k = 47; k >= 0; k--)
            expected[k * n + s] = x = (right[k] + x) / pivot[k];
    }
}

static const problem systems_problem = {"systems",
                                        {{FLOATS, 48, 1, 3, 5}, {FLOATS, 48, 1, -1, 1}},
                                        {FLOATS, 48, 1},
                                        .tolerance = 2e-6,
                                        .expect_all = expect_systems};

static void relax_in_turn(wl_run *run, wl_shape shape, int n) {
    void *distance = wl_device(run, "out");
    wl_copy(run, distance, wl_device(run, "a"), sizeof(int) * n * n);
    for (int k = 0; k < n; k++)
        wl_launch(run, &shape, WL_ARG(distance), WL_ARG(k), WL_ARG(n));
}

const char half[] = "unseen";

const kernel kernels[] = {
    // Chosen for memory traffic
    {"triad-float4", "triad-float4.cu", "triad", &triad_problem, GRID_STRIDE, "abofN"},
    {"sobel", "sobel.cu", "sobel", &edges_problem, STRIPS, "aon"},
    {"embedding", "embedding.cu", "embed", &lookup_problem, BLOCK_EACH, "abo"},
    {"column-variance", "column-variance.cu", "variance", &variance_problem, THREAD_EACH, "aoN"},
    // Chosen for arithmetic
    {"dft", "dft.cu", "dft", &spectrum_problem, THREAD_EACH, "aon"},
    {"euclid", "euclid.cu", "divisors", &divisor_problem, THREAD_EACH, "abon"},
    {"coulomb", "coulomb.cu", "potential", &potential_problem, TILES, "aon", .covers = {4, 1}},
    {"quadrature", "quadrature.cu", "integrate", &area_problem, GRID_STRIDE, "aon"},
    // Chosen for shared memory
    {"gaussian-tiled", "gaussian-tiled.cu", "blur", &blur_problem, TILES, "aon"},
    {"odd-even-sort", "odd-even-sort.cu", "sort_lists", &lists_problem, BLOCK_EACH, "ao"},
    {"row-scan", "row-scan.cu", "scan_rows", &running_problem, BLOCK_EACH, "ao",
     .rule = WHOLE_WARPS, .shared_a_block = 32 * 4},
    // Chosen for atomics
    {"cluster-sums", "cluster-sums.cu", "accumulate", &clusters_problem, THREAD_EACH, "abon",
     .shared_a_block = 60 * 4, .clear = true},
    {"hash-insert", "hash-insert.cu", "insert", &table_problem, THREAD_EACH, "aon", .clear = true},
    // Chosen for latency
    {"floyd-warshall", "floyd-warshall.cu", "relax", &paths_problem, TILES, .solve = relax_in_turn},
    {"decision-tree", "decision-tree.cu", "classify", &leaf_problem, GRID_STRIDE, "abcon"},
    {"thomas", "thomas.cu", "tridiagonal", &systems_problem, THREAD_EACH, "abon"},
    {0},
};
