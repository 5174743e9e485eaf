// The difference between two texts, line by line.
#pragma once
#include "views/syntax.h"

// Positions count from 0. A line that was added has `before` -1, and one that was removed `after`.
typedef struct {
    int before, after;
} diff_step;

// Every line of both texts, in order, with as many as possible paired; where a change has both,
// removed lines come first. Changes of thousands of lines are not searched for pairs. The caller
// frees the steps.
diff_step *diff_lines(const code_text *before, const code_text *after, int *count);
