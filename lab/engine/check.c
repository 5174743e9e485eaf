// The check: two solves in a row, each compared with the reference. The second finds a kernel that
// needs its scratch memory or its __device__ variables to be as they were at the start. A long
// solve of a built-in kernel, which `warplab check` holds to that, is run once.
#include "lab/engine/run.h"
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

bool check_passes(wl_verdict v) { return isfinite(v.error) && v.error <= v.tolerance; }

bool check_accepts(wl_run *run) {
    record kept = record_copy(run->row);
    failure before = run->failure;
    bool good = check_passes(run->experiment->compare(run)) && !wl_failed(run);
    if (run->failure.status == WL_WRONG)
        run->failure = before;
    record_free(run->row);
    *run->row = kept;
    return good;
}

static void report_verdict(wl_run *run, wl_verdict v) {
    const char *names[] = {"result", "error", "error_max_abs", "tolerance"};
    double values[] = {v.result, v.error, v.error_max_abs, v.tolerance};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        record_setf(run->row, names[i], i == 0 ? "%.17g" : "%.6g",
                    isnan(values[i]) ? NAN : values[i]);
}

// Fills run->wrong if the latest solve was. A changed input comes first, as it may be the cause.
static void judge(wl_run *run, bool again) {
    failure why = {0};
    if (run->variant_info->origin != ORIGIN_BUILT_IN && !placement_matches_fingerprints(run))
        mismatch_in_inputs(run, &why);
    if (wl_failed(run))
        return;
    wl_verdict verdict = run->experiment->compare(run);
    report_verdict(run, verdict);
    if (run->failure.status == WL_WRONG) { // `compare` has given its own reason
        failure_set(&why, WL_WRONG, "%s", run->failure.text);
        run->failure = (failure){0};
    }
    if (!wl_failed(run) && !why.status && !check_passes(verdict))
        mismatch_in_answer(run, verdict, &why);
    if (why.status && again)
        failure_set(&run->wrong, WL_WRONG,
                    "the first solve was right, but not a later one: %s. Scratch memory and "
                    "__device__ variables keep what the solve before left in them",
                    why.text);
    else if (why.status)
        run->wrong = why;
    if (run->wrong.status) {
        record_set(run->row, "status", status_name(WL_WRONG));
        record_set(run->row, "message", run->wrong.text);
    }
}

static void begin_check(wl_run *run) {
    run->checking = true;
    run->mismatch = (mismatch){0};
}

// Returns the solve's wall time. The copies stay outside it, and outside the time limit.
static double check_first(wl_run *run) {
    bool inputs = !run->placement->inputs_intact;
    run_stage(run, "copying");
    placement_stage(run, inputs);
    placement_upload(run, inputs);
    solve_wait(run);
    placement_take_fingerprints(run);
    run->placement->inputs_intact = false;
    run_begin_solve(run, "checking");
    begin_check(run);
    double start = wl_now_us();
    solve_once(run);
    solve_wait(run);
    double us = wl_now_us() - start;
    run->checking = false;
    run_stage(run, "comparing");
    placement_download(run);
    solve_wait(run);
    placement_collect(run);
    judge(run, false);
    return us;
}

// On the emulator this solve also gives the times, so it has all the copies.
static round_trip check_second(wl_run *run) {
    bool emulated = run->limits.emulated;
    int output = output_mute();
    begin_check(run);
    round_trip trip = end_to_end_once(run, "checking", emulated,
                                      emulated && run->job->kind == JOB_MEASURE &&
                                          (run->job->timeline || run_hosted(run)));
    run->checking = false;
    output_restore(output);
    run_stage(run, "comparing");
    judge(run, true);
    return trip;
}

// A first solve's time stands for any other's, unless it has started cuBLAS or moved managed pages.
// Only a second solve can give a timeline.
static bool once_is_enough(const wl_run *run, double us) {
    return us > UNREPEATED_SOLVE_US && run->variant_info->origin == ORIGIN_BUILT_IN &&
           run->job->kind != JOB_CHECK && !(run->variant->flags & WL_CUBLAS) &&
           run->mode != MEMORY_MANAGED &&
           !(run->limits.emulated && (run->job->timeline || run_hosted(run)));
}

round_trip check_run(wl_run *run) {
    char *message = text_copy(record_get(run->row, "message"));
    run->wrong = (failure){0};
    round_trip trip = {.rest_us = check_first(run)};
    if (check_stands(run) && once_is_enough(run, trip.rest_us)) {
        if (run->limits.emulated)
            trip = end_to_end_around(run, trip.rest_us);
    } else if (check_stands(run)) {
        record_set(run->row, "message", message); // `compare` is about to warn again
        trip = check_second(run);
    }
    if (check_stands(run)) {
        record_set(run->row, "status", status_name(WL_OK));
        for (size_t i = 0; i < run->problem->warnings.count; i++)
            run_warn(run, "%s", run->problem->warnings.items[i]);
    }
    free(message);
    return trip;
}

void check_latest(wl_run *run) {
    if (wl_failed(run) || check_accepts(run))
        return;
    run->mismatch = (mismatch){0};
    judge(run, true);
}

int output_mute(void) {
    fflush(stdout);
    int saved = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), nowhere = open("/dev/null", O_WRONLY);
    dup2(nowhere, STDOUT_FILENO);
    close(nowhere);
    return saved;
}

void output_restore(int saved) {
    fflush(stdout);
    dup2(saved, STDOUT_FILENO);
    close(saved);
}
