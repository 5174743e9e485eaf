// The kernels of a whole program's row: each with its launches, its shape and its time.
#pragma once
#include "lab/base/record.h"
#include "views/canvas.h"

// Draws a line for each from line `top`; if there are more than `most`, for the slowest. Returns
// the lines that it took: 0 for any other row.
int result_kernels_draw(const record *row, const canvas *c, int top, int most);
