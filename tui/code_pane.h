// The two views of a kernel's text: Source, with its difference and compile errors, and Explain.
#pragma once
#include "lab/model/findings.h"
#include "tui/console.h"

// Each returns a caption for its frame, which the caller frees.
char *code_draw_source(console *c, const canvas *area);
char *code_draw_explain(console *c, const canvas *area);
void code_move(console *c, int right, int down); // in the one of the two that is on show
action code_toggle_difference;

// The file that runs for the form's settings, as the `source` column names it.
const char *code_source(const console *c);
void code_outdate(code_pane *code); // a file has changed
// Keeps the compiler's errors of a job that has just ended, or drops those that it has mended.
void code_note_errors(console *c, const record *row);

bool code_traced(const code_pane *code, const char *request);
// Moves the findings in. An empty row stands for a trace that was cancelled.
void code_take_trace(code_pane *code, const char *request, const record *row,
                     finding_list *findings);
void code_pane_free(code_pane *code);
