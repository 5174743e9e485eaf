// Written against API 1, and never to be edited: if it stops working, so have users' experiments.
// Its initialisers go by position, so that a field that moves is noticed. The result is the sum of
// scale * i for i below n, negated if `sign` is minus.
#include "warplab.h"

#include <math.h>

typedef struct {
    int n;
    double factor, expected;
} problem;

static void size(wl_run *run) {
    problem *p = wl_state(run);
    if (wl_integer(run, "n") == WL_AUTO)
        wl_resolve(run, "n", 1000);
    p->n = (int)wl_integer(run, "n");
    p->factor = wl_real(run, "scale") * (wl_integer(run, "sign") ? -1 : 1);
    if (wl_text(run, "note")[0] == '!')
        wl_fail(run, WL_INVALID, "the note is %s", wl_text(run, "note"));
    wl_declare(run, (wl_array){"x", WL_INPUT, WL_FLOAT, p->n, 1, false, false});
    wl_declare(run, (wl_array){"sum", WL_OUTPUT, WL_DOUBLE, 1, 0, false, false});
    wl_work(run, 4.0 * p->n, p->n, WL_DOUBLE);
}

static void generate(wl_run *run) {
    float *x = wl_host(run, "x");
    wl_fill_uniform(run, "x", 0, 1);
    for (int i = 0; i < ((problem *)wl_state(run))->n; i++)
        x[i] = (float)i;
}

static void reference(wl_run *run) {
    problem *p = wl_state(run);
    if (wl_progress(run, 0.5) && !wl_failed(run))
        p->expected = p->factor * p->n * (p->n - 1) / 2;
}

static wl_verdict compare(wl_run *run) {
    const problem *p = wl_state(run);
    double sum = *(double *)wl_answer(run, "sum"), off = fabs(sum - p->expected);
    wl_report(run, "mean", sum / p->n);
    return (wl_verdict){sum, wl_worst(0, wl_relative(off, fabs(p->expected))), off, 1e-12};
}

static void summarise(wl_run *run, double time_us) { wl_report(run, "twice_us", 2 * time_us); }

static void plan(wl_run *run, wl_plan *plan) {
    const problem *p = wl_state(run);
    plan->threads = wl_or(plan->threads, wl_device_limits(run)->threads_per_block / 8);
    plan->tile = wl_or(plan->tile, 2);
    plan->blocks = wl_ceil_div(p->n, plan->threads * plan->tile);
    wl_define(run, "FACTOR", "%.17g", p->factor);
}

static void launch(wl_run *run, const wl_plan *plan, void *sum) {
    wl_clear(run, sum, sizeof(double));
    wl_shape shape = {"total", {plan->blocks, 0, 0}, {plan->threads, 0, 0}, 0, 0, 0, false, false};
    wl_launch(run, &shape, WL_ARG(((problem *)wl_state(run))->n), WL_ARG(wl_device(run, "x")),
              WL_ARG(sum));
}

static void solve_queued(wl_run *run, const wl_plan *plan) {
    void *sum = wl_scratch(run, "running", sizeof(double));
    launch(run, plan, sum);
    wl_copy(run, wl_device(run, "sum"), sum, sizeof(double));
}

static void solve_hosted(wl_run *run, const wl_plan *plan) {
    const wl_buffer *sum = wl_pinned_buffer(run, "running", sizeof(double));
    if (!sum)
        return;
    launch(run, plan, sum->device);
    wl_download(run, sum, 0, sizeof(double), 0);
    wl_wait(run, 0);
    double start_us = wl_now_us();
    *(double *)wl_answer(run, "sum") = *(double *)sum->host;
    wl_span(run, "finish", start_us);
}

const wl_experiment experiment = {
    1,
    "frozen",
    "a scaled sum",
    "s = scale sum x",
    (const wl_parameter[]){
        {"n", "terms", WL_INTEGER, "auto", 1, 1e6, 0, NULL, NULL, NULL},
        {"scale", "a factor", WL_REAL, "0.5", 0, 0, 0.25, NULL, NULL, NULL},
        {"sign", "of the sum", WL_CHOICE, "plus", 0, 0, 0, "plus,minus", NULL, NULL},
        {"note", "any text", WL_TEXT, "", 0, 0, 0, NULL, NULL, NULL},
        {0},
    },
    (const wl_column[]){{"mean", "of the terms"}, {"twice_us", "two solves"}, {0}},
    (const wl_variant[]){
        {"hosted", "the host takes the sum", "total.cu", "total",
         WL_THREADS | WL_TILE | WL_HOSTED | WL_BASELINE, "", "to cover n", "terms a thread", plan,
         solve_hosted},
        {"queued", "the device keeps it", "total.cu", "total", WL_THREADS | WL_TILE, "",
         "to cover n", "terms a thread", plan, solve_queued},
        {0},
    },
    (const char *const[]){"n=1", "n=77 sign=minus", NULL},
    sizeof(problem),
    size,
    generate,
    reference,
    compare,
    NULL,
    summarise,
};
