// Which of a program's launches are traced, and what their traces say of each kernel. A launch that
// is not traced takes the counts of the one that is most like it.
#pragma once
#include "lab/program/runtime/kernels.h"

struct launch_trace {
    wl_shape shape;
    uint64_t values_hash;
    char obstacle[160]; // why there are no counts; or ""
    launch_counts counts;
    request_cost total;
    finding_list findings;
    double weight, us; // how many such launches it has stood for, and their time
};

// The trace of this launch, which has not run yet, or of an earlier one.
launch_trace *tracing_sample(kernel_info *k, const grid_launch *launch, const char *values);
double trace_scale(const launch_trace *trace, const wl_shape *shape);
// The launch has run. Reports the new faults of its trace, if they are `wanted`, and returns
// whether one of them has ended a block.
bool tracing_account(kernel_info *k, launch_trace *trace, const wl_shape *shape, double us,
                     bool wanted);
void tracing_finish(void); // reports each kernel's summary, accesses and costs

// snapshot.c. Traces the launch in a copy of the process, so that nothing changes here. It fills in
// the trace from `obstacle` to `findings`.
void snapshot_trace(const kernel_info *k, const grid_launch *launch, launch_trace *trace);
