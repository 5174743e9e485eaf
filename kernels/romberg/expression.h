// Checks the `f` that a user typed, token by token, and respells it for the compilers.
#pragma once
#include "lab/base/failure.h"

enum { EXPRESSION_LONGEST = 1000, EXPRESSION_DEEPEST = 50 };

// Returns one line that means the same in C and in CUDA, for the caller to free: an expression of
// a double `x` in which every value is a double. It holds only numbers, operators and calls of
// math functions, none of it copied from `text`. Spacing in `text` does not change it.
// For anything else it returns NULL, with a WL_BAD_INPUT sentence in `why`.
char *expression_translate(const char *text, failure *why);
