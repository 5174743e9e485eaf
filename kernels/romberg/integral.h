// romberg's problem and its host side: the reference, the verdict and the OpenMP version.
//
// Points are numbered 0 to `intervals` over all panels. Level 0 of a panel is its two ends, at half
// weight, and each further level is the midpoints that it adds to the levels before.
#pragma once
#include "lab/warplab.h"

enum { MOST_LEVELS = 30 };

typedef struct {
    double a, b, h; // point j is fma(j, h, a), and the last is b
    int64_t panels, intervals;
    int levels;
    char f[8192]; // as expression_translate spells it

    // Set by integral_reference.
    const struct integrand *compiled;
    long double reference;
    double scale; // the integral of |f|
    double tolerance;
} integral;

// The corner of the Romberg table that a panel's level sums give, in units of h.
double integral_extrapolate(const double *sums, int levels);

// The hooks of wl_experiment, for a wl_state that is an `integral`.
void integral_reference(wl_run *run);
wl_verdict integral_compare(wl_run *run);
double integral_cpu(wl_run *run);
