// A long solve is not run again only to time it.
#include "tests/support/lab.h"

#include <unistd.h>

static int solves;

static void size(wl_run *run) { wl_declare(run, (wl_array){"zero", WL_OUTPUT, WL_FLOAT, 1}); }
static void nothing(wl_run *run) { (void)run; }

static wl_verdict compare(wl_run *run) {
    float value = *(const float *)wl_answer(run, "zero");
    return (wl_verdict){value, value * value};
}

static void plan(wl_run *run, wl_plan *plan) {
    (void)run;
    (void)plan;
}

// The estimator's solves are not counted, and take no time.
static void solve(wl_run *run, const wl_plan *plan) {
    (void)plan;
    if (wl_checking(run)) {
        solves++;
        usleep(1000 * (useconds_t)wl_integer(run, "ms"));
    }
    wl_clear(run, wl_device(run, "zero"), sizeof(float));
}

static const wl_experiment slow = {
    WARPLAB_API,
    "slow",
    "a wait",
    "0",
    (const wl_parameter[]){{"ms", "the length of a solve", WL_INTEGER, "0"}, {0}},
    .variants = (const wl_variant[]){{"waits", "Waits.", .plan = plan, .solve = solve}, {0}},
    .size = size,
    .generate = nothing,
    .reference = nothing,
    .compare = compare,
};

static int checked_solves(lab *l, job_kind kind, int ms) {
    solves = 0;
    assert_row(lab_run(l, kind, "slow ms=%d", ms), "ok", "");
    return solves;
}

static void only_a_long_measured_solve_is_run_once(void **state) {
    lab *l = *state;
    assert_int_equal(checked_solves(l, JOB_MEASURE, 0), 2);
    assert_int_equal(checked_solves(l, JOB_MEASURE, 1001), 1);
    assert_true(record_number(&l->row, "time_us") > 1e6);
    assert_true(record_number(&l->row, "total_us") >= record_number(&l->row, "time_us"));
    assert_true(record_is(&l->row, "timer", "wall") && record_is(&l->row, "samples", "1"));
    assert_int_equal(checked_solves(l, JOB_CHECK, 1001), 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(only_a_long_measured_solve_is_run_once)};
    return lab_run_tests(tests, sizeof tests / sizeof *tests,
                         (const wl_experiment *[]){&slow, NULL});
}
