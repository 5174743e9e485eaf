// Beside the result in a wide terminal: the source of the selected run, with what its lines cost.
#pragma once
#include "tui/model/tracer.h"
#include "tui/panes/pane.h"
#include "views/explain.h"

// Starts as zeros.
typedef struct {
    explanation *explanation;
    char *source;          // the file that it was made from,
    unsigned trace_serial; // and the trace
    int scroll;
} cost_pane;

// Returns a caption, which the caller frees; or NULL, with nothing drawn, if the tracer has nothing
// on the selected run.
char *cost_pane_draw(cost_pane *p, const tracer *t, const workspace *w, const canvas *area);
void cost_pane_free(cost_pane *p);
