#include "kernels/frames/values.h"

#include "kernels/common.h"
#include <tgmath.h>

// A hash of the index, so elements do not depend on each other. It keeps to 32 bits, which SIMD
// units can multiply.
static inline int32_t hashed(uint64_t key, uint32_t index) {
    uint32_t bits = index * 0x9e3779b9U + (uint32_t)key;
    bits = (bits ^ (bits >> 16) ^ (uint32_t)(key >> 32)) * 0x7feb352dU;
    bits = (bits ^ (bits >> 15)) * 0x846ca68bU;
    return (int32_t)(1 + (((bits >> 8) * LARGEST_INPUT) >> 24));
}

int32_t frame_input(uint64_t key, int64_t i) { return hashed(key, (uint32_t)i); }

VECTORISED void frame_fill(int32_t *values, uint64_t key, int64_t first, int count) {
#pragma omp simd
    for (int i = 0; i < count; i++)
        values[i] = hashed(key, (uint32_t)first + i);
}

#define STEP(x) atan(tgamma(sqrt(acosh(3.141592653589793 * (x) / 0.7))))

double frame_function(double x, int rounds) {
    for (int i = 0; i < rounds; i++)
        x += STEP(x);
    return x;
}

long double frame_function_precisely(long double x, int rounds) {
    for (int i = 0; i < rounds; i++)
        x += STEP(x);
    return x;
}
