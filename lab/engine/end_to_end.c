// What a program would wait for: a solve from the host's inputs to the host's answer, with plain
// launches. The copies are timed inside that solve, so they can never add up to more than it took.
#include "lab/engine/run.h"
#include <math.h>
#include <stdlib.h>

enum { BUDGET_US = 10000, MOST_TRIPS = 7, BRIEF_TRIPS = 3 };
enum { LONG_COPY_US = 100 }; // beside it, a launch that overlaps its end hardly counts
enum { BEFORE_UPLOAD = DEVICE_MARKS - 4, BEFORE_SOLVE, BEFORE_DOWNLOAD, AFTER_DOWNLOAD };
_Static_assert(2 * MOST_SPANS < BEFORE_UPLOAD, "a timeline has the marks below these");

static bool copies(const wl_run *run) {
    return run->mode != MEMORY_ZERO_COPY && run->mode != MEMORY_MANAGED;
}

static bool has_inputs(const problem *p) {
    for (const array *a = p->arrays; a < p->arrays + p->array_count; a++)
        if (a->info.role == WL_INPUT || a->info.role == WL_IN_PLACE)
            return true;
    return false;
}

static void mark(wl_run *run, int number) {
    if (copies(run) && !wl_failed(run))
        run->device->ops->mark(run->device, number, 0);
}

static double until_next_mark_us(wl_run *run, int number) {
    return copies(run) && !wl_failed(run)
               ? run->device->ops->between_us(run->device, number, number + 1)
               : 0;
}

round_trip end_to_end_once(wl_run *run, const char *stage, bool inputs, bool on_timeline) {
    // Managed pages have to start on the host each time. Other modes' host sides are as they were.
    run_stage(run, "copying");
    placement_stage(run, inputs && (run->mode == MEMORY_MANAGED || run->mode == MEMORY_PREFETCHED));
    run_begin_solve(run, stage);
    if (on_timeline)
        timeline_start(run);
    double start = wl_now_us();
    mark(run, BEFORE_UPLOAD);
    placement_upload(run, inputs);
    mark(run, BEFORE_SOLVE);
    if (run_hosted(run)) // its other streams would not wait for the inputs
        solve_wait(run);
    solve_once(run);
    mark(run, BEFORE_DOWNLOAD);
    placement_download(run);
    mark(run, AFTER_DOWNLOAD);
    solve_wait(run);
    double end = wl_now_us();
    placement_collect(run);
    if (run->mode == MEMORY_MANAGED) // its pages come back only when the host reads them
        end = wl_now_us();
    if (on_timeline)
        timeline_stop(run);
    round_trip trip = {.in_us =
                           has_inputs(run->problem) ? until_next_mark_us(run, BEFORE_UPLOAD) : 0,
                       .out_us = run_hosted(run) ? 0 : until_next_mark_us(run, BEFORE_DOWNLOAD)};
    trip.rest_us = end - start - trip.in_us - trip.out_us;
    return trip;
}

round_trip end_to_end_around(wl_run *run, double solve_us) {
    round_trip trip = {.rest_us = solve_us};
    run_stage(run, "copying");
    // The answer comes back first, since the upload overwrites an array that is solved in place.
    mark(run, BEFORE_DOWNLOAD);
    placement_download(run);
    mark(run, AFTER_DOWNLOAD);
    solve_wait(run);
    trip.out_us = until_next_mark_us(run, BEFORE_DOWNLOAD);
    mark(run, BEFORE_UPLOAD);
    placement_upload(run, true);
    mark(run, BEFORE_SOLVE);
    solve_wait(run);
    trip.in_us = has_inputs(run->problem) ? until_next_mark_us(run, BEFORE_UPLOAD) : 0;
    return trip;
}

static double total_us(const round_trip *trip) {
    return trip->in_us + trip->rest_us + trip->out_us;
}

void end_to_end_report(wl_run *run, round_trip trip) {
    run_set(run, "copy_in_us", copies(run) && has_inputs(run->problem) ? trip.in_us : NAN);
    run_set(run, "copy_out_us", copies(run) && !run_hosted(run) ? trip.out_us : NAN);
    run_set(run, "total_us", total_us(&trip));
}

static int by_total(const void *a, const void *b) {
    return (total_us(a) > total_us(b)) - (total_us(a) < total_us(b));
}

// The inputs take as long to copy for one launch shape as for another.
static bool knows_copy_in(const wl_run *run) {
    return run->job->brief && run->placement->copy_in_us > LONG_COPY_US &&
           (run->mode == MEMORY_DEVICE || run->mode == MEMORY_PINNED);
}

void end_to_end_measure(wl_run *run, double time_us) {
    bool timeline_wanted = run->job->timeline || run_hosted(run);
    bool marks_are_free = time_us > LONG_SOLVE_US;
    // A hosted solve with no inputs makes its own copies, so time_us is its whole trip already.
    bool timed = run_hosted(run) && !has_inputs(run->problem);
    bool inputs = !knows_copy_in(run) || (timeline_wanted && marks_are_free);
    round_trip trips[MOST_TRIPS] = {0};
    size_t count = 0;
    double start = wl_now_us();
    while (!timed && !wl_failed(run) && count < (inputs ? MOST_TRIPS : BRIEF_TRIPS) &&
           (count == 0 || wl_now_us() - start < BUDGET_US))
        trips[count++] =
            end_to_end_once(run, "end to end", inputs, timeline_wanted && marks_are_free);
    if (timeline_wanted && (timed || !marks_are_free))
        end_to_end_once(run, "end to end", true, true);
    if (wl_failed(run))
        return;
    qsort(trips, count, sizeof *trips, by_total);
    round_trip median = trips[count ? (count - 1) / 2 : 0];
    if (inputs)
        run->placement->copy_in_us = median.in_us;
    median.in_us = run->placement->copy_in_us;
    // time_us has more samples behind it, and is the only one to obey `cache`.
    median.rest_us = fmax(median.rest_us, time_us);
    end_to_end_report(run, median);
}
