// frames: its parameters, its variants, the reference and the CPU version. loop.c has the solves.
#include "kernels/common.h"
#include "kernels/frames/loop.h"

static void size(wl_run *run) {
    frame_problem *p = wl_state(run);
    if (wl_integer(run, "frames") == WL_AUTO)
        wl_resolve(run, "frames", wl_device_limits(run)->emulated ? 8 : 180);
    p->n = wl_integer(run, "n");
    p->frames = wl_integer(run, "frames");
    p->rounds = (int)wl_integer(run, "rounds");
    p->seed = (uint64_t)wl_integer(run, "seed");
    p->tolerance = 0x1p-53 * (32 + 8 * p->rounds);
    // These hold the last frame. The loops have buffers of their own.
    wl_declare(run, (wl_array){"input", WL_HOST_ONLY, WL_INT32, p->n, .dump = true});
    wl_declare(run, (wl_array){"output", WL_OUTPUT, WL_DOUBLE, p->n});
    wl_work(run, (double)(p->frames * p->n) * (sizeof(int32_t) + sizeof(double)), 0, WL_DOUBLE);
}

static void generate(wl_run *run) {
    const frame_problem *p = wl_state(run);
    frame_fill(wl_host(run, "input"), wl_random(p->seed, p->frames - 1), 0, (int)p->n);
}

static void reference(wl_run *run) {
    frame_problem *p = wl_state(run);
#pragma omp parallel for
    for (int input = 1; input <= LARGEST_INPUT; input++)
        p->answers[input] = (double)frame_function_precisely(input, p->rounds);
}

// The loop has judged each frame as it arrived; the last one is also here, for `result`.
static wl_verdict compare(wl_run *run) {
    frame_problem *p = wl_state(run);
    const double *output = wl_answer(run, "output");
    frame_judge(p, p->frames - 1, output);
    long double sum = 0;
    for (int64_t i = 0; i < p->n; i++)
        sum += output[i];
    return (wl_verdict){(double)(sum / p->n), p->error, p->error_max_abs, p->tolerance};
}

// Scalar, since libm has no SIMD tgamma. It takes the frames in order, each in batches, so that it
// can stop on time at any size.
static double cpu(wl_run *run) {
    frame_problem *p = wl_state(run);
    double *output = wl_answer(run, "output"), deadline = wl_now_us() + 2e5;
    int64_t batch = wl_ceil_div(1 << 18, p->rounds);
    p->error = p->error_max_abs = 0;
    for (int64_t frame = 0; frame < p->frames; frame++) {
        uint64_t key = wl_random(p->seed, frame);
        for (int64_t first = 0; first < p->n; first += batch) {
            if (frame + first > 0 && wl_now_us() > deadline)
                return (double)(frame * p->n + first) / (double)(p->frames * p->n);
            int64_t end = smaller(first + batch, p->n);
#pragma omp parallel for
            for (int64_t i = first; i < end; i++)
                output[i] = frame_function(frame_input(key, i), p->rounds);
        }
    }
    return 1;
}

static void summarise(wl_run *run, double time_us) {
    const frame_problem *p = wl_state(run);
    wl_report(run, "frame_us", time_us / (double)p->frames);
    wl_report(run, "refill_us", wl_span_mean_us(run, "refill"));
    wl_report(run, "kernel_us", wl_span_mean_us(run, "kernel"));
}

static void plan_plain(wl_run *run, wl_plan *plan) {
    const frame_problem *p = wl_state(run);
    plan->threads = wl_or(plan->threads, 512);
    plan->blocks = wl_or(plan->blocks, wl_ceil_div(p->n, plan->threads * wl_or(plan->tile, 1)));
}

static void plan_tuned(wl_run *run, wl_plan *plan) {
    plan->tile = wl_or(plan->tile, 1);
    if (plan->tile > 64)
        wl_fail(run, WL_INVALID, "a thread keeps its tile in registers; the most is 64");
    plan_plain(run, plan);
}

#define THREADS_HELP "threads per block"
#define BLOCKS_HELP "blocks that stride over a frame"

static const wl_variant variants[] = {
    {
        .name = "serial",
        .idea = "Fill, launch and wait in turn: the CPU and the GPU never work together.",
        .source = "serial.cu",
        .kernels = "map_frame",
        .flags = WL_THREADS | WL_BLOCKS | WL_HOSTED | WL_TAKES_TURNS | WL_BASELINE,
        .threads = THREADS_HELP,
        .blocks = BLOCKS_HELP,
        .plan = plan_plain,
        .solve = loop_serial,
    },
    {
        .name = "overlap",
        .idea = "Two buffers: the CPU fills the next frame while the GPU reads this one.",
        .source = "overlap.cu",
        .kernels = "map_frame",
        .flags = WL_THREADS | WL_BLOCKS | WL_HOSTED,
        .threads = THREADS_HELP,
        .blocks = BLOCKS_HELP,
        .plan = plan_plain,
        .solve = loop_overlap,
    },
    {
        .name = "simd-refill",
        .idea = "The slower side sets the pace, so the CPU makes several values an instruction.",
        .source = "simd-refill.cu",
        .kernels = "map_frame",
        .flags = WL_THREADS | WL_BLOCKS | WL_HOSTED,
        .threads = THREADS_HELP,
        .blocks = BLOCKS_HELP,
        .plan = plan_plain,
        .solve = loop_simd_refill,
    },
    {
        .name = "tuned",
        .idea = "Frames in flight keep the link busy both ways, and threads refill them.",
        .source = "tuned.cu",
        .kernels = "map_frame",
        .flags = WL_THREADS | WL_BLOCKS | WL_TILE | WL_HOSTED,
        .threads = THREADS_HELP,
        .blocks = BLOCKS_HELP,
        .tile = "elements that a thread loads before it computes",
        .plan = plan_tuned,
        .solve = loop_tuned,
    },
    {0},
};

static const wl_parameter parameters[] = {
    {"n", "integers in a frame", WL_INTEGER, "65536", 1, 1 << 30},
    {"frames", "frames in the loop; auto is 180, or 8 emulated", WL_INTEGER, "auto", 1, 1e6},
    {"rounds", "times that the function is applied", WL_INTEGER, "3", 1, 10000},
    {"buffers", "pairs of buffers that take turns", WL_INTEGER, "4", 2, WL_STREAMS, 1,
     .only = "tuned"},
    {"memory", .initial = "zero-copy"},
    {0},
};

static const wl_column columns[] = {
    {"frame_us", "the loop's time over its frames"},
    {"refill_us", "the CPU's time to fill a frame"},
    {"kernel_us", "a frame's kernel"},
    {0},
};

static const char *const checks[] = {
    "n=1 frames=1", "n=31 frames=2 rounds=1", "n=1025 frames=11", "n=4099 frames=3 rounds=2", NULL,
};

const wl_experiment frames_experiment = {
    .api = WARPLAB_API,
    .name = "frames",
    .title = "zero-copy against unified memory",
    .formula = "CPU fills, GPU maps",
    .parameters = parameters,
    .columns = columns,
    .variants = variants,
    .checks = checks,
    .state_size = sizeof(frame_problem),
    .size = size,
    .generate = generate,
    .reference = reference,
    .compare = compare,
    .cpu = cpu,
    .summarise = summarise,
};
