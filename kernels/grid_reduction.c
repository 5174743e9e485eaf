#include "kernels/grid_reduction.h"

#include "kernels/common.h"
#include <limits.h>
#include <math.h>

enum { MOST_SLOTS = 1 << 20 };

int grid_reduction_splits(const wl_plan *plan, workload w) {
    return (int)clamped(plan->blocks / w.groups, 1, smaller(w.pieces, MOST_SLOTS / w.sums));
}

grid_reduction grid_reduction_make(wl_run *run, const wl_plan *plan, workload w) {
    const wl_limits *limits = wl_device_limits(run);
    grid_reduction r = {grid_reduction_splits(plan, w)};
    if (r.splits == 1)
        return r;
    r.slots = wl_scratch(run, "slots", w.sums * r.splits * w.size);
    // With no tickets, a block of each group waits for the rest. That needs a device on which
    // blocks run side by side, and an SM left free however they are placed.
    bool may_wait = limits->cooperative && limits->sms > 1 &&
                    (w.groups == 1 || w.groups * r.splits <= limits->sms);
    if (!may_wait)
        r.tickets = wl_scratch(run, "tickets", w.sums * sizeof(unsigned));
    return r;
}

// A large L2 has two halves, each of which keeps copies of what its SMs read from the other. So it
// holds less than its size, and what every SM reads counts twice.

bool fits_l2(const wl_run *run, double bytes) {
    return bytes <= 0.75 * (double)wl_device_limits(run)->l2_bytes;
}

unsigned l2_keep_fraction(const wl_run *run, double streamed, double shared) {
    double room = 0.55 * (double)wl_device_limits(run)->l2_bytes - 2 * shared;
    return (unsigned)(UINT_MAX * fmin(fmax(room, 0) / fmax(streamed, 1), 1));
}
