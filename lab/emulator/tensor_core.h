// The arithmetic of an H100's tensor cores.
#pragma once
#include "lab/emulator/include/emulator_matrix.h"
#include <stdbool.h>
#include <stdint.h>

enum { MOST_ELEMENTS = 512 };

typedef struct {
    unsigned m, n, k;
} tensor_shape;

// Row after row, with no gaps.
typedef struct {
    enum emulator_element_type type;
    union {
        char bytes[MOST_ELEMENTS * 2];
        int8_t int8[MOST_ELEMENTS];
        uint8_t uint8[MOST_ELEMENTS];
        uint16_t narrow[MOST_ELEMENTS];
        uint32_t words[MOST_ELEMENTS / 2];
        int32_t ints[MOST_ELEMENTS / 2];
        float floats[MOST_ELEMENTS / 2];
        double doubles[MOST_ELEMENTS / 4];
    };
} tensor_matrix;

// d = a b + c, where the type of d is set.
void tensor_core_multiply(tensor_shape shape, const tensor_matrix *a, const tensor_matrix *b,
                          const tensor_matrix *c, bool saturate, tensor_matrix *d);
