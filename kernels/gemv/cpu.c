// gemv on the CPU: the reference in double, the verdict, and the OpenMP version in float.
#include "kernels/gemv/gemv.h"

#include "kernels/common.h"
#include "kernels/input_files.h"
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <omp.h>

// Rows summed at a stretch: so much of x stays in the cache while the columns go by.
enum { SLAB = 8192, GROUP = 4 };

VECTORISED static void add_in_double(const float *a, const float *x, int64_t count, double *sum,
                                     double *magnitude) {
    double terms = 0, sizes = 0;
#pragma omp simd reduction(+ : terms, sizes)
    for (int64_t i = 0; i < count; i++) {
        double term = (double)a[i] * x[i];
        terms += term;
        sizes += fabs(term);
    }
    *sum += terms;
    *magnitude += sizes;
}

// Whatever the order of the additions, none of them may leave a float's range.
static void refuse_overflow(wl_run *run) {
    const gemv_problem *p = wl_state(run);
    const float *old = wl_host(run, "y");
    const double *magnitudes = wl_host(run, "magnitudes");
    for (int64_t col = 0; col < p->cols && !wl_failed(run); col++)
        if (fmaxf(fabsf(p->alpha), 1) * magnitudes[col] + fabs((double)p->beta * old[col]) >
            FLT_MAX)
            wl_fail(run, WL_INVALID,
                    "the terms of y[%" PRId64 "] add up beyond a float's range; scale the inputs",
                    col);
}

void gemv_reference(wl_run *run) {
    const gemv_problem *p = wl_state(run);
    const float *a = wl_host(run, "A"), *x = wl_host(run, "x");
    double *sums = wl_host(run, "sums"), *magnitudes = wl_host(run, "magnitudes");
    // One thread adds up a column, in order, so the reference is the same at any thread count.
    int64_t slab = SLAB * wl_ceil_div(1024, p->cols);
    for (int64_t row = 0; row < p->rows; row += slab) {
        if (!wl_progress(run, (double)row / (double)p->rows))
            return;
        int64_t count = smaller(slab, p->rows - row);
#pragma omp parallel for
        for (int64_t col = 0; col < p->cols; col++)
            add_in_double(a + col * p->rows + row, x + row, count, &sums[col], &magnitudes[col]);
    }
    if (has_file(run, "x") || has_file(run, "y"))
        refuse_overflow(run);
}

typedef struct {
    double expected, difference, scale;
} column_error;

static column_error error_in(const gemv_problem *p, double y, double old, double sum,
                             double magnitude) {
    double kept = p->beta * old, expected = p->alpha * sum + kept;
    // Below FLT_MIN a float has fewer digits.
    return (column_error){expected, fabs(y - expected),
                          fmax(fabsf(p->alpha) * magnitude + fabs(kept), FLT_MIN)};
}

wl_verdict gemv_compare(wl_run *run) {
    const gemv_problem *p = wl_state(run);
    const float *old = wl_host(run, "y"), *y = wl_answer(run, p->output);
    const double *sums = wl_host(run, "sums"), *magnitudes = wl_host(run, "magnitudes");
    wl_verdict verdict = {.result = y[0]};
    double largest = 0;
    for (int64_t col = 0; col < p->cols; col++) {
        column_error e = error_in(p, y[col], old[col], sums[col], magnitudes[col]);
        verdict.error = wl_worst(verdict.error, e.difference / e.scale);
        verdict.error_max_abs = wl_worst(verdict.error_max_abs, e.difference);
        largest = fmax(largest, e.scale);
    }
    // Integers up to 2^24 add without rounding in any order, so one lost term shows.
    bool exact = p->integers && !has_file(run, "file") && !has_file(run, "x") &&
                 !has_file(run, "y") && p->alpha == rintf(p->alpha) && p->beta == rintf(p->beta) &&
                 largest <= 0x1p24;
    double u = 0x1p-24, rows = (double)p->rows;
    // Roundings cancel where x is random. A file's may all be equal, and then they add up.
    double roundings = has_file(run, "x") ? rows : 2 * sqrt(rows);
    verdict.tolerance = exact ? 0 : u * (8 + roundings) + pow(u * rows, 2) / 8;
    for (int64_t col = 0; !(verdict.error <= verdict.tolerance) && col < p->cols; col++) {
        column_error e = error_in(p, y[col], old[col], sums[col], magnitudes[col]);
        if (!(e.difference / e.scale <= verdict.tolerance))
            wl_differs(run, p->output, col, y[col], e.expected);
    }
    return verdict;
}

// Adds `count` rows of GROUP columns, `pitch` apart, to their sums. They share each load of x.
VECTORISED static void add_group(const float *a, int64_t pitch, const float *x, int64_t count,
                                 float *sums) {
    float s0 = 0, s1 = 0, s2 = 0, s3 = 0;
#pragma omp simd reduction(+ : s0, s1, s2, s3)
    for (int64_t i = 0; i < count; i++) {
        s0 += a[i] * x[i];
        s1 += a[i + pitch] * x[i];
        s2 += a[i + 2 * pitch] * x[i];
        s3 += a[i + 3 * pitch] * x[i];
    }
    sums[0] += s0;
    sums[1] += s1;
    sums[2] += s2;
    sums[3] += s3;
}

enum { PANEL = 128 }; // columns whose sums a thread keeps at once

// Adds rows [first, end) of `cols` columns to their sums.
static void add_panel(const float *a, int64_t pitch, int64_t cols, const float *x, int64_t first,
                      int64_t end, float *sums) {
    for (int64_t row = first; row < end; row += SLAB) {
        int64_t count = smaller(SLAB, end - row), col = 0;
        for (; col + GROUP <= cols; col += GROUP)
            add_group(a + col * pitch + row, pitch, x + row, count, sums + col);
        for (; col < cols; col++) {
            float same[GROUP] = {0};
            add_group(a + col * pitch + row, 0, x + row, count, same);
            sums[col] += same[0];
        }
    }
}

// Threads share out the panels of a wide matrix, and the rows too of a tall one.
double gemv_cpu(wl_run *run) {
    const gemv_problem *p = wl_state(run);
    const float *a = wl_host(run, "A"), *x = wl_host(run, "x"), *old = wl_host(run, "y");
    float *y = wl_answer(run, p->output);
    int64_t panels = wl_ceil_div(p->cols, PANEL);
    int64_t parts = panels < 4 * omp_get_max_threads() ? omp_get_max_threads() : 1;
#pragma omp parallel if (p->rows * p->cols >= PARALLEL_FROM)
    {
#pragma omp for
        for (int64_t col = 0; col < p->cols; col++)
            y[col] = p->beta * old[col];
#pragma omp for collapse(2) nowait
        for (int64_t part = 0; part < parts; part++)
            for (int64_t panel = 0; panel < panels; panel++) {
                int64_t first = panel * PANEL, cols = smaller(PANEL, p->cols - first);
                float sums[PANEL] = {0};
                add_panel(a + first * p->rows, p->rows, cols, x, p->rows * part / parts,
                          p->rows * (part + 1) / parts, sums);
                if (parts == 1) {
                    for (int64_t col = 0; col < cols; col++)
                        y[first + col] += p->alpha * sums[col];
                    continue;
                }
#pragma omp critical(gemv_sums)
                for (int64_t col = 0; col < cols; col++)
                    y[first + col] += p->alpha * sums[col];
            }
    }
    return 1;
}
