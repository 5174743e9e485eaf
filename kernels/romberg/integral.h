// romberg's problem and its host side: the reference, the verdict and the OpenMP version.
//
// Points are numbered 0 to `intervals` over all panels. Level 0 of a panel is its two ends, at half
// weight, and each further level is the midpoints that it adds to the levels before.
#pragma once
#include "lab/warplab.h"

enum { MOST_LEVELS = 30 };
#define MOST_INTERVALS ((int64_t)1 << 36)

// How far the reference is from the integral, by a second rule.
typedef struct {
    double error, rounding; // relative; the second is what doubles may add to any answer
    double bad_x;           // a point off the grid at which f is not finite, or infinity
    bool sees_f;            // the grid has found at least half of the integral of |f|
    bool within_tolerance;  // the two rules differ by no more than a kernel may
} method_verdict;

typedef struct {
    double a, b, h; // point j is fma(j, h, a), and the last is b
    int64_t panels, intervals;
    int levels;
    double tol;   // 0 for none
    char f[8192]; // as expression_translate spells it

    // Set by integral_add_up.
    const struct integrand *compiled;
    long double reference, coarser; // the second has one level less, or is NaN
    double scale;                   // the integral of |f|
    double tolerance;

    method_verdict method; // set by integral_report_method
} integral;

// f, compiled for the host.
struct integrand {
    double (*at)(double x);
    long double (*precisely_at)(long double x);
    double (*sum)(double first, double stride, int count, double h, double a);
};

// The corner of the Romberg table that a panel's level sums give, in units of h.
double integral_extrapolate(const double *sums, int levels);

void integral_set_levels(integral *p, int levels);
bool integral_add_up(wl_run *run); // computes the reference at the levels that are set
method_verdict integral_judge_method(wl_run *run);
// Reports `method_error`, and warns if the reference is far from the integral.
void integral_report_method(wl_run *run);

// Sets the fewest levels that reach `tol`, or those at which the search has ended.
void integral_choose_levels(wl_run *run);
// Warns if an answer that is `difference` from the reference has not reached `tol`.
void integral_judge_tol(wl_run *run, double difference);
// What an error of the method is relative to, where `scale` is the integral of |f|.
double integral_size(long double value, double scale);

// The hooks of wl_experiment, for a wl_state that is an `integral`.
void integral_reference(wl_run *run);
wl_verdict integral_compare(wl_run *run);
double integral_cpu(wl_run *run);
