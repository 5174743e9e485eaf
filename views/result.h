// One run in full: its time and error, bars against the baseline and the CPU, the copies, its
// message and diagnosis, and the hardware figures if there is room. Complete in 49 by 6 cells.
// An emulated time is named so, and gets no speed-up.
#pragma once
#include "lab/model/rows.h"
#include "views/canvas.h"

typedef struct {
    const record *row;               // final or provisional; NULL before the first run
    const record *baseline;          // or NULL; it gets no ratio unless it is from the same device
    const record *recorded;          // or NULL: the same settings on a real card
    const record *recorded_baseline; // or NULL
    bool provisional;                // still being measured
} result_view;

// Returns the lines that it used.
int result_draw(const result_view *v, const canvas *c);
void result_print(const result_view *v, const display *d, FILE *stream);
