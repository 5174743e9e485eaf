// How the estimator follows a tracer. With an observer, a tracer looks for no faults, and takes a
// small sample that is the same on every host.
#pragma once
#include "lab/emulator/module.h"
#include "lab/emulator/trace/lockstep.h"

typedef struct trace_observer trace_observer;
struct trace_observer {
    warp_listener steps; // first, so that its address is the observer's
    // A launch that is not `traced` has no blocks and no end.
    void (*begin_launch)(trace_observer *self, const host_module *m, size_t kernel,
                         const wl_shape *shape, bool traced);
    void (*begin_block)(trace_observer *self);
    // Returns the share of the block that has run, which is 1 unless it was `cut`.
    double (*end_block)(trace_observer *self, grid_part part, bool cut);
    // What was counted in each part, times its weight, makes the whole grid. Sites have their
    // lines.
    void (*end_launch)(trace_observer *self, const double weights[GRID_PARTS]);
    bool has_seen_enough; // once it sets this, no further block is traced
};

void tracer_observe(device *tracer, trace_observer *observer);
trace_observer *tracer_observer(device *tracer);
