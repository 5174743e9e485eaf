// Integrals that are known exactly, for `truth_error`.
#pragma once
#include <stdbool.h>

// `f` is as expression_translate spells it. False if its integral over [a, b] is not known.
bool closed_form(const char *f, double a, double b, long double *value);
