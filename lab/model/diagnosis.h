// What most likely limits a run: a kind, and one plain sentence.
#pragma once
#include "lab/base/record.h"
#include "lab/model/findings.h"

typedef enum {
    LIMIT_MEMORY, // the card's, or the host link
    LIMIT_L2,
    LIMIT_SHARED, // shared memory and the L1, which are one unit
    LIMIT_ARITHMETIC,
    LIMIT_LATENCY,
    LIMIT_LAUNCH,
    LIMIT_CPU,
    LIMIT_UNKNOWN,
} limit_kind;
extern const char *const limit_names[LIMIT_UNKNOWN + 1]; // as in the `limited_by` column
limit_kind row_limit(const record *row);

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

// Sets `limited_by` and `diagnosis`. False if the figures show nothing.
bool diagnose_run(record *row, const run_figures *figures);

// What the estimator knows of a solve.
typedef struct {
    double us[LIMIT_CPU]; // its time if each limit were the only one
    double launches, active_lanes_pct;
    double blocks, warps, resident_blocks; // of its longest launch; the warps are a block's
    double sms, block_start_us;
    bool over_link;
} limit_figures;

// These set the same two columns: from the largest limit, or from the accesses that waste most of
// a limit (of any, for LIMIT_UNKNOWN). False if there is nothing to say.
bool diagnose_limits(record *row, const limit_figures *figures, const finding_list *findings);
bool diagnose_waste(record *row, limit_kind limit, const finding_list *findings);
bool blame(record *row, limit_kind limit, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

// A row's `diagnosis`, or a better one where a trace of the same settings shows wasted accesses.
// The row may be empty. The caller frees the sentence.
char *diagnose_trace(const record *row, const finding_list *findings);
