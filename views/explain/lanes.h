// One kind of memory access on one line, from an `access` finding of the tracer: what a request
// costs, and a drawing of where each of a warp's 32 lanes goes.
#pragma once
#include "lab/model/findings.h"
#include "views/canvas.h"
#include "views/format.h"

// "32/4 sectors" (taken, and ideal), "31 conflicts", "32 in a queue" and so on, for the mean
// request.
figure access_cost(const access_finding *access);
double access_excess(const access_finding *access); // its waste, over what it needs
style access_style(const access_finding *access);   // good, warning or bad
// The cost in a sentence, which is longer if there is `room`. The caller frees it.
char *access_sentence(const access_finding *access, bool room);

// Draws the sector, bank or address of each lane and, if there is room, how those are used. Needs
// 40 by 2 cells. Returns the lines that it takes of `most`, so a canvas of height 0 only counts.
int lanes_draw(const access_finding *access, const canvas *c, int most);
