// The measured part of a run: the check, the samples and the CPU's time.
// docs/measuring.md gives the method and its reasons.
#include "lab/base/samples.h"
#include "lab/engine/run.h"
#include <fcntl.h>
#include <math.h>
#include <unistd.h>

enum {
    MOST_IN_GRAPH = 20,
    GRAPH_US = 5000, // a hot graph holds solves up to about this long
    WARM_UP_US = 3000,
};

static bool by_wall_clock(const wl_run *run) { return run_hosted(run) || run->limits.emulated; }

static bool cold(wl_run *run) { return text_equal(wl_text(run, "cache"), "cold"); }

static void report_verdict(wl_run *run, wl_verdict v) {
    const char *names[] = {"result", "error", "error_max_abs", "tolerance"};
    double values[] = {v.result, v.error, v.error_max_abs, v.tolerance};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        record_setf(run->row, names[i], i == 0 ? "%.17g" : "%.6g",
                    isnan(values[i]) ? NAN : values[i]);
}

static bool passes(wl_verdict v) { return isfinite(v.error) && v.error <= v.tolerance; }

// Returns the solve's wall time.
static double check(wl_run *run, wl_verdict *verdict) {
    bool inputs = !run->placement->inputs_intact;
    run_stage(run, "copying");
    placement_stage(run, inputs);
    placement_upload(run, inputs);
    solve_wait(run);
    run->placement->inputs_intact = false;
    run_begin_solve(run, "checking");
    run->checking = true;
    double start = wl_now_us();
    solve_once(run);
    solve_wait(run);
    double us = wl_now_us() - start;
    run->checking = false;
    run_stage(run, "comparing");
    placement_download(run);
    solve_wait(run);
    placement_collect(run);
    if (wl_failed(run))
        return NAN;
    *verdict = run->experiment->compare(run);
    report_verdict(run, *verdict);
    record_set(run->row, "status", status_name(passes(*verdict) ? WL_OK : WL_WRONG));
    return us;
}

static void report_time(wl_run *run, const samples *s) {
    run_set(run, "time_us", samples_median(s));
    run_set(run, "time_min_us", s->us[0]);
    run_set(run, "noise_pct", round(100 * samples_noise_pct(s)) / 100);
    run_set(run, "samples", s->count);
    record_set(run->row, "timer", by_wall_clock(run) ? "wall" : "events");
}

// Times one sample: a graph of `batch` solves, or one solve by the wall clock.
typedef struct {
    graph *graph;
    int batch;
} timer;

static void timer_close(wl_run *run, timer *t) {
    if (t->graph)
        run->device->ops->drop_graph(run->device, t->graph);
    t->graph = NULL;
}

static void capture(wl_run *run, timer *t, int batch) {
    device *d = run->device;
    timer_close(run, t);
    t->batch = batch;
    if (wl_failed(run) || !d->ops->begin_capture(d, &run->failure))
        return;
    for (int i = 0; i < batch; i++)
        solve_once(run);
    t->graph = d->ops->end_capture(d, &run->failure);
}

static double timer_sample(wl_run *run, const timer *t) {
    device *d = run->device;
    double us = NAN;
    run_begin_solve(run, "timing");
    if (wl_failed(run))
        return us;
    if (t->graph) {
        d->ops->time_graph(d, t->graph, cold(run), &us, &run->failure);
        return us / t->batch;
    }
    if (cold(run))
        d->ops->evict(d, &run->failure);
    solve_wait(run);
    double start = wl_now_us();
    solve_once(run);
    solve_wait(run);
    return wl_now_us() - start;
}

static samples sample(wl_run *run, double checked_us, bool announce) {
    timer t = {0};
    samples s = {0};
    if (!by_wall_clock(run))
        capture(run, &t, 1);
    // cuBLAS loads its kernels during the check, so there a long check need not be a long solve.
    bool trusted = checked_us > LONG_SOLVE_US && !(run->variant->flags & WL_CUBLAS);
    double start = wl_now_us(), first_us = timer_sample(run, &t);
    if (first_us > LONG_SOLVE_US || (by_wall_clock(run) && (trusted || first_us > WARM_UP_US))) {
        samples_add(&s, first_us);
    } else {
        int batch = (int)fmin(MOST_IN_GRAPH, GRAPH_US / first_us);
        if (t.graph && batch > 1 && !cold(run) && run->launches < 1000)
            capture(run, &t, batch);
        while (!wl_failed(run) && wl_now_us() - start < WARM_UP_US)
            timer_sample(run, &t);
        start = wl_now_us();
        samples_add(&s, timer_sample(run, &t));
    }
    if (announce && !wl_failed(run)) {
        report_time(run, &s);
        run_tell(run, EVENT_PROVISIONAL, run->row);
    }
    while (!wl_failed(run) && !samples_enough(&s, wl_now_us() - start))
        samples_add(&s, timer_sample(run, &t));
    timer_close(run, &t);
    return s;
}

// Leaves run->way at the fastest one that is right; on the emulator, at the first.
static void choose_way(wl_run *run) {
    int best = 0;
    double best_us = INFINITY;
    for (run->way = 0; run->way < run->plan.ways && !wl_failed(run); run->way++) {
        wl_verdict verdict = {0};
        double checked_us = check(run, &verdict);
        run->placement->inputs_intact = passes(verdict) && !wl_failed(run);
        if (run->limits.emulated && passes(verdict))
            return;
        samples s = passes(verdict) ? sample(run, checked_us, false) : (samples){0};
        if (passes(verdict) && samples_median(&s) < best_us) {
            best_us = samples_median(&s);
            best = run->way;
        }
    }
    run->way = best;
}

static void time_cpu(wl_run *run) {
    problem *p = run->problem;
    int threads = (int)wl_integer(run, "cpu_threads");
    if (!run->experiment->cpu || p->cpu_us_threads == threads)
        return;
    run_stage(run, "CPU time");
    samples s = {0};
    double share = 1, start = wl_now_us();
    for (int round = 0; !wl_failed(run) && share == 1 && !samples_enough(&s, wl_now_us() - start);
         round++) {
        problem_reset_answers(p);
        double before = wl_now_us();
        share = run->experiment->cpu(run);
        double us = (wl_now_us() - before) / share;
        if (round > 0 || us > LONG_SOLVE_US || share < 1) // the first warms up
            samples_add(&s, us);
        run_keep_going(run);
    }
    if (wl_failed(run))
        return;
    // `compare` reports the experiment's own columns, which must stay the device's.
    record kept = record_copy(run->row);
    p->cpu_us = share < 1 || passes(run->experiment->compare(run)) ? samples_median(&s) : NAN;
    p->cpu_us_threads = threads;
    record_free(run->row);
    *run->row = kept;
}

static void report_cpu(wl_run *run, double time_us) {
    time_cpu(run);
    if (!run->experiment->cpu || wl_failed(run))
        return;
    if (isnan(run->problem->cpu_us))
        run_warn(run, "the CPU version's answer is outside the tolerance, so it has no time");
    run_set(run, "cpu_us", run->problem->cpu_us);
    if (!run->limits.emulated)
        run_set(run, "speedup", run->problem->cpu_us / time_us);
}

// A kernel that leaves its scratch memory dirty, or has a race, can be right just once.
static void check_again(wl_run *run, wl_verdict *verdict) {
    if (wl_failed(run))
        return;
    record kept = record_copy(run->row);
    wl_verdict again = run->experiment->compare(run);
    if (passes(again)) {
        record_free(run->row);
        *run->row = kept;
        return;
    }
    record_free(&kept);
    report_verdict(run, *verdict = again);
    wl_fail(run, WL_WRONG, "the first solve was right, but a later one has an error of %.3g",
            again.error);
}

// The emulator's time says nothing about a GPU, so no solve is run only to time it.
static double time_on_emulator(wl_run *run, wl_verdict *verdict, double checked_us) {
    round_trip trip = {.rest_us = checked_us};
    if (passes(*verdict)) {
        run->checking = true;
        trip = end_to_end_once(run, "checking", true, run->job->timeline || run_hosted(run));
        run->checking = false;
        check_again(run, verdict);
    }
    if (!wl_failed(run))
        report_time(run, &(samples){{trip.rest_us}, 1});
    if (!wl_failed(run) && passes(*verdict) && run->job->kind == JOB_MEASURE) {
        end_to_end_report(run, trip);
        run_tell(run, EVENT_PROVISIONAL, run->row);
    }
    return trip.rest_us;
}

static double time_on_card(wl_run *run, wl_verdict *verdict, double checked_us) {
    if (checked_us > LONG_SOLVE_US && !by_wall_clock(run) &&
        (!(run->variant->flags & WL_CUBLAS) || run->launches > 1000)) {
        run_set(run, "time_us", checked_us);
        record_set(run->row, "timer", "wall");
        run_tell(run, EVENT_PROVISIONAL, run->row);
    }
    samples s = sample(run, checked_us, true);
    if (wl_failed(run))
        return NAN;
    report_time(run, &s);
    double time_us = samples_median(&s);
    if (!passes(*verdict))
        return time_us;
    double clock = by_wall_clock(run) ? 1 : run->device->ops->clock_share(run->device);
    if (clock < 0.7)
        run_warn(run, "the GPU ran at %.0f%% of its top clock: it is throttled or saving power",
                 100 * clock);
    if (run->job->kind == JOB_MEASURE) {
        run_tell(run, EVENT_PROVISIONAL, run->row);
        end_to_end_measure(run, time_us);
        if (!run_hosted(run))
            check_again(run, verdict);
    }
    return time_us;
}

static void time_all(wl_run *run, wl_verdict *verdict, double checked_us) {
    double time_us = run->limits.emulated ? time_on_emulator(run, verdict, checked_us)
                                          : time_on_card(run, verdict, checked_us);
    if (!passes(*verdict))
        return;
    if (!wl_failed(run) && run->experiment->summarise)
        run->experiment->summarise(run, time_us);
    if (!wl_failed(run) && !run->limits.emulated)
        hardware_report(run, time_us);
    if (!wl_failed(run) && run->job->kind == JOB_MEASURE)
        report_cpu(run, time_us);
}

// A kernel's printf reaches the log from the checked solve, and not again from each timed one.
static int mute_output(void) {
    fflush(stdout);
    int saved = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), nowhere = open("/dev/null", O_WRONLY);
    dup2(nowhere, STDOUT_FILENO);
    close(nowhere);
    return saved;
}

static void restore_output(int saved) {
    fflush(stdout);
    dup2(saved, STDOUT_FILENO);
    close(saved);
}

void measure_run(wl_run *run) {
    if (run->plan.ways > 1)
        choose_way(run);
    wl_verdict verdict = {0};
    double checked_us = check(run, &verdict);
    if (!wl_failed(run) && run->job->dump)
        problem_dump(run);
    bool checked = !wl_failed(run);
    if (checked && run->job->kind != JOB_CHECK) {
        int saved = mute_output();
        time_all(run, &verdict, checked_us);
        restore_output(saved);
    }
    if (!wl_failed(run) && !isfinite(verdict.error))
        wl_fail(run, WL_WRONG, "the output has NaN or infinity: part of it may never be written");
    if (!wl_failed(run) && !passes(verdict))
        wl_fail(run, WL_WRONG, "the error of %.3g is over the tolerance of %.3g", verdict.error,
                verdict.tolerance);
    // Only a built-in kernel that was right is trusted to have left the inputs alone.
    run->placement->inputs_intact =
        checked && passes(verdict) && run->variant_info->origin == ORIGIN_BUILT_IN;
}
