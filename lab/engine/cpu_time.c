// The time of the OpenMP version. Linux can leave two threads of a team on one core for many
// milliseconds, and a short solve then takes ten times as long, steadily enough to look right. So
// the threads are kept apart, and the samples are taken in rounds, of which the quieter ones count.
#include "lab/base/samples.h"
#include "lab/engine/run.h"
#include <math.h>
#include <omp.h>
#include <sched.h>

enum {
    ROUND_US = 10000,
    ENOUGH_ROUNDS = 30,
    ENOUGH_US = 100000,
    UNSTEADY_US = 250000, // the most to spend where the rounds disagree
    MOST_ATTEMPTS = 3,    // runs of one problem that try for a steady figure
};

// Binds each thread but the caller to a core of its own, where possible the one that it is on. The
// caller stays free, since a thread that it starts would inherit its one core.
void cpu_threads_bind(void) {
    cpu_set_t unused;
    if (omp_get_proc_bind() != omp_proc_bind_false ||
        sched_getaffinity(0, sizeof unused, &unused) != 0 ||
        omp_get_max_threads() > CPU_COUNT(&unused))
        return;
#pragma omp parallel
    {
#pragma omp master
        CPU_CLR(sched_getcpu(), &unused);
#pragma omp barrier
        if (omp_get_thread_num() > 0) {
            cpu_set_t own;
            CPU_ZERO(&own);
#pragma omp critical(cpu_threads_bind)
            {
                int core = sched_getcpu();
                while (!CPU_ISSET(core, &unused))
                    core = (core + 1) % CPU_SETSIZE;
                CPU_CLR(core, &unused);
                CPU_SET(core, &own);
            }
            sched_setaffinity(0, sizeof own, &own);
        }
    }
}

void cpu_threads_release(void) {
    cpu_set_t all;
    if (omp_get_proc_bind() != omp_proc_bind_false || sched_getaffinity(0, sizeof all, &all) != 0)
        return;
#pragma omp parallel
    sched_setaffinity(0, sizeof all, &all);
}

// The time that a whole solve takes, if this one did only `share` of it.
static double time_solve(wl_run *run, double *share) {
    problem_reset_answers(run->problem);
    double start = wl_now_us();
    *share = run->experiment->cpu(run);
    return (wl_now_us() - start) / *share;
}

static double time_round(wl_run *run, double *share) {
    samples s = {0};
    cpu_threads_bind();
    double start = wl_now_us();
    do
        samples_add(&s, time_solve(run, share));
    while (run_keep_going(run) && s.count < MOST_SAMPLES && wl_now_us() - start < ROUND_US);
    cpu_threads_release();
    return samples_median(&s);
}

// Other work only ever adds time. The very best round may owe its time to a lucky cache.
static double typical_us(const samples *rounds) { return samples_quantile(rounds, 0.25); }

static bool steady(const samples *rounds) {
    return samples_median(rounds) < 1.15 * typical_us(rounds);
}

static bool enough(const samples *rounds, double spent_us) {
    if (rounds->count == MOST_SAMPLES || spent_us > (rounds->count > 1 ? 1 : 2) * UNSTEADY_US)
        return true;
    return steady(rounds) &&
           (rounds->count >= ENOUGH_ROUNDS || (rounds->count >= 3 && spent_us > ENOUGH_US));
}

static void time_cpu(wl_run *run, cpu_time *kept) {
    run_stage(run, "CPU time");
    samples rounds = {0};
    double share = 1, start = wl_now_us();
    while (!wl_failed(run) && share == 1 && !enough(&rounds, wl_now_us() - start))
        samples_add(&rounds, time_round(run, &share));
    if (wl_failed(run))
        return;
    bool right = share < 1 || check_accepts(run);
    kept->us = !right ? NAN : fmin(kept->us, typical_us(&rounds));
    kept->attempts_left = !right || steady(&rounds) ? 0 : kept->attempts_left - 1;
}

void cpu_time_report(wl_run *run, double time_us) {
    if (!run->experiment->cpu)
        return;
    cpu_time *kept = &run->problem->cpu;
    int threads = (int)wl_integer(run, "cpu_threads");
    if (kept->threads != threads)
        *kept = (cpu_time){NAN, threads, MOST_ATTEMPTS};
    if (kept->attempts_left > 0)
        time_cpu(run, kept);
    if (wl_failed(run))
        return;
    if (isnan(kept->us))
        run_warn(run, "the CPU version's answer is outside the tolerance, so it has no time");
    run_set(run, "cpu_us", kept->us);
    if (!run->limits.emulated)
        run_set(run, "speedup", kept->us / time_us);
}
