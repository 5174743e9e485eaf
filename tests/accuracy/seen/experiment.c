// The kernels that may be studied while the estimator is improved.
#include "problems.h"

const char half[] = "seen";

const kernel kernels[] = {
    // Chosen for memory traffic
    {"copy-strided", "copy-strided.cu", "copy_strided", &sample_problem, THREAD_EACH, "aon"},
    {"stencil-2d", "stencil-2d.cu", "heat_step", &heat_problem, STRIPS, "aon"},
    {"saxpy", "saxpy.cu", "saxpy", &saxpy_problem, THREAD_EACH, "nfabo"},
    {"copy-grid-stride", "copy-grid-stride.cu", "copy", &copy_problem, GRID_STRIDE, "aoN"},
    {"transpose-naive", "transpose-naive.cu", "transpose", &transpose_problem, TILES, "aon"},
    // Chosen for arithmetic
    {"monte-carlo", "monte-carlo.cu", "throw_darts", &darts_problem, THREAD_EACH, "on"},
    {"black-scholes", "black-scholes.cu", "price_calls", &options_problem, GRID_STRIDE, "abcon"},
    {"k-means", "k-means.cu", "assign", &nearest_problem, THREAD_EACH, "abon"},
    {"matmul-registers", "matmul-registers.cu", "matmul", &matmul_problem, TILES, "abon",
     .covers = {4, 4}},
    // Chosen for shared memory
    {"reduce-modulo", "reduce-modulo.cu", "reduce", &sum_problem, THREAD_EACH, .rule = POWER_OF_TWO,
     .shared_a_thread = 4, .solve = reduce_in_passes},
    {"matmul-tiled", "matmul-tiled.cu", "matmul", &matmul_problem, TILES, "abon"},
    {"transpose-tiled", "transpose-tiled.cu", "transpose", &transpose_problem, TILES, "aon"},
    {"matmul-coarsened", "matmul-coarsened.cu", "matmul", &matmul_problem, TILES, "abon",
     .covers = {4, 1}},
    {"reduce-strided", "reduce-strided.cu", "reduce", &sum_problem, THREAD_EACH,
     .rule = POWER_OF_TWO, .shared_a_thread = 4, .solve = reduce_in_passes},
    // Chosen for atomics
    {"histogram-private", "histogram-private.cu", "histogram", &histogram_problem, GRID_STRIDE,
     "aon", .clear = true},
    {"dot-atomic", "dot-atomic.cu", "dot", &dot_problem, GRID_STRIDE, "abon", .clear = true},
    {"compaction", "compaction.cu", "keep_positive", &positives_problem, THREAD_EACH, "aokn"},
    // Chosen for latency
    {"binary-search", "binary-search.cu", "search", &search_problem, THREAD_EACH, "abon"},
    {"bitonic-sort", "bitonic-sort.cu", "bitonic_step", &sort_problem, THREAD_EACH,
     .solve = sort_in_steps},
    {"matmul-uncoalesced", "matmul-uncoalesced.cu", "matmul", &matmul_problem, TILES, "abon"},
    {0},
};
