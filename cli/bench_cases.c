// What `warplab bench` measures.
#include "cli/bench.h"

#include "lab/base/text.h"
#include <math.h>
#include <string.h>

static const bench_case standard[] = {
    {"gemv", "rows=11948 cols=100 beta=0", "texture", PEER_CUBLAS, 1.8, 2.4},
    {"gemv", "rows=1048576 cols=8 beta=0", "texture", PEER_CUBLAS, 1.8, 2.4},
    {"gemv", "rows=4194304 cols=100 beta=0", "texture", PEER_CUBLAS, 0.99, 1.04},
    {"zdot", "n=65536 count=1", "two-stage", PEER_CUBLAS, 1.7, 2.3},
    {"zdot", "n=1048576 count=1", "two-stage", PEER_CUBLAS, 1.4, 1.8},
    {"zdot", "n=67108864 count=1", "two-stage", PEER_CUBLAS, 0.99, 1.02},
    {"zdot", "n=65536 count=32", "two-stage", PEER_CUBLAS, 4, 5},
    {"jacobi", "n=512 iterations=10000", "tiled", PEER_CUBLAS, 4, 8, "iterations"},
    {"jacobi", "n=2048 iterations=1000", "tiled", PEER_CUBLAS, 2.8, 4.5, "iterations"},
    {"jacobi", "n=16384 iterations=20", "tiled", PEER_CUBLAS, 1.02, 1.08, "iterations"},
    {"sparse", "matrix=grid n=99856 iterations=1000", "thread-row", PEER_CUSPARSE, 1.5, 4,
     "iterations"},
    {"sparse", "matrix=grid n=4194304 iterations=20", "thread-row", PEER_CUSPARSE, 1.2, 1.6,
     "iterations"},
    {"sparse", "matrix=skewed n=1048576 iterations=20", "thread-row", PEER_CUSPARSE, 1, 1.3,
     "iterations"},
    {"romberg", "panels=128 levels=13", "per-panel", PEER_CUB, 0.95, 1.3},
    {"romberg", "panels=1024 levels=19", "per-panel", PEER_CUB, 0.95, 1.1},
    {"frames", "n=65536 memory=zero-copy", "serial", PEER_NONE, 45, 18, "frames"},
};

const char *bench_vendor(const bench_case *c) {
    return c->peer == PEER_CUBLAS ? "cublas" : c->peer == PEER_CUSPARSE ? "cusparse" : NULL;
}

bench_case *bench_standard_cases(size_t *count) {
    *count = COUNT_OF(standard);
    return memcpy(allocate(1, sizeof standard), standard, sizeof standard);
}

static double random_share(uint64_t seed, uint64_t index) {
    return (double)(wl_random(seed, index) >> 11) * 0x1p-53;
}

// Each makes a problem of about `bytes`, with a `shape` from 0 to 1.

static void size_gemv(bench_case *c, double bytes, double shape) {
    // Most are tall, as the experiment is; the last quarter or so are wide.
    double floats = bytes / sizeof(float), cols = floor(pow(floats, 0.9 * shape * shape));
    snprintf(c->settings, sizeof c->settings, "rows=%.0f cols=%.0f", floor(floats / cols), cols);
}

static void size_zdot(bench_case *c, double bytes, double shape) {
    double terms = bytes / (4 * sizeof(double));
    double count = shape < 0.5 ? 1 : floor(pow(fmin(terms, 256), 2 * shape - 1));
    snprintf(c->settings, sizeof c->settings, "n=%.0f count=%.0f", floor(terms / count), count);
}

static void size_jacobi(bench_case *c, double bytes, double shape) {
    double most = bytes > 0x1p26 ? 20 : 200; // or the reference takes long
    snprintf(c->settings, sizeof c->settings, "n=%.0f iterations=%.0f",
             floor(sqrt(bytes / sizeof(float))), ceil(pow(most, shape)));
}

bench_case *bench_random_cases(size_t count, uint64_t seed) {
    static const struct {
        const char *name;
        void (*size)(bench_case *c, double bytes, double shape);
    } experiments[] = {{"gemv", size_gemv}, {"zdot", size_zdot}, {"jacobi", size_jacobi}};
    const double least = 7, most = 30; // powers of two, of bytes
    bench_case *cases = allocate(count, sizeof *cases);
    for (size_t i = 0; i < count; i++) {
        // Each case has its own stretch of the range, and the last is at its very end.
        double place = i + 1 == count ? 1 : ((double)i + random_share(seed, 2 * i)) / (double)count;
        size_t turn = i % COUNT_OF(experiments);
        cases[i] = (bench_case){experiments[turn].name, .peer = PEER_CUBLAS, .floor = 0.95};
        experiments[turn].size(&cases[i], exp2(least + (most - least) * place),
                               random_share(seed, 2 * i + 1));
    }
    return cases;
}
