// How `tol` chooses romberg's levels: the CPU adds one at a time until the answer is close enough.
#include "kernels/romberg/integral.h"
#include <math.h>

// Where `levels` is auto, the search ends here: the CPU has then worked for some seconds.
#define MOST_AUTOMATIC_INTERVALS ((int64_t)1 << 26)

void integral_set_levels(integral *p, int levels) {
    p->levels = levels;
    p->intervals = p->panels << (levels - 1);
    p->h = (p->b - p->a) / (double)p->intervals;
}

void integral_choose_levels(wl_run *run) {
    integral *p = wl_state(run);
    int64_t asked = wl_integer(run, "levels");
    int64_t most_intervals = asked == WL_AUTO ? MOST_AUTOMATIC_INTERVALS : MOST_INTERVALS;
    for (int levels = 1;; levels++) {
        integral_set_levels(p, levels);
        if (wl_failed(run) || !integral_add_up(run))
            return;
        method_verdict v = integral_judge_method(run);
        // A few roundings are left for the device, which adds in another order.
        bool done = v.sees_f && (v.error + v.rounding <= p->tol || v.error <= v.rounding);
        if (done || isfinite(v.bad_x) || levels == wl_or(asked, MOST_LEVELS) ||
            2 * p->intervals > most_intervals)
            break;
    }
    wl_resolve(run, "levels", p->levels);
}

void integral_judge_tol(wl_run *run, double difference) {
    const integral *p = wl_state(run);
    double error = p->method.error + wl_relative(difference, integral_size(p->reference, p->scale));
    if (isfinite(p->method.bad_x))
        wl_warn(run, "tol=%g was not reached", p->tol);
    else if (error > p->tol)
        wl_warn(run, "tol=%g was not reached: the error is about %.2g at levels=%d; %s", p->tol,
                error, p->levels,
                p->method.error <= p->method.rounding || p->method.error <= p->tol
                    ? "that is the rounding of doubles"
                    : "give a larger `levels`, unless f has a pole");
}
