// CUDA's complex numbers.
#pragma once
#include "cuda_runtime.h"
#include <math.h>

// A division scales both sides first, so that no square overflows.
// clang-format off
#define EMULATOR_COMPLEX(Complex, Real, f)                                                         \
    typedef Real##2 Complex;                                                                       \
    inline Complex make_##Complex(Real re, Real im) { return {re, im}; }                           \
    inline Real cuCreal##f(Complex a) { return a.x; }                                              \
    inline Real cuCimag##f(Complex a) { return a.y; }                                              \
    inline Real cuCabs##f(Complex a) { return hypot##f(a.x, a.y); }                                \
    inline Complex cuConj##f(Complex a) { return {a.x, -a.y}; }                                    \
    inline Complex cuCadd##f(Complex a, Complex b) { return {a.x + b.x, a.y + b.y}; }              \
    inline Complex cuCsub##f(Complex a, Complex b) { return {a.x - b.x, a.y - b.y}; }              \
    inline Complex cuCmul##f(Complex a, Complex b) {                                               \
        return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x};                                     \
    }                                                                                              \
    inline Complex cuCfma##f(Complex a, Complex b, Complex c) {                                    \
        return cuCadd##f(cuCmul##f(a, b), c);                                                      \
    }                                                                                              \
    inline Complex cuCdiv##f(Complex a, Complex b) {                                               \
        Real scale = 1 / (fabs##f(b.x) + fabs##f(b.y));                                            \
        a = {a.x * scale, a.y * scale}, b = {b.x * scale, b.y * scale};                            \
        Complex top = cuCmul##f(a, cuConj##f(b));                                                  \
        return {top.x / (b.x * b.x + b.y * b.y), top.y / (b.x * b.x + b.y * b.y)};                 \
    }
EMULATOR_COMPLEX(cuDoubleComplex, double, )
EMULATOR_COMPLEX(cuFloatComplex, float, f)
typedef cuFloatComplex cuComplex;
// clang-format on
inline cuComplex make_cuComplex(float re, float im) { return {re, im}; }
inline cuDoubleComplex cuComplexFloatToDouble(cuComplex a) { return {a.x, a.y}; }
inline cuComplex cuComplexDoubleToFloat(cuDoubleComplex a) { return {(float)a.x, (float)a.y}; }
