// Traces the selected run while nothing is measured: for its limits, if it ran on a GPU, and for
// the costs of its lines. It uses the workspace's second worker, since a compile cannot be
// cancelled and would hold up the next run.
#pragma once
#include "lab/model/findings.h"
#include "tui/model/workspace.h"

// Starts as zeros.
typedef struct {
    bool wants_costs; // set before an update

    char *key;  // tells the settings and the code of the latest job; NULL if there is none
    bool busy;  // it has not ended
    record row; // its answer
    finding_list findings;
    unsigned serial; // differs for each job
} tracer;

// Takes the worker's events. If `idle` it starts the next job, and otherwise ends the present one.
void tracer_update(tracer *t, workspace *w, bool idle);
// It has findings, and they are about the kernel and the launch that made `row`.
bool tracer_explains(const tracer *t, const experiment_info *e, const record *row);
void tracer_free(tracer *t);
