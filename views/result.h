// One run in full: its time and error, bars against the baseline and the CPU, the copies, its
// message and diagnosis, and the limits and hardware figures if there is room. Clear in 49 by 6
// cells. An estimate is marked, as is all that is drawn from it; the emulator's own time is not
// shown.
#pragma once
#include "lab/model/rows.h"
#include "views/canvas.h"

typedef struct {
    const record *row;               // final or provisional; NULL before the first run
    const record *baseline;          // or NULL; it gets no ratio unless it is of the same origin
    const record *recorded;          // or NULL: the same settings on a real card
    const record *recorded_baseline; // or NULL
    bool provisional;                // still being measured
} result_view;

// Returns the lines that it used.
int result_draw(const result_view *v, const canvas *c);
void result_print(const result_view *v, const display *d, FILE *stream);
