// One plain sentence on what most likely limits a run. The caller frees it; it may be empty.
#pragma once
#include "lab/base/record.h"

// What the engine knows beyond the row. 0 or NaN where it does not.
typedef struct {
    int sms;
    double blocks, warps_per_sm; // of the largest launch
    double launches, launch_us;  // in a solve; and the cost of an empty one
    double cpu_share;            // of the timeline
    bool over_link;
    bool streams_data; // the solve sends its data out and back as it goes
    bool in_step;      // the blocks are resident together, as a cluster or a cooperative grid
    bool fits_cache;   // the data is read again and again, and fits the L2
} run_figures;

char *diagnose_run(const record *row, const run_figures *figures);

// A row's `diagnosis`, or a better one where a trace of the same settings shows wasted accesses.
// The row may be emulated, or NULL.
char *diagnose_trace(const record *row, const record_list *findings);
