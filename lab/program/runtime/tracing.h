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
bool shapes_equal(const wl_shape *a, const wl_shape *b);
// Reports those faults that are new, and returns whether any has ended a block.
bool tracing_tell_faults(kernel_info *k, const finding_list *findings);
void tracing_finish(void); // reports each kernel's summary, accesses and costs

// checking.c. Where faults are looked for apart from the counts, it decides which launches and how
// much of them, and keeps the kernel's `checked`.
bool checking_is_apart(const wl_shape *shape);
void checking_launch(kernel_info *k, const grid_launch *launch, const char *values,
                     finding_list *findings);

// snapshot.c. These trace the launch in a copy of the process, so that nothing changes here.
// Adds a summary and the faults that so many steps find, and returns the steps taken.
double snapshot_check(const kernel_info *k, const grid_launch *launch, double steps,
                      finding_list *findings);
// Fills in the trace from `obstacle` to `findings`.
void snapshot_trace(const kernel_info *k, const grid_launch *launch, launch_trace *trace);
