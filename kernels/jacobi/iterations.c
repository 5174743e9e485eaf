// How `tol` chooses the number of Jacobi steps.
#include "kernels/jacobi/method.h"

#include "kernels/common.h"
#include "lab/base/text.h"
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_AUTOMATIC_STEPS = 100000, FIRST_FORECAST = 1024 };

// Floats show no smaller residual than this, so the search ends here.
#define LEAST_RESIDUAL 0x1p-26

typedef struct {
    double residual; // |b - Ax| for the x before the step
    double diagonal; // |diag(A) x|, by which the rounding of x shows in a residual
} step_norms;

// A step changes x[i] by (b - Ax)[i] / A[i][i], so it gives the residual with no second product.
static step_norms take_step(const linear_system *s, double *vectors, int64_t step) {
    int64_t n = s->n;
    jacobi_step_in_double(s, vectors, step);
    double rests = 0, terms = 0;
    for (int64_t i = 0; i < n; i++) {
        double rest = (vectors[i] - vectors[n + i]) * diagonal_of(s, i),
               term = vectors[i] * diagonal_of(s, i);
        rests += rest * rest;
        terms += term * term;
    }
    return (step_norms){sqrt(rests), sqrt(terms)};
}

// The |b - Ax| to aim at: up to half of `tol` is left for the device's rounding.
static double aim_at(double tol, double b_norm, step_norms now, int64_t steps) {
    double rounding = 0x1p-24 * (8 + sqrt((double)steps)) * fmax(b_norm, now.diagonal);
    return fmax(tol * b_norm - fmin(tol * b_norm / 2, rounding), LEAST_RESIDUAL * b_norm);
}

// The fewest steps that reach `tol`, or the number at which the search has ended.
static int64_t search(wl_run *run, const linear_system *s, double *vectors) {
    const jacobi_problem *p = wl_state(run);
    int64_t asked = wl_integer(run, "iterations");
    // For up to n steps the residual may grow, or hardly fall, before it converges. A large sparse
    // system would never get that far.
    int64_t patience = larger(FIRST_FORECAST, 2 * (s->sparse ? smaller(s->n, 2048) : s->n));
    int64_t most = wl_or(asked, MOST_AUTOMATIC_STEPS), steps = 1;
    double first = take_step(s, vectors, 0).residual, at_half = first;
    for (double share = 0; steps < most && wl_progress(run, share); steps++) {
        step_norms norms = take_step(s, vectors, steps);
        double now = norms.residual, aim = aim_at(p->tol, first, norms, steps);
        if (now <= aim || !(now <= (double)FLT_MAX * FLT_MAX))
            break;
        share = fmax(log(first / now) / log(first / aim), (double)steps / (double)most);
        if (steps & (steps - 1))
            continue;
        // At each power of two, the rate since the one before forecasts the residual at the limit.
        // Convergence only slows down.
        double forecast = now * pow(now / at_half, 2 * (double)(most - steps) / (double)steps);
        if (asked == WL_AUTO && steps >= patience && forecast > aim)
            break;
        at_half = now;
    }
    return steps;
}

int64_t jacobi_steps_for_tol(wl_run *run, const linear_system *s) {
    if (wl_failed(run))
        return 1;
    double *vectors = allocate(2 * s->n, sizeof *vectors);
    int64_t steps = search(run, s, vectors);
    free(vectors);
    return steps;
}

void jacobi_judge_tol(wl_run *run, double residual) {
    const jacobi_problem *p = wl_state(run);
    if (residual <= p->tol)
        return;
    bool rounding = p->reference_residual <= fmax(p->tol, LEAST_RESIDUAL);
    wl_warn(run, "tol=%g was not reached: the residual is %.3g at step %d; %s", p->tol, residual,
            p->iterations,
            rounding ? "the rounding of floats keeps it there"
            : strcmp(wl_text(run, "iterations"), "auto") == 0
                ? "it falls too slowly, or not at all; a number for `iterations` goes further"
                : "that is the most that `iterations` allows");
}
