// The elements of arrays, for every wl_type.
#pragma once
#include "lab/warplab.h"

// Holds any element exactly, a 64-bit integer too.
typedef long double _Complex element_value;

// Room for one element of any type.
typedef union {
    int32_t int32;
    int64_t int64;
    uint16_t bits16;
    float single;
    double real;
    double _Complex pair;
    long double extended;
} any_element;

typedef struct {
    const char *name; // as in "beyond the range of a float"
    size_t size;
    bool integer;
    long double least, most; // finite values; of each part, for a complex number
} element_type;

bool element_type_exists(wl_type type);
const element_type *element_type_of(wl_type type);

element_value element_get(wl_type type, const void *values, int64_t index);
// Rounds to the nearest. An integer stops at the ends of its range; a real drops an imaginary part.
void element_set(wl_type type, void *values, int64_t index, element_value value);
// NULL if `value` can be stored, with rounding in a floating type. Else what is wrong with it, to
// stand before the type's name: "is beyond the range of".
const char *element_misfit(wl_type type, element_value value);
