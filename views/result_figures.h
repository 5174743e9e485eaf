// A run's answer, hardware figures, counts and the experiment's own columns, as labels and values.
#pragma once
#include "lab/base/record.h"
#include "views/canvas.h"

// Draws them across the canvas in columns, from line `top`. Returns the lines that all of them
// need. It leaves out those that the row `told`, or NULL, has had drawn.
int result_figures_draw(const record *row, const record *told, const canvas *c, int top);
