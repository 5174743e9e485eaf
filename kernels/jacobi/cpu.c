// jacobi on the CPU: the reference in double, the verdict, and the OpenMP version in float.
#include "kernels/jacobi/jacobi.h"

#include "kernels/common.h"
#include <float.h>
#include <math.h>
#include <omp.h>
#include <string.h>

enum { GROUP = 4 }; // rows that share each load of x

// Defines product(n, a, x, sums), which sets sums = A x in the precision of `real`. One thread adds
// up a row, so the sums are the same at any thread count. A short last group repeats its last row.
// NOLINTBEGIN(bugprone-macro-parentheses): `real` is a type
#define DEFINE_PRODUCT(product, real)                                                              \
    VECTORISED static void product##_group(int64_t n, const float *a, int64_t rows, const real *x, \
                                           real *sums) {                                           \
        const float *a1 = a + smaller(1, rows - 1) * n, *a2 = a + smaller(2, rows - 1) * n,        \
                    *a3 = a + (rows - 1) * n;                                                      \
        real s0 = 0, s1 = 0, s2 = 0, s3 = 0;                                                       \
        _Pragma("omp simd reduction(+ : s0, s1, s2, s3)") for (int64_t j = 0; j < n; j++) {        \
            s0 += a[j] * x[j];                                                                     \
            s1 += a1[j] * x[j];                                                                    \
            s2 += a2[j] * x[j];                                                                    \
            s3 += a3[j] * x[j];                                                                    \
        }                                                                                          \
        real group[GROUP] = {s0, s1, s2, s3};                                                      \
        for (int64_t r = 0; r < rows; r++)                                                         \
            sums[r] = group[r];                                                                    \
    }                                                                                              \
    static void product(int64_t n, const float *a, const real *x, real *sums) {                    \
        _Pragma("omp parallel for num_threads(team_for(n))") for (int64_t i = 0; i < n;            \
                                                                  i += GROUP)                      \
            product##_group(n, a + i * n, smaller(GROUP, n - i), x, sums + i);                     \
    }
// NOLINTEND(bugprone-macro-parentheses)

// The threads meet after every step, so each needs enough work to be worth the wait.
static int team_for(int64_t n) {
    return (int)clamped(n * n / PARALLEL_FROM, 1, omp_get_max_threads());
}

DEFINE_PRODUCT(product_in_double, double)
DEFINE_PRODUCT(product_in_float, float)

// Takes a step in place and returns its length, the largest change of an element.
static double reference_step(jacobi_problem *p, const float *a, const float *b, double *x,
                             double *sums) {
    int64_t n = p->n;
    product_in_double(n, a, x, sums);
    double length = 0, largest = p->largest;
    for (int64_t i = 0; i < n; i++) {
        double change = (b[i] - sums[i]) / a[i * n + i];
        x[i] += change;
        length = wl_worst(length, fabs(change));
        largest = wl_worst(largest, fabs(x[i]));
    }
    p->largest = largest;
    return length;
}

void jacobi_reference(wl_run *run) {
    static const char hint[] = "Jacobi is sure to converge only if the diagonal dominates each row";
    jacobi_problem *p = wl_state(run);
    const float *a = wl_host(run, "A"), *b = wl_host(run, "b");
    double *x = wl_host(run, "reference"), *sums = wl_host(run, "sums");
    int64_t stride = wl_ceil_div(1 << 24, (int64_t)p->n * p->n + 256);
    double first = 0, last = 0;
    for (int step = 0; step < p->iterations; step++) {
        if (step % stride == 0 && !wl_progress(run, (double)step / p->iterations))
            return;
        last = reference_step(p, a, b, x, sums);
        first = step == 0 ? last : first;
        if (!(p->largest <= FLT_MAX)) {
            wl_fail(run, WL_DIVERGED, "x leaves a float's range at step %d; %s", step + 1, hint);
            return;
        }
    }
    if (last > 10 * first)
        wl_fail(run, WL_DIVERGED, "step %d is %.3g times as long as the first; %s", p->iterations,
                last / first, hint);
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
#pragma omp parallel for num_threads(team_for(n)) reduction(+ : left, whole)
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
    const double *reference = wl_host(run, "reference");
    wl_verdict verdict = {.result = x[0]};
    for (int i = 0; i < p->n; i++)
        verdict.error_max_abs = wl_worst(verdict.error_max_abs, fabs(x[i] - reference[i]));
    // Below FLT_MIN a float has fewer digits.
    verdict.error = verdict.error_max_abs / fmax(p->largest, FLT_MIN);
    verdict.tolerance = 0x1p-24 * (16 + 2 * sqrt(p->n) + p->iterations);
    wl_report(run, "residual", residual(p->n, wl_host(run, "A"), wl_host(run, "b"), x));
    return verdict;
}

double jacobi_cpu(wl_run *run) {
    const jacobi_problem *p = wl_state(run);
    const float *a = wl_host(run, "A"), *b = wl_host(run, "b");
    float *x = wl_answer(run, "x"), *sums = wl_host(run, "cpu_sums");
    int64_t n = p->n, stride = wl_ceil_div(1 << 20, n * n + 256);
    memset(x, 0, n * sizeof *x);
    double deadline = wl_now_us() + 200e3;
    for (int step = 1; step <= p->iterations; step++) {
        product_in_float(n, a, x, sums);
        for (int64_t i = 0; i < n; i++)
            x[i] += (b[i] - sums[i]) / a[i * n + i];
        if (step % stride == 0 && wl_now_us() > deadline)
            return (double)step / p->iterations;
    }
    return 1;
}
