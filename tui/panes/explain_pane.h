// The Explain view: the runner's latest trace, beside the kernel's source.
#pragma once
#include "tui/model/runner.h"
#include "tui/panes/pane.h"
#include "views/explain.h"

// Starts as zeros.
typedef struct {
    char *line_wanted; // by a lesson, until the next drawing; or NULL
    explanation *explanation;
    char *source; // what that was made from: a file, a trace and a row, which is only compared
    unsigned trace_serial;
    const record *row;
} explain_pane;

// Returns a caption, which the caller frees.
char *explain_pane_draw(explain_pane *p, const runner *r, hotspots *spots, const canvas *area);
void explain_pane_free(explain_pane *p);
