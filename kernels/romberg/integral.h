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

// f, compiled for the host.
struct integrand {
    double (*at)(double x);
    long double (*precisely_at)(long double x);
    double (*sum)(double first, double stride, int count, double h, double a);
};

// The corner of the Romberg table that a panel's level sums give, in units of h.
double integral_extrapolate(const double *sums, int levels);

// Reports `method_error`, and warns if the reference is far from the integral. `coarser` is the
// answer with one level less, or NaN.
void integral_judge_method(wl_run *run, long double coarser);
// What an error of the method is relative to, where `scale` is the integral of |f|.
double integral_size(long double value, double scale);

// The hooks of wl_experiment, for a wl_state that is an `integral`.
void integral_reference(wl_run *run);
wl_verdict integral_compare(wl_run *run);
double integral_cpu(wl_run *run);
