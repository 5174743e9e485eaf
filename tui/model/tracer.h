// On a GPU, traces the selected run while nothing is measured, so that its limits can be shown. It
// uses the workspace's second worker: a compile cannot be cancelled, and would hold up the next
// run.
#pragma once
#include "tui/model/workspace.h"

// Starts as zeros.
typedef struct {
    tab *tab;   // NULL while there is no job
    size_t row; // of its own runs
} tracer;

// Takes the worker's events. If `idle` it starts the next job, and otherwise ends the present one.
void tracer_update(tracer *t, const workspace *w, bool idle);
