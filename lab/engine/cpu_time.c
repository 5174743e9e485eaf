// The time of the OpenMP version.
#include "lab/base/samples.h"
#include "lab/engine/run.h"
#include <math.h>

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
    p->cpu_us = share < 1 || check_accepts(run) ? samples_median(&s) : NAN;
    p->cpu_us_threads = threads;
}

void cpu_time_report(wl_run *run, double time_us) {
    time_cpu(run);
    if (!run->experiment->cpu || wl_failed(run))
        return;
    if (isnan(run->problem->cpu_us))
        run_warn(run, "the CPU version's answer is outside the tolerance, so it has no time");
    run_set(run, "cpu_us", run->problem->cpu_us);
    if (!run->limits.emulated)
        run_set(run, "speedup", run->problem->cpu_us / time_us);
}
