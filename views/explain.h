// The Explain view: what a trace found, beside the kernel's source. Each line has its sectors per
// request against the ideal, its bank conflicts and its active lanes; faults stand under their
// lines; and the selected access is drawn lane by lane.
#pragma once
#include "lab/base/record.h"
#include "lab/model/findings.h"
#include "views/canvas.h"

typedef struct explanation explanation;

// `text` is the file that was traced (the trace row's `source`).
// `row`, or NULL, is a measured run of the same settings: it gives the
// hardware figures and the diagnosis. It keeps no pointer to its arguments.
// The selection starts on the first fault, or else on the access that wastes most.
explanation *explanation_new(const char *text, const finding_list *findings, const record *row);
void explanation_free(explanation *x); // takes NULL

// Steps through the accesses and faults in the order of the file, and stops at the ends.
void explanation_move(explanation *x, long steps);
void explanation_click(explanation *x, int y); // selects at a line of the latest drawing
// The selected line (0 if nothing was found), and its setter, which takes the nearest that has a
// finding. They keep the place across traces.
int explanation_line(const explanation *x);
void explanation_select(explanation *x, int line);

// Fits any size; clear at 50 by 8, and complete from 78 by 20.
void explanation_draw(explanation *x, const canvas *c);
// Prints the whole file with its counts and faults, the selected line's lanes, and the figures.
void explanation_print(const explanation *x, const display *d, FILE *stream);
