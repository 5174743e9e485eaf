// One kind of memory access on one line, from an `access` finding of the tracer: what a request
// costs, and a drawing of where each of a warp's 32 lanes goes.
#pragma once
#include "lab/base/record.h"
#include "views/canvas.h"
#include "views/format.h"

// "32/4 sectors" (taken, and ideal), "31 conflicts" or "no conflict", for the mean request.
figure access_cost(const record *access);
style access_style(const record *access); // good, warning or bad
// The sectors beyond the ideal, or the bank conflicts, of the whole solve.
double access_waste(const record *access);
// The cost in a sentence, which is longer if there is `room`. The caller frees it.
char *access_sentence(const record *access, bool room);

// Draws the sector or bank of each lane and, if there is room, how those are used. Needs 40 by 2
// cells. Returns the lines that it takes of `most`, so a canvas of height 0 only counts.
int lanes_draw(const record *access, const canvas *c, int most);
