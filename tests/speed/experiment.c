// Times the kernels as a kernel file. It counts on the emulator, which runs a launch at once, and
// whose device memory the host can read.
#include "cases.h"
#include "warplab.h"

static void size(wl_run *run) {
    wl_declare(run, (wl_array){"a", WL_INPUT, WL_FLOAT, ELEMENTS});
    wl_declare(run, (wl_array){"b", WL_INPUT, WL_FLOAT, ELEMENTS});
    wl_declare(run, (wl_array){"c", WL_OUTPUT, WL_FLOAT, ELEMENTS});
}

static void generate(wl_run *run) {
    fill(wl_host(run, "a"), 1);
    fill(wl_host(run, "b"), 2);
}

// The script compares the checksums.
static void reference(wl_run *run) { (void)run; }
static wl_verdict compare(wl_run *run) { return (wl_verdict){.error = wl_failed(run)}; }
static void plan(wl_run *run, wl_plan *launch) { (void)run, (void)launch; }

// Clears the result. Only the solves that are checked run on the emulator, and the first is timed.
static bool begin_solve(wl_run *run, bool *done) {
    wl_clear(run, wl_device(run, "c"), ELEMENTS * sizeof(float));
    bool timed = !*done && wl_checking(run);
    *done |= timed;
    return timed;
}

static void time_kernel(wl_run *run, int n, wl_shape shape) {
    void *a = wl_device(run, "a"), *b = wl_device(run, "b"), *c = wl_device(run, "c");
    double us = 0;
    wl_clear(run, c, ELEMENTS * sizeof(float));
    TIME(us, wl_launch(run, &shape, WL_ARG(n), WL_ARG(a), WL_ARG(b), WL_ARG(c)))
    report(shape.kernel, us, c);
}

#define CASE(kernel, n, blocks_x, blocks_y, threads_x, threads_y)                                  \
    time_kernel(run, n, (wl_shape){#kernel, {blocks_x, blocks_y}, {threads_x, threads_y}});
#define SOLVE(name, cases)                                                                         \
    static void name(wl_run *run, const wl_plan *launch) {                                         \
        (void)launch;                                                                              \
        static bool done;                                                                          \
        if (begin_solve(run, &done)) {                                                             \
            cases                                                                                  \
        }                                                                                          \
    }
SOLVE(solve_loops, LOOP_CASES)
SOLVE(solve_barriers, BARRIER_CASES)

#undef CASE
#define CASE(kernel, ...) #kernel " "
const wl_experiment experiment = {
    .api = WARPLAB_API,
    .name = "speed",
    .title = "the emulator's speed",
    .formula = "c = f(a, b)",
    .parameters = (const wl_parameter[]){{0}},
    .variants = (const wl_variant[]){{"loops", "never wait", "loops.cu", LOOP_CASES, .plan = plan,
                                      .solve = solve_loops},
                                     {"barriers", "wait", "barriers.cu", BARRIER_CASES,
                                      .plan = plan, .solve = solve_barriers},
                                     {0}},
    .size = size,
    .generate = generate,
    .reference = reference,
    .compare = compare,
};
