// The value of a C expression that consists of numbers, parentheses and + - * / << >>.
#pragma once
#include "lab/base/tokens.h"
#include "lab/program/outline.h"

// Reads the longest such expression from `*t` that ends before `limit`, and leaves `*t` after it.
// Sets the constant's value, suffix and `real`, and gives the expression's end; or else NULL.
const char *arithmetic_read(token *t, const char *limit, constant *c);
