// What mma.h and the program know of each other. It is both C and C++.
#pragma once

enum emulator_use { EMULATOR_MATRIX_A, EMULATOR_MATRIX_B, EMULATOR_ACCUMULATOR };
enum emulator_element_type {
    EMULATOR_OF_HALF,
    EMULATOR_OF_BFLOAT16,
    EMULATOR_OF_INT8,
    EMULATOR_OF_UINT8,
    EMULATOR_OF_TF32,
    EMULATOR_OF_DOUBLE,
    EMULATOR_OF_FLOAT,
    EMULATOR_OF_INT,
};

// A fragment's form is its type as a number, which the estimator can read in GCC's listing.
#define EMULATOR_FRAGMENT(use, type, m, n, k)                                                      \
    ((use) | (type) << 4 | (m) << 8 | (n) << 16 | (k) << 24)

#ifdef __cplusplus
extern "C" {
#endif
// All lanes of a warp call one together. `x` and `a` to `d` are the calling lane's elements.
#define EMULATOR_MATRIX_CALLS(prefix)                                                              \
    void prefix##load_matrix(const void *from, unsigned ldm, unsigned form, int by_rows, void *x); \
    void prefix##store_matrix(void *to, unsigned ldm, unsigned form, int by_rows, const void *x);  \
    void prefix##mma(unsigned a_form, unsigned c_form, unsigned d_form, int saturate,              \
                     const void *a, const void *b, const void *c, void *d);
EMULATOR_MATRIX_CALLS(emulator_)
EMULATOR_MATRIX_CALLS(emulator_trace_)
#ifdef __cplusplus
}
#endif
