// How far Romberg's answer is from the integral. Its own table cannot tell: every level has the
// same blind spots, so the levels of an aliased f agree perfectly. A second rule looks off the
// grid.
#include "kernels/common.h"
#include "kernels/romberg/integral.h"
#include <math.h>
#include <string.h>

// A relative error above this gets a warning.
#define CONVERGED 1e-6

enum { NODES = 8, FIRST_CELLS = 1 << 12, MOST_CELLS = 1 << 20, PARTS = 64 };

// Half of the 8-point Gauss-Legendre rule on [-1, 1]; the other half is its mirror image.
static const struct {
    double x, weight;
} gauss[NODES / 2] = {{0.18343464249564980494, 0.36268378337836198297},
                      {0.52553240991632898582, 0.31370664587788728734},
                      {0.79666647741362673959, 0.22238103445337447054},
                      {0.96028985649753623168, 0.10122853629037625915}};

typedef struct {
    long double value, magnitude; // the integrals of f and of |f|
    double bad_x;                 // the lowest at which f is not finite, or infinity
} survey;

static void add_cell(const integral *p, double from, double to, survey *s) {
    double half = (to - from) / 2;
    for (int node = 0; node < NODES; node++) {
        double x = from + half * (1 + (node % 2 ? 1 : -1) * gauss[node / 2].x);
        long double term = (long double)p->compiled->at(x) * gauss[node / 2].weight * half;
        if (!isfinite(term)) {
            s->bad_x = fmin(s->bad_x, x);
            continue;
        }
        s->value += term;
        s->magnitude += fabsl(term);
    }
}

// The last cell is shorter by an irrational share. So the cells are in step with no period of f,
// and the two sides of a pole in the middle do not cancel.
static survey look_off_the_grid(wl_run *run, int64_t cells) {
    const integral *p = wl_state(run);
    double width = (p->b - p->a) / ((double)cells - (M_SQRT2 - 1));
    survey parts[PARTS], all = {.bad_x = INFINITY};
#pragma omp parallel for schedule(dynamic)
    for (int part = 0; part < PARTS; part++) {
        survey own = {.bad_x = INFINITY};
        int64_t end = wl_progress(run, 1) ? cells / PARTS * (part + 1) : 0;
        for (int64_t i = cells / PARTS * part; i < end; i++)
            add_cell(p, fma((double)i, width, p->a),
                     i + 1 == cells ? p->b : fma((double)(i + 1), width, p->a), &own);
        parts[part] = own;
    }
    for (const survey *s = parts; s < parts + PARTS; s++)
        all =
            (survey){all.value + s->value, all.magnitude + s->magnitude, fmin(all.bad_x, s->bad_x)};
    return all;
}

// An integral that cancels to nothing has no size of its own to be measured against.
double integral_size(long double value, double scale) {
    return fabsl(value) > 1e-9 * scale ? (double)fabsl(value) : scale;
}

static double apart(const integral *p, long double other, long double magnitude) {
    double size =
        integral_size(fmaxl(fabsl(p->reference), fabsl(other)), fmax(p->scale, (double)magnitude));
    return wl_relative((double)fabsl(p->reference - other), size);
}

method_verdict integral_judge_method(wl_run *run) {
    const integral *p = wl_state(run);
    double wanted = p->tol > 0 ? fmin(p->tol, CONVERGED) : CONVERGED;
    // Where the two rules disagree, the second is refined until it has more points than the first.
    int64_t cells = FIRST_CELLS;
    survey look = look_off_the_grid(run, cells);
    while (apart(p, look.value, look.magnitude) > wanted && cells * NODES < 4 * p->intervals &&
           cells < MOST_CELLS)
        look = look_off_the_grid(run, cells *= 4);
    double error = apart(p, look.value, look.magnitude);
    // With fewer points it may be the worse rule, and then the table's last two rows say more.
    if (cells * NODES < p->intervals && !isnan(p->coarser))
        error = fmin(error, apart(p, p->coarser, 0));
    return (method_verdict){error,
                            wl_relative(0x1p-51 * p->scale, integral_size(p->reference, p->scale)),
                            look.bad_x, 2 * p->scale >= look.magnitude,
                            fabsl(p->reference - look.value) <= p->tolerance * p->scale};
}

void integral_report_method(wl_run *run) {
    integral *p = wl_state(run);
    method_verdict v = p->method = integral_judge_method(run);
    bool saw_nothing = p->scale == 0 && p->a != p->b && strcmp(p->f, "0.0") != 0;
    wl_report(run, "method_error", saw_nothing || isfinite(v.bad_x) ? NAN : v.error);
    if (saw_nothing)
        wl_warn(run, "f was 0 at every point, so a peak between two of them would be missed");
    else if (isfinite(v.bad_x))
        wl_warn(run, "f is not finite at x = %.6g, between the points", v.bad_x);
    else if (p->tol == 0 && v.error > CONVERGED && !v.within_tolerance)
        wl_warn(
            run,
            "not converged: a look off the grid differs by %.3g%%; add levels or panels, unless "
            "f has a pole",
            100 * v.error);
}
