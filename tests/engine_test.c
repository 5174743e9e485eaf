// The engine's guards, against an experiment that misbehaves on request, and real ones.
#include "lab/base/samples.h"
#include "lab/model/diagnosis.h"
#include "tests/support/lab.h"
#include <math.h>
#include <omp.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// Named gemv, so that it can borrow that folder's simplest kernel. With one row, y = A x.
enum { COLS = 40 };
enum {
    BEHAVES,
    SILENT,
    DROPS_A_BLOCK,
    RIGHT_ONCE,
    HOST_POINTER,
    SHORT_ARGUMENT,
    HUGE_GRID,
    BAD_CPU,
    SLOW_AT_FIRST,
};

static int solves; // from the first check on, which leaves out the estimate's

static void size(wl_run *run) {
    wl_declare(run, (wl_array){"A", WL_INPUT, WL_FLOAT, COLS});
    wl_declare(run, (wl_array){"x", WL_INPUT, WL_FLOAT, 1});
    wl_declare(run, (wl_array){"y", WL_OUTPUT, WL_FLOAT, COLS});
}

static void generate(wl_run *run) {
    wl_fill_uniform(run, "A", 1, 2);
    *(float *)wl_host(run, "x") = 2;
}

static void reference(wl_run *run) { wl_report(run, "references", ++*(int *)wl_state(run)); }

static wl_verdict compare(wl_run *run) {
    const float *a = wl_host(run, "A"), *y = wl_answer(run, "y");
    wl_verdict v = {y[0]};
    for (int i = 0; i < COLS; i++)
        v.error = wl_worst(v.error, fabsf(y[i] - 2 * a[i]));
    return v;
}

// How many of the cores that the caller may use are the only core of another thread.
static int bound_threads(void) {
    cpu_set_t taken;
    CPU_ZERO(&taken);
#pragma omp parallel
    {
        cpu_set_t own;
        sched_getaffinity(0, sizeof own, &own);
#pragma omp critical
        if (omp_get_thread_num() > 0 && CPU_COUNT(&own) == 1)
            CPU_OR(&taken, &taken, &own);
    }
    return CPU_COUNT(&taken);
}

enum { BAD_MOMENT_US = 40000, SLOW_SOLVE_US = 2000 };
static double bad_until_us; // 0 before the first solve
static int bound_in_cpu_solve;

static double cpu(wl_run *run) {
    if (wl_integer(run, "habit") == SLOW_AT_FIRST && bad_until_us == 0) {
        bound_in_cpu_solve = bound_threads();
        bad_until_us = wl_now_us() + BAD_MOMENT_US;
    }
    if (wl_now_us() < bad_until_us)
        usleep(SLOW_SOLVE_US);
    const float *a = wl_host(run, "A");
    for (int i = 0; i < COLS; i++)
        ((float *)wl_answer(run, "y"))[i] = wl_integer(run, "habit") == BAD_CPU ? 0 : 2 * a[i];
    return 1;
}

static void solve(wl_run *run, const wl_plan *plan) {
    (void)plan;
    int64_t habit = wl_integer(run, "habit"), one = 1, cols = COLS;
    wl_shape shape = {.grid = {habit == DROPS_A_BLOCK ? 4 : 5, habit == HUGE_GRID ? 70000 : 1},
                      .block = {8}};
    void *a = habit == HOST_POINTER ? wl_host(run, "A") : wl_device(run, "A");
    float alpha = habit == RIGHT_ONCE && solves > 0 ? 3 : 1;
    solves += solves > 0 || wl_checking(run);
    wl_argument rows = {&one, habit == SHORT_ARGUMENT ? 4 : 8};
    if (habit != SILENT)
        wl_launch(run, &shape, rows, WL_ARG(cols), WL_ARG(alpha), WL_ARG(a),
                  WL_ARG(wl_device(run, "x")), WL_ARG(0.0F), WL_ARG(wl_device(run, "y")));
}

static const wl_experiment unruly = {
    .api = WARPLAB_API,
    .name = "gemv",
    .parameters = (const wl_parameter[]){{"habit", "", WL_INTEGER, "0", .only = "only"}, {0}},
    .columns = (const wl_column[]){{"references"}, {0}},
    .variants = (const wl_variant[]){{"only", "", "thread-column.cu", "gemv", .solve = solve}, {0}},
    .state_size = sizeof(int),
    .size = size,
    .generate = generate,
    .reference = reference,
    .compare = compare,
    .cpu = cpu,
};

static void old_output_never_hides_missing_work(void **state) {
    const char *const modes[] = {"device", "pinned", "zero-copy"};
    for (size_t i = 0; i < 2 * COUNT_OF(modes); i++) {
        assert_row(lab_run(*state, JOB_MEASURE, "gemv memory=%s", modes[i / 2]), "ok", "");
        const record *row = lab_run(*state, JOB_MEASURE, "gemv memory=%s habit=%d", modes[i / 2],
                                    i % 2 ? SILENT : DROPS_A_BLOCK);
        assert_row(row, "wrong", "NaN");
        assert_false(record_has(row, "speedup"));
    }
}

static void the_emulator_solves_only_to_check(void **state) {
    solves = 0;
    const record *row = lab_run(*state, JOB_MEASURE, "gemv");
    assert_row(row, "ok", "");
    assert_true(record_number(row, "time_us") > 0);
    double parts_us = record_number(row, "copy_in_us") + record_number(row, "time_us") +
                      record_number(row, "copy_out_us");
    assert_true(parts_us <= 1.0001 * record_number(row, "total_us"));
    if (text_equal(record_get(row, "backend"), "emulated")) {
        assert_int_equal(solves, 2);
        assert_string_equal(record_get(row, "samples"), "1");
    }
}

static void a_solve_must_be_right_again(void **state) {
    for (job_kind kind = JOB_MEASURE; kind <= JOB_CHECK; kind++) {
        solves = 0;
        assert_row(lab_run(*state, kind, "gemv habit=%d", RIGHT_ONCE), "wrong",
                   "a later one: y is wrong in 40 of 40");
    }
}

static void refused_launches_have_reasons(void **state) {
    assert_row(lab_run(*state, JOB_MEASURE, "gemv habit=%d", HOST_POINTER), "invalid", "wl_device");
    assert_row(lab_run(*state, JOB_MEASURE, "gemv habit=%d", SHORT_ARGUMENT), "invalid", "bytes");
    assert_row(lab_run(*state, JOB_MEASURE, "gemv habit=%d", HUGE_GRID), "invalid", "65535");
    assert_row(lab_run(*state, JOB_MEASURE, "gemv"), "ok", "");
}

static void a_wrong_cpu_version_gets_no_time(void **state) {
    const record *row = lab_run(*state, JOB_MEASURE, "gemv seed=9 habit=%d", BAD_CPU);
    assert_row(row, "ok", "CPU version");
    assert_false(record_has(row, "cpu_us"));
}

// Twenty slow solves that agree with each other are still only a bad moment.
static void the_cpu_is_timed_on_separate_cores_and_past_a_bad_moment(void **state) {
    bad_until_us = 0;
    const record *row = lab_run(*state, JOB_MEASURE, "gemv seed=7 habit=%d", SLOW_AT_FIRST);
    assert_row(row, "ok", "");
    assert_true(record_number(row, "cpu_us") < SLOW_SOLVE_US);
    if (omp_get_proc_bind() == omp_proc_bind_false &&
        omp_get_max_threads() <= omp_get_num_procs()) {
        assert_int_equal(bound_in_cpu_solve, omp_get_max_threads() - 1);
        assert_int_equal(bound_threads(), 0);
    }
}

static void runs_of_one_problem_share_a_reference(void **state) {
    lab_run(*state, JOB_CHECK, "gemv seed=5");
    const record *row =
        lab_run(*state, JOB_MEASURE, "gemv seed=5 memory=pinned cache=cold cpu_threads=1");
    assert_row(row, "ok", "");
    assert_string_equal(record_get(row, "references"), "1");
}

static void a_timeline_has_its_spans_in_order(void **state) {
    const lab *l = *state;
    record row = {0};
    engine_run(l->engine, &(job){.request = "gemv", .timeline = true}, NULL, &row);
    text_list words = {0};
    text_list_split(&words, record_get(&row, "timeline"), " :");
    const char *const names[] = {"copy-in", "copy-in", "kernel", "copy-out"};
    assert_int_equal(words.count, 4 * COUNT_OF(names));
    double last_us = 0;
    for (size_t i = 0; i < words.count; i++) {
        if (i % 4 == 1)
            assert_string_equal(words.items[i], names[i / 4]);
        if (i % 4 >= 2) {
            assert_true(strtod(words.items[i], NULL) >= last_us);
            last_us = strtod(words.items[i], NULL);
        }
    }
    assert_true(last_us > 0);
    text_list_free(&words);
    record_free(&row);
}

static void samples_give_a_median_that_ignores_an_outlier(void **state) {
    (void)state;
    samples s = {0};
    const double times[] = {102, 9000, 98, 100, 99};
    for (size_t i = 0; i < COUNT_OF(times); i++)
        samples_add(&s, times[i]);
    assert_float_equal(samples_median(&s), 100, 0);
    assert_float_equal(samples_noise_pct(&s), 1.5, 1e-6);
    assert_false(samples_enough(&s, 1000));
    assert_true(samples_enough(&s, 1e6));
}

static void assert_diagnosis(double time_us, double gb_per_s, double gflop_per_s, run_figures f,
                             const char *start) {
    record row = {0};
    const char *names[] = {"time_us",       "gb_per_s",         "gflop_per_s",
                           "peak_gb_per_s", "peak_gflop_per_s", "idle_sms"};
    double values[] = {time_us, gb_per_s, gflop_per_s, 1000, 1000, fmax(0, 100 - f.blocks)};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        record_setf(&row, names[i], "%g", values[i]);
    f.sms = 100;
    f.launch_us = f.launches = 1;
    diagnose_run(&row, &f);
    const char *sentence = record_get(&row, "diagnosis");
    if (!text_starts(sentence, start))
        fail_msg("'%s' does not start with '%s'", sentence, start);
    record_free(&row);
}

static void a_diagnosis_names_the_likeliest_limit(void **state) {
    (void)state;
    const run_figures full = {.blocks = 800, .warps_per_sm = 64};
    assert_diagnosis(2, 10, 10, full, "Launch overhead");
    assert_diagnosis(500, 900, 10, full, "Memory");
    assert_diagnosis(500, 10, 900, full, "Arithmetic");
    assert_diagnosis(500, 10, 10, (run_figures){.blocks = 8, .warps_per_sm = 8},
                     "Too few blocks: 8 leave 92 of 100");
    assert_diagnosis(500, 900, 10, (run_figures){.blocks = 800, .over_link = true},
                     "The host link");
    assert_diagnosis(500, 10, 10, (run_figures){.blocks = 800, .cpu_share = 0.97}, "The CPU");
    assert_diagnosis(500, 50, 10, (run_figures){.blocks = 800, .streams_data = true}, "Moving");
    assert_diagnosis(500, 10, 10, (run_figures){.blocks = 16, .in_step = true}, "Latency");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(old_output_never_hides_missing_work),
        cmocka_unit_test(the_emulator_solves_only_to_check),
        cmocka_unit_test(a_solve_must_be_right_again),
        cmocka_unit_test(refused_launches_have_reasons),
        cmocka_unit_test(a_wrong_cpu_version_gets_no_time),
        cmocka_unit_test(the_cpu_is_timed_on_separate_cores_and_past_a_bad_moment),
        cmocka_unit_test(runs_of_one_problem_share_a_reference),
        cmocka_unit_test(a_timeline_has_its_spans_in_order),
        cmocka_unit_test(samples_give_a_median_that_ignores_an_outlier),
        cmocka_unit_test(a_diagnosis_names_the_likeliest_limit),
    };
    return lab_run_tests(tests, COUNT_OF(tests), (const wl_experiment *const[]){&unruly, NULL});
}
