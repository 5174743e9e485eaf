// Half precision. Each operation is done in double, which is exact enough, and rounded once.
#pragma once
#pragma GCC system_header
#include "cuda_runtime.h"
#include <math.h>
#include <type_traits>

// Rounds to the nearest, and a tie to the even one. A carry runs on into the exponent by itself.
inline unsigned short emulator_half_bits(double x) {
    unsigned sign = signbit(x) ? 0x8000 : 0;
    if (!(fabs(x) < 65520))
        return x != x ? 0x7fff : sign | 0x7c00;
    int exponent = fabs(x) < 0x1p-14 ? -14 : ilogb(x);
    return sign | (((exponent + 14) << 10) + (int)rint(ldexp(fabs(x), 10 - exponent)));
}

struct __half_raw {
    unsigned short x;
};
struct __half {
    unsigned short bits;
    __half() = default;
    __half(__half_raw raw) : bits(raw.x) {}
    template <class T, class = typename std::enable_if<std::is_arithmetic<T>::value>::type>
    __half(T x) : bits(emulator_half_bits((double)x)) {}
    operator __half_raw() const { return {bits}; }
    operator float() const {
        int exponent = bits >> 10 & 31, fraction = bits & 1023;
        float size = exponent == 31 ? (fraction ? NAN : INFINITY)
                     : exponent     ? (1024 + fraction) * 0x1p-25f * (1 << exponent)
                                    : fraction * 0x1p-24f;
        return bits >> 15 ? -size : size;
    }
};
struct alignas(4) __half2 {
    __half x, y;
    __half2() = default;
    __half2(__half x, __half y) : x(x), y(y) {}
};
typedef __half half;
typedef __half2 half2;

// clang-format off
#define EMULATOR_HALF_ARITHMETIC(name, op)                                                         \
    inline half __h##name(half a, half b) { return (double)a op (double)b; }                       \
    inline half2 __h##name##2(half2 a, half2 b) { return {__h##name(a.x, b.x), __h##name(a.y, b.y)}; } \
    inline half operator op(half a, half b) { return __h##name(a, b); }                            \
    inline half2 operator op(half2 a, half2 b) { return __h##name##2(a, b); }                      \
    inline half &operator op##=(half &a, half b) { return a = a op b; }                            \
    inline half2 &operator op##=(half2 &a, half2 b) { return a = a op b; }
EMULATOR_HALF_ARITHMETIC(add, +) EMULATOR_HALF_ARITHMETIC(sub, -)
EMULATOR_HALF_ARITHMETIC(mul, *) EMULATOR_HALF_ARITHMETIC(div, /)
#define EMULATOR_HALF_TEST(name, op) inline bool __h##name(half a, half b) { return (float)a op (float)b; }
EMULATOR_HALF_TEST(eq, ==) EMULATOR_HALF_TEST(ne, !=) EMULATOR_HALF_TEST(lt, <)
EMULATOR_HALF_TEST(le, <=) EMULATOR_HALF_TEST(gt, >) EMULATOR_HALF_TEST(ge, >=)
#define EMULATOR_HALF_FUNCTION(name, name2, value)                                                 \
    inline half name(half h) { double x = h; return value; }                                       \
    inline half2 name2(half2 h) { return {name(h.x), name(h.y)}; }
EMULATOR_HALF_FUNCTION(__hneg, __hneg2, -x) EMULATOR_HALF_FUNCTION(__habs, __habs2, fabs(x))
EMULATOR_HALF_FUNCTION(hsqrt, h2sqrt, sqrt(x)) EMULATOR_HALF_FUNCTION(hrsqrt, h2rsqrt, 1 / sqrt(x))
EMULATOR_HALF_FUNCTION(hexp, h2exp, exp(x)) EMULATOR_HALF_FUNCTION(hlog, h2log, log(x))
EMULATOR_HALF_FUNCTION(hsin, h2sin, sin(x)) EMULATOR_HALF_FUNCTION(hcos, h2cos, cos(x))
EMULATOR_HALF_FUNCTION(hrcp, h2rcp, 1 / x)
    // clang-format on

    inline half
    operator-(half a) {
    return __hneg(a);
}
inline half __hmax(half a, half b) { return fmaxf(a, b); }
inline half __hmin(half a, half b) { return fminf(a, b); }
inline half __hfma(half a, half b, half c) { return (double)a * (double)b + (double)c; }
inline half2 __hfma2(half2 a, half2 b, half2 c) {
    return {__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)};
}

inline half __float2half(float x) { return x; }
inline half __float2half_rn(float x) { return x; }
inline half __double2half(double x) { return x; }
inline half __int2half_rn(int x) { return x; }
inline float __half2float(half h) { return h; }
inline int __half2int_rn(half h) { return (int)rintf(h); }
inline unsigned short __half_as_ushort(half h) { return h.bits; }
inline half __ushort_as_half(unsigned short bits) { return __half_raw{bits}; }
inline half2 make_half2(half x, half y) { return {x, y}; }
inline half2 __halves2half2(half x, half y) { return {x, y}; }
inline half2 __half2half2(half h) { return {h, h}; }
inline half2 __float2half2_rn(float x) { return {x, x}; }
inline half2 __floats2half2_rn(float x, float y) { return {x, y}; }
inline half2 __float22half2_rn(float2 f) { return {f.x, f.y}; }
inline float2 __half22float2(half2 h) { return {h.x, h.y}; }
inline half __low2half(half2 h) { return h.x; }
inline half __high2half(half2 h) { return h.y; }
inline float __low2float(half2 h) { return h.x; }
inline float __high2float(half2 h) { return h.y; }
