// Small helpers for all of the console.
#pragma once
#include <stdlib.h>

// Frees `*text` and puts `with`, which may be NULL, in its place.
static inline void text_replace(char **text, char *with) {
    free(*text);
    *text = with;
}

// `low` wins if the two limits cross.
static inline int clamp(int value, int low, int high) {
    value = value > high ? high : value;
    return value < low ? low : value;
}
