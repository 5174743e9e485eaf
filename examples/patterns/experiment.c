// A gallery of memory access patterns, to look at with explain:
//
//     warplab explain patterns variant=stride_2 --load examples/patterns
//
// The kernels compute nothing of use. Each leaves a positive number in y[0], and that is all that a
// run checks.
#include "warplab.h"

enum { THREADS = 256, FLOATS_A_THREAD = 32 };

static const wl_parameter parameters[] = {
    {"groups", "groups of 256 threads", WL_INTEGER, "4", .min = 1, .max = 1 << 17},
    {0},
};

static void size(wl_run *run) {
    int64_t floats = wl_integer(run, "groups") * THREADS * FLOATS_A_THREAD;
    wl_declare(run, (wl_array){"x", WL_INPUT, WL_FLOAT, floats});
    wl_declare(run, (wl_array){"y", WL_OUTPUT, WL_FLOAT, floats});
}

static void generate(wl_run *run) { wl_fill_uniform(run, "x", 1, 2); }

static void reference(wl_run *run) { (void)run; }

static wl_verdict compare(wl_run *run) {
    const float *y = wl_answer(run, "y");
    if (!(y[0] > 0))
        wl_fail(run, WL_WRONG, "y[0] is %g and should be positive", y[0]);
    return (wl_verdict){.result = y[0], .error = y[0] > 0 ? 0 : 1};
}

static void plan(wl_run *run, wl_plan *plan) {
    plan->threads = THREADS;
    plan->blocks = wl_integer(run, "groups");
}

static void solve(wl_run *run, const wl_plan *plan) {
    wl_shape shape = {.grid = {plan->blocks}, .block = {plan->threads}};
    wl_launch(run, &shape, WL_ARG(wl_device(run, "x")), WL_ARG(wl_device(run, "y")));
}

#define PATTERN(name, source, idea)                                                                \
    {                                                                                              \
        name, idea, source, name, 0, "always 256", "one for each group", .plan = plan,             \
                                                                         .solve = solve            \
    }

static const wl_variant variants[] = {
    PATTERN("coalesced", "global.cu", "neighbours read neighbours"),
    PATTERN("stride_2", "global.cu", "every other float is read"),
    PATTERN("stride_32", "global.cu", "each lane reads from its own sector"),
    PATTERN("misaligned", "global.cu", "the warp starts one float past a boundary"),
    PATTERN("reversed", "global.cu", "the lanes read in reverse order"),
    PATTERN("broadcast", "global.cu", "all lanes read one float"),
    PATTERN("vector", "global.cu", "each lane reads a float4"),
    PATTERN("fields", "global.cu", "each lane reads the two fields of a float2"),
    PATTERN("structures", "global.cu", "each lane reads a structure of three floats"),
    PATTERN("uneven_loop", "global.cu", "the lanes leave a loop one by one"),
    PATTERN("divergent", "global.cu", "other lanes take a branch in each round of a loop"),
    PATTERN("two_paths", "global.cu", "the lanes part at a branch, and meet again"),
    PATTERN("scattered", "global.cu", "each lane writes to its own sector"),
    PATTERN("banks_1", "shared.cu", "each lane has a bank of its own"),
    PATTERN("banks_2", "shared.cu", "two lanes use each of the even banks"),
    PATTERN("multicast", "shared.cu", "the lanes share four words of one bank"),
    PATTERN("doubles_1", "shared.cu", "neighbouring 8-byte values"),
    PATTERN("doubles_2", "shared.cu", "every other 8-byte value"),
    PATTERN("quads_2", "shared.cu", "every other 16-byte value"),
    PATTERN("pairs", "shared.cu", "each lane reads two neighbouring words"),
    PATTERN("interleaved", "shared.cu", "a reduction whose stride doubles"),
    PATTERN("padded", "shared.cu", "a column of a tile with 33 words a row"),
    PATTERN("column", "shared.cu", "a column of a tile with 32 words a row"),
    {0},
};

static const char *const checks[] = {"groups=1", "groups=3", NULL};

const wl_experiment experiment = {
    .api = WARPLAB_API,
    .name = "patterns",
    .title = "memory access patterns",
    .formula = "y[t] = x[somewhere]",
    .parameters = parameters,
    .variants = variants,
    .checks = checks,
    .size = size,
    .generate = generate,
    .reference = reference,
    .compare = compare,
};
