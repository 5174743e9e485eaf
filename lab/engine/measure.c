// The measured part of a run: its steps in order, and the samples of its time.
// docs/measuring.md gives the method and its reasons.
#include "lab/base/samples.h"
#include "lab/engine/trace.h"
#include <math.h>
#include <stdlib.h>

enum {
    MOST_IN_GRAPH = 20,
    GRAPH_US = 5000, // a hot graph holds solves up to about this long
    WARM_UP_US = 3000,
    BRIEF_GRAPH_US = 1000,
    STILL_WARM_US = 20000, // after a run's samples, the card keeps its clock for longer than this
    LONG_LAUNCH_US = 200,  // with so much work to each, plain launches take as long as a graph
};

static bool cold(wl_run *run) { return text_equal(wl_text(run, "cache"), "cold"); }

static void report_samples(wl_run *run, const samples *s) {
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    for (int i = 0; i < s->count; i++)
        fprintf(stream, "%s%.7g", i ? " " : "", s->taken_us[i]);
    fclose(stream);
    trace_set_text(run, "samples_us", text);
    free(text);
}

static samples one_sample(double us) { return (samples){{us}, 1, {us}}; }

static void report_time(wl_run *run, const samples *s) {
    run_set(run, "time_us", samples_median(s));
    run_set(run, "time_min_us", s->us[0]);
    run_set(run, "noise_pct", round(100 * samples_noise_pct(s)) / 100);
    run_set(run, "samples", s->count);
    if (run->job->samples)
        report_samples(run, s);
    record_set(run->row, "timer", run_hosted(run) || run->limits.emulated ? "wall" : "events");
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

static bool samples_briefly(wl_run *run, double checked_us) {
    return run->job->brief && !run_hosted(run) && !cold(run) && checked_us < BRIEF_GRAPH_US &&
           run->launches < 1000 && wl_now_us() - run->engine->sampled_us < STILL_WARM_US;
}

// The run before has warmed the card up, and the check its caches. A slow first sample is outvoted.
static samples sample_briefly(wl_run *run, double checked_us) {
    timer t = {0};
    samples s = {0};
    double solve_us = checked_us; // never too low, but the host may have held it up
    if (solve_us > (double)BRIEF_GRAPH_US / MOST_IN_GRAPH) {
        capture(run, &t, 1);
        solve_us = timer_sample(run, &t);
    }
    capture(run, &t, (int)fmax(1, fmin(MOST_IN_GRAPH, BRIEF_GRAPH_US / solve_us)));
    double start = wl_now_us();
    while (!wl_failed(run) && !samples_agree(&s) && !samples_enough(&s, wl_now_us() - start))
        samples_add(&s, timer_sample(run, &t));
    timer_close(run, &t);
    return s;
}

static samples sample(wl_run *run, bool announce) {
    timer t = {0};
    samples s = {0};
    if (!run_hosted(run))
        capture(run, &t, 1);
    double start = wl_now_us(), first_us = timer_sample(run, &t);
    if (first_us > LONG_SOLVE_US || (run_hosted(run) && first_us > WARM_UP_US)) {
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
    record before = record_copy(run->row);
    for (run->way = 0; run->way < run->plan.ways && !wl_failed(run); run->way++) {
        check_run(run);
        if (!check_stands(run))
            continue;
        run->placement->inputs_intact = true;
        samples s = run->limits.emulated ? one_sample(run->way) : sample(run, false);
        if (samples_median(&s) < best_us) {
            best_us = samples_median(&s);
            best = run->way;
        }
    }
    run->way = best;
    record_free(run->row);
    *run->row = before;
}

// The emulator's time says nothing about a GPU, so no solve is run only to time it.
static double time_on_emulator(wl_run *run, round_trip checked) {
    report_time(run, (samples[]){one_sample(checked.rest_us)});
    if (check_stands(run) && run->job->kind == JOB_MEASURE) {
        end_to_end_report(run, checked);
        run_tell(run, EVENT_PROVISIONAL, run->row);
    }
    return checked.rest_us;
}

// A hosted solve does more work while it is checked, and managed pages start on the host.
static bool is_unrepeated(const wl_run *run, double checked_us) {
    return checked_us > UNREPEATED_SOLVE_US && !run_hosted(run) && run->mode != MEMORY_MANAGED;
}

static void report_whole_trip(wl_run *run, double checked_us, double time_us) {
    // time_us must be long too: a checked solve may have been held up by something else.
    if (is_unrepeated(run, checked_us) && time_us > LONG_SOLVE_US && !run->job->timeline) {
        end_to_end_report(run, end_to_end_around(run, fmax(checked_us, time_us)));
        return;
    }
    end_to_end_measure(run, time_us);
    if (!run_hosted(run))
        check_latest(run);
}

static double time_by_check(wl_run *run, double checked_us) {
    report_time(run, (samples[]){one_sample(checked_us)});
    record_set(run->row, "timer", "wall");
    if (check_stands(run) && run->job->kind == JOB_MEASURE)
        report_whole_trip(run, checked_us, checked_us);
    return checked_us;
}

static double time_on_card(wl_run *run, double checked_us) {
    if (is_unrepeated(run, checked_us) && checked_us > LONG_LAUNCH_US * (double)run->launches &&
        !(run->variant->flags & WL_CUBLAS))
        return time_by_check(run, checked_us);
    if (checked_us > LONG_SOLVE_US && !run_hosted(run)) {
        run_set(run, "time_us", checked_us);
        record_set(run->row, "timer", "wall");
        run_tell(run, EVENT_PROVISIONAL, run->row);
    }
    samples s =
        samples_briefly(run, checked_us) ? sample_briefly(run, checked_us) : sample(run, true);
    run->engine->sampled_us = wl_now_us();
    if (wl_failed(run))
        return NAN;
    report_time(run, &s);
    double time_us = samples_median(&s);
    if (!check_stands(run))
        return time_us;
    double clock = run_hosted(run) ? 1 : run->device->ops->clock_share(run->device);
    if (clock < 0.7)
        run_warn(run, "the GPU ran at %.0f%% of its top clock: it is throttled or saving power",
                 100 * clock);
    if (run->job->kind == JOB_MEASURE) {
        run_tell(run, EVENT_PROVISIONAL, run->row);
        report_whole_trip(run, checked_us, time_us);
    }
    return time_us;
}

static void time_all(wl_run *run, round_trip checked) {
    bool times_the_host = run_hosted(run) && !run->limits.emulated;
    if (times_the_host)
        cpu_threads_bind();
    double time_us =
        run->limits.emulated ? time_on_emulator(run, checked) : time_on_card(run, checked.rest_us);
    if (times_the_host)
        cpu_threads_release();
    if (check_stands(run) && run->experiment->summarise)
        run->experiment->summarise(run, time_us);
    if (check_stands(run) && !run->limits.emulated)
        hardware_report(run, time_us);
    if (check_stands(run) && run->job->kind == JOB_MEASURE)
        cpu_time_report(run, time_us);
}

// A user's __device__ variables would carry this run's values into the next. So that one loads the
// module again, from the cache of compiled kernels.
static void forget_module(wl_run *run) {
    solve_release(run); // waits for whatever is still queued
    loaded_module *slots = run->engine->modules;
    for (loaded_module *slot = slots; run->module && slot < slots + MOST_MODULES; slot++) {
        if (slot->module == run->module) {
            run->device->ops->unload(run->device, slot->module);
            *slot = (loaded_module){0};
            run->module = NULL;
        }
    }
}

void measure_run(wl_run *run) {
    if (run->plan.ways > 1)
        choose_way(run);
    round_trip checked = check_run(run);
    if (!wl_failed(run) && run->job->dump)
        problem_dump(run);
    bool passed = check_stands(run), built_in = run->variant_info->origin == ORIGIN_BUILT_IN;
    if (!wl_failed(run) && run->job->kind != JOB_CHECK) {
        int output = output_mute();
        time_all(run, checked);
        output_restore(output);
    }
    if (run->wrong.status)
        wl_fail(run, WL_WRONG, "%s", run->wrong.text);
    // Only a built-in kernel that was right is trusted to have left the inputs alone.
    run->placement->inputs_intact =
        passed && !run->wrong.status && (built_in || placement_matches_fingerprints(run));
    if (!built_in)
        forget_module(run);
}
