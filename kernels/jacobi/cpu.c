// jacobi on the CPU: the reference in double, the verdict, and the OpenMP version in float.
#include "kernels/jacobi/jacobi.h"

#include "kernels/common.h"
#include <float.h>
#include <math.h>
#include <omp.h>
#include <string.h>

typedef struct {
    int64_t n;
    const float *a, *b;
    double *peaks; // the largest |x| of each row so far, or NULL
} linear_system;

static linear_system system_of(wl_run *run, double *peaks) {
    const jacobi_problem *p = wl_state(run);
    return (linear_system){p->n, wl_host(run, "A"), wl_host(run, "b"), peaks};
}

// A barrier ends every step, so each thread needs enough work to be worth the wait.
static int threads_for(int64_t n) {
    return (int)clamped(n * n / PARALLEL_FROM, 1, omp_get_max_threads());
}

// Steps that take a few milliseconds: so many go by between looks at the clock or the user.
static int64_t steps_per_poll(int64_t n) { return wl_ceil_div(1 << 25, n * n + 4096); }

#define REAL double
#define NAMED(name) name##_in_double
#include "kernels/jacobi/cpu_steps.h"

#define REAL float
#define NAMED(name) name##_in_float
#include "kernels/jacobi/cpu_steps.h" // NOLINT(readability-duplicate-include): another precision

static double largest_of(int64_t n, const double *values) {
    double largest = 0;
    for (int64_t i = 0; i < n; i++)
        largest = wl_worst(largest, values[i]);
    return largest;
}

// How many times longer the last step was than the first, which leads from 0 to b / diag(A).
static double growth(const linear_system *s, const double *vectors) {
    double first = 0, last = 0;
    for (int64_t i = 0; i < s->n; i++) {
        first = fmax(first, fabs((double)s->b[i] / s->a[i * s->n + i]));
        last = fmax(last, fabs(vectors[i] - vectors[s->n + i]));
    }
    return wl_relative(last, first);
}

void jacobi_reference(wl_run *run) {
    static const char hint[] = "Jacobi is sure to converge only if the diagonal dominates each row";
    jacobi_problem *p = wl_state(run);
    linear_system s = system_of(run, wl_host(run, "peaks"));
    double *vectors = wl_host(run, "reference");
    for (int64_t done = 0; done < p->iterations && p->largest <= FLT_MAX;) {
        if (!wl_progress(run, (double)done / p->iterations))
            return;
        int64_t end = smaller(done + steps_per_poll(s.n), p->iterations);
        take_steps_in_double(&s, vectors, done, end);
        p->largest = largest_of(s.n, s.peaks);
        done = end;
    }
    if (!(p->largest <= FLT_MAX))
        wl_fail(run, WL_DIVERGED, "x grows beyond a float's range; %s", hint);
    else if (growth(&s, vectors) > 10)
        wl_fail(run, WL_DIVERGED, "step %d is %.3g times as long as the first; %s", p->iterations,
                growth(&s, vectors), hint);
}

VECTORISED static double row_times(int64_t n, const float *row, const float *x) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int64_t j = 0; j < n; j++)
        sum += (double)row[j] * x[j];
    return sum;
}

static double residual(int64_t n, const float *a, const float *b, const float *x) {
    double left = 0, whole = 0;
#pragma omp parallel for num_threads(threads_for(n)) reduction(+ : left, whole)
    for (int64_t i = 0; i < n; i++) {
        double rest = b[i] - row_times(n, a + i * n, x);
        left += rest * rest;
        whole += (double)b[i] * b[i];
    }
    return wl_relative(sqrt(left), sqrt(whole));
}

wl_verdict jacobi_compare(wl_run *run) {
    const jacobi_problem *p = wl_state(run);
    const float *x = wl_answer(run, "x");
    const double *reference = (double *)wl_host(run, "reference") + p->iterations % 2 * p->n;
    wl_verdict verdict = {x[0], .tolerance = 0x1p-24 * (16 + 2 * sqrt(p->n) + p->iterations)};
    double scale = fmax(p->largest, FLT_MIN); // below that, a float has fewer digits
    for (int i = 0; i < p->n; i++) {
        double difference = fabs(x[i] - reference[i]);
        verdict.error_max_abs = wl_worst(verdict.error_max_abs, difference);
        if (!(difference / scale <= verdict.tolerance))
            wl_differs(run, "x", i, x[i], reference[i]);
    }
    verdict.error = verdict.error_max_abs / scale;
    wl_report(run, "residual", residual(p->n, wl_host(run, "A"), wl_host(run, "b"), x));
    return verdict;
}

double jacobi_cpu(wl_run *run) {
    const jacobi_problem *p = wl_state(run);
    linear_system s = system_of(run, NULL);
    float *vectors = memset(wl_host(run, "cpu_x"), 0, s.n * sizeof(float));
    int64_t done = 0;
    double deadline = wl_now_us() + 200e3;
    do {
        int64_t end = smaller(done + steps_per_poll(s.n), p->iterations);
        take_steps_in_float(&s, vectors, done, end);
        done = end;
    } while (done < p->iterations && wl_now_us() < deadline);
    memcpy(wl_answer(run, "x"), vectors + done % 2 * s.n, s.n * sizeof(float));
    return (double)done / p->iterations;
}
