// Jacobi's method on the CPU: the reference in double, the verdict, and the OpenMP version in
// float.
#include "kernels/jacobi/method.h"

#include "kernels/common.h"
#include <float.h>
#include <math.h>
#include <omp.h>
#include <string.h>

static linear_system system_of(wl_run *run, double *peaks) {
    const jacobi_problem *p = wl_state(run);
    linear_system s = p->sparse;
    if (!s.sparse)
        s = (linear_system){p->n, wl_host(run, "A"), .b = wl_host(run, "b")};
    s.peaks = peaks;
    return s;
}

// In the time of a dense matrix's elements, which are read with no index and several at once.
static int64_t work_of(const linear_system *s) {
    return s->sparse ? 4 * (int64_t)csr_entries(s->sparse) : s->n * s->n;
}

// A barrier ends every step, so each thread needs enough work to be worth the wait.
static int threads_for(const linear_system *s) {
    return (int)clamped(work_of(s) / PARALLEL_FROM, 1, omp_get_max_threads());
}

// Steps that take a few milliseconds: so many go by between looks at the clock or the user.
static int64_t steps_per_poll(const linear_system *s) {
    return wl_ceil_div(1 << 25, work_of(s) + 4096);
}

#define REAL double
#define NAMED(name) name##_in_double
#include "kernels/jacobi/cpu_steps.h"

#define REAL float
#define NAMED(name) name##_in_float
#include "kernels/jacobi/cpu_steps.h" // NOLINT(readability-duplicate-include): another precision

void jacobi_step_in_double(const linear_system *s, double *vectors, int64_t step) {
    take_steps_in_double(s, vectors, step, step + 1);
}

// An answer that is this far off, as a share of its size, gets a warning.
#define CONVERGED 1e-3
#define HINT "Jacobi is sure to converge only if the diagonal dominates each row"

static double largest_of(int64_t n, const double *values) {
    double largest = 0;
    for (int64_t i = 0; i < n; i++)
        largest = wl_worst(largest, fabs(values[i]));
    return largest;
}

static double distance(int64_t n, const double *x, const double *y) {
    double largest = 0;
    for (int64_t i = 0; i < n; i++)
        largest = wl_worst(largest, fabs(x[i] - y[i]));
    return largest;
}

VECTORISED static double row_times(int64_t n, const float *row, const double *x) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int64_t j = 0; j < n; j++)
        sum += row[j] * x[j];
    return sum;
}

typedef struct {
    double residual;  // |b - Ax| / |b|
    double next_step; // the most that a step from x would change an element
} shortfall;

static shortfall shortfall_of(const linear_system *s, const double *x) {
    double left = 0, whole = 0, step = 0;
#pragma omp parallel for num_threads(threads_for(s)) reduction(+ : left, whole) reduction(max : step)
    for (int64_t i = 0; i < s->n; i++) {
        double rest = s->b[i] - (s->sparse ? sparse_row_times_in_double(s->sparse, i, x)
                                           : row_times(s->n, s->a + i * s->n, x));
        left += rest * rest;
        whole += (double)s->b[i] * s->b[i];
        step = fmax(step, fabs(rest / diagonal_of(s, i)));
    }
    return (shortfall){wl_relative(sqrt(left), sqrt(whole)), step};
}

// The first step leads from 0 to b / diag(A).
static double first_step(const linear_system *s) {
    double step = 0;
    for (int64_t i = 0; i < s->n; i++)
        step = fmax(step, fabs(s->b[i] / diagonal_of(s, i)));
    return step;
}

// Steps can grow for a while in a system that converges, as in a triangular one for up to n steps.
// This goes on from x for a fraction of a second, to see if they become as short as the first.
static bool settles_later(wl_run *run, const double *x) {
    linear_system s = system_of(run, NULL);
    double *vectors = memcpy(wl_host(run, "probe"), x, s.n * sizeof *x);
    double first = first_step(&s), step = 2 * first;
    for (int64_t done = 0;
         done < 16 * steps_per_poll(&s) && step > first && isfinite(step) && wl_progress(run, 1);
         done++) {
        take_steps_in_double(&s, vectors, done, done + 1);
        step = distance(s.n, vectors, vectors + s.n);
    }
    return step <= first;
}

// A small residual is no proof where convergence is slow. So the way from `earlier` to x is also
// continued as a geometric series, at the rate at which the steps have shrunk.
static void warn_unless_converged(wl_run *run, const double *earlier, const double *x) {
    jacobi_problem *p = wl_state(run);
    linear_system s = system_of(run, NULL);
    shortfall before = shortfall_of(&s, earlier), now = shortfall_of(&s, x);
    p->reference_residual = now.residual;
    // A `tol` that is missed has its own warning, and a loose one asks for no more.
    if (p->tol > 0 && (now.residual > p->tol || p->tol >= CONVERGED))
        return;
    double rate = fmin(wl_relative(now.next_step, before.next_step), 0.9999);
    double way_left =
        wl_relative(distance(s.n, earlier, x) * rate / (1 - rate), largest_of(s.n, x));
    if (now.residual > CONVERGED && now.residual > 1.001 * before.residual)
        wl_warn(run, "not converged: the residual is growing, and is %.3g at step %d", now.residual,
                p->iterations);
    else if (now.residual > CONVERGED)
        wl_warn(run, "not converged: the residual is still %.3g at step %d", now.residual,
                p->iterations);
    else if (way_left > CONVERGED)
        wl_warn(run, "not converged: the residual is small, but x is still moving at step %d",
                p->iterations);
}

static void advance(wl_run *run, int64_t done, int64_t last) {
    jacobi_problem *p = wl_state(run);
    linear_system s = system_of(run, wl_host(run, "peaks"));
    while (done < last && p->largest <= FLT_MAX && wl_progress(run, (double)done / p->iterations)) {
        int64_t end = smaller(done + steps_per_poll(&s), last);
        take_steps_in_double(&s, wl_host(run, "reference"), done, end);
        p->largest = largest_of(s.n, s.peaks);
        done = end;
    }
}

void jacobi_reference(wl_run *run) {
    const jacobi_problem *p = wl_state(run);
    linear_system s = system_of(run, NULL);
    double *vectors = wl_host(run, "reference"), *earlier = wl_host(run, "earlier");
    // An even number of steps back, since x often swings from one side to the other.
    int64_t back = larger(p->iterations - 2 * wl_ceil_div(p->iterations, 16), 0);
    advance(run, 0, back);
    memcpy(earlier, vectors + back % 2 * s.n, s.n * sizeof *earlier);
    advance(run, back, p->iterations);
    if (wl_failed(run))
        return;
    const double *x = vectors + p->iterations % 2 * s.n;
    double growth = wl_relative(distance(s.n, vectors, vectors + s.n), first_step(&s));
    if (!(p->largest <= FLT_MAX))
        wl_fail(run, WL_DIVERGED, "x grows beyond a float's range; " HINT);
    else if (growth > 10 && !settles_later(run, x))
        wl_fail(run, WL_DIVERGED, "step %d is %.3g times as long as the first; " HINT,
                p->iterations, growth);
    else if (!p->only_timed)
        warn_unless_converged(run, earlier, x);
}

wl_verdict jacobi_compare(wl_run *run) {
    const jacobi_problem *p = wl_state(run);
    const float *x = wl_answer(run, "x");
    const double *reference = (double *)wl_host(run, "reference") + p->iterations % 2 * p->n;
    wl_verdict verdict = {x[0],
                          .tolerance = 0x1p-24 * (16 + 2 * sqrt(p->longest_row) + p->iterations)};
    double *widened = wl_host(run, "probe");
    double scale = fmax(p->largest, FLT_MIN); // below that, a float has fewer digits
    for (int i = 0; i < p->n; i++) {
        widened[i] = x[i];
        double difference = fabs(x[i] - reference[i]);
        verdict.error_max_abs = wl_worst(verdict.error_max_abs, difference);
        if (!(difference / scale <= verdict.tolerance))
            wl_differs(run, "x", i, x[i], reference[i]);
    }
    verdict.error = verdict.error_max_abs / scale;
    linear_system s = system_of(run, NULL);
    double residual = shortfall_of(&s, widened).residual;
    wl_report(run, "residual", residual);
    if (p->tol > 0)
        jacobi_judge_tol(run, residual);
    // The tolerance follows the largest x of any step, which may dwarf the last.
    if (verdict.error_max_abs > 10 * CONVERGED * fmax(largest_of(p->n, reference), FLT_MIN))
        wl_warn(run,
                "rounding has spoilt x: it reached %.3g on the way, and floats lost its digits",
                p->largest);
    return verdict;
}

double jacobi_cpu(wl_run *run) {
    const jacobi_problem *p = wl_state(run);
    linear_system s = system_of(run, NULL);
    float *vectors = memset(wl_host(run, "cpu_x"), 0, s.n * sizeof(float));
    int64_t done = 0;
    double deadline = wl_now_us() + 200e3;
    do {
        int64_t end = smaller(done + steps_per_poll(&s), p->iterations);
        take_steps_in_float(&s, vectors, done, end);
        done = end;
    } while (done < p->iterations && wl_now_us() < deadline);
    memcpy(wl_answer(run, "x"), vectors + done % 2 * s.n, s.n * sizeof(float));
    return (double)done / p->iterations;
}
