// The value of a C expression of numbers, parentheses, arithmetic, comparisons and logic.
#pragma once
#include "lab/base/tokens.h"

typedef struct {
    long double value; // holds every 64-bit integer; NaN after a division by 0 or an overflow
    bool real;
} number;

typedef struct {
    // Gives the value of a word or a quoted text, or false. If NULL, there may be none of those.
    bool (*look_up)(void *context, token name, number *value);
    void *context;
    bool all_real; // so that 1 / 2 is 0.5
    number result;
    bool logical;   // it has a comparison, or a logical operator
    char suffix[4]; // the widest of its literals': "u", "f"
} arithmetic;

// Reads the longest such expression from `*t` that ends before `limit`, and gives its end, or NULL.
// It leaves `*t` after the expression, or at the token that it cannot take.
const char *arithmetic_read(token *t, const char *limit, arithmetic *a);

// A real gets the fewest digits that read back as the same double. The caller frees the text.
char *number_text(number n);
