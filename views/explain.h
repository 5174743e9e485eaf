// The Explain view: what a trace found, beside the kernel's source. Each line has its share of the
// estimated time, the cost of its requests to memory and its active lanes; faults stand under their
// lines; and the selected access is drawn lane by lane. Below are the solve's totals and limits.
#pragma once
#include "lab/base/record.h"
#include "lab/model/findings.h"
#include "views/canvas.h"

typedef struct explanation explanation;

// `trace`, or NULL, is the trace's row, and `text` the file that findings_file names. `row`, or
// NULL, is a run of the same settings: it gives its time, hardware figures and diagnosis, and what
// `trace` lacks. It keeps no pointer to its arguments.
// The selection starts on the first fault, or else on the line that wastes most.
explanation *explanation_of_trace(const char *text, const finding_list *findings,
                                  const record *trace, const record *row);
void explanation_free(explanation *x); // takes NULL

// Steps through the accesses, faults and costly lines in the order of the file, and stops at the
// ends.
void explanation_move(explanation *x, long steps);
void explanation_click(explanation *x, int y); // selects at a line of the latest drawing
// The selected line (0 if nothing was found), and its setter, which takes the nearest that has a
// finding. They keep the place across traces.
int explanation_line(const explanation *x);
void explanation_select(explanation *x, int line);

// Fits any size; clear at 50 by 8, and complete from 78 by 20.
void explanation_draw(explanation *x, const canvas *c);
// Only the source, with each line's share of the time, and its waste and faults below it. It shows
// the costliest stretch, moved by `scroll` lines, which it cuts to what is possible.
void explanation_draw_costs(const explanation *x, const canvas *c, int *scroll);
// Prints the whole file with its counts and faults, the selected line's lanes, and the figures.
void explanation_print(const explanation *x, const display *d, FILE *stream);
