// What a program would wait for: the copies, and a solve from the host's inputs to the host's
// answer with plain launches. Both are by the wall clock, and take turns so that they compare.
#include "lab/base/samples.h"
#include "lab/engine/run.h"
#include <math.h>

enum { BUDGET_US = 10000, MOST_ROUNDS = 7 };

// Managed pages have to start on the host each time. Other modes' host sides are as they were.
static void start_on_host(wl_run *run) {
    run_stage(run, "copying");
    placement_stage(run, run->mode == MEMORY_MANAGED || run->mode == MEMORY_PREFETCHED);
}

static void time_copies(wl_run *run, samples *in, samples *out) {
    start_on_host(run);
    double start = wl_now_us();
    placement_upload(run, true);
    solve_wait(run);
    double between = wl_now_us();
    placement_download(run);
    solve_wait(run);
    samples_add(out, wl_now_us() - between);
    samples_add(in, between - start);
}

static double time_whole(wl_run *run, bool on_timeline) {
    start_on_host(run);
    run_begin_solve(run, "end to end");
    if (on_timeline)
        timeline_start(run);
    double start = wl_now_us();
    placement_upload(run, true);
    solve_once(run);
    placement_download(run);
    solve_wait(run);
    double end = wl_now_us();
    placement_collect(run);
    if (run->mode == MEMORY_MANAGED) // its pages come back only when the host reads them
        end = wl_now_us();
    if (on_timeline)
        timeline_stop(run);
    return end - start;
}

static bool has_inputs(const problem *p) {
    for (const array *a = p->arrays; a < p->arrays + p->array_count; a++)
        if (a->info.role == WL_INPUT || a->info.role == WL_IN_PLACE)
            return true;
    return false;
}

void end_to_end_measure(wl_run *run, double time_us) {
    placement *place = run->placement;
    bool copies = run->mode != MEMORY_ZERO_COPY && run->mode != MEMORY_MANAGED;
    bool timeline_wanted = run->job->timeline || run_hosted(run);
    bool marks_are_free = run->limits.emulated || time_us > LONG_SOLVE_US;
    samples in = {0}, out = {0}, whole = {0};
    double start = wl_now_us();
    do {
        // A long copy is timed once for a problem.
        if (copies &&
            (place->copy_in_us < BUDGET_US || (place->copy_out_us == 0 && !run_hosted(run))))
            time_copies(run, &in, &out);
        samples_add(&whole, time_whole(run, timeline_wanted && marks_are_free));
    } while (!wl_failed(run) && whole.count < MOST_ROUNDS && wl_now_us() - start < BUDGET_US);
    if (timeline_wanted && !marks_are_free)
        time_whole(run, true);
    if (wl_failed(run))
        return;
    if (in.count > 0) {
        place->copy_in_us = samples_median(&in);
        place->copy_out_us = run_hosted(run) ? 0 : samples_median(&out);
    }
    run_set(run, "copy_in_us", copies && has_inputs(run->problem) ? place->copy_in_us : NAN);
    run_set(run, "copy_out_us",
            place->copy_out_us > 0 && !run_hosted(run) ? place->copy_out_us : NAN);
    run_set(run, "total_us", samples_median(&whole));
}
