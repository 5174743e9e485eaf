// What kernels expect of the standard headers. Neither NVRTC nor the
// emulator has those headers, so on both devices each of their names leads
// here. It also drops hints that an old card or compiler cannot take.
#pragma once

#define WARPLAB 1

// The 64-bit types are those that the toolkit's own headers declare under
// NVRTC.
typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef long long int64_t;
typedef unsigned char uint8_t;
typedef unsigned short uint16_t;
typedef unsigned uint32_t;
typedef unsigned long long uint64_t;
typedef int64_t intptr_t;
typedef uint64_t uintptr_t;
typedef unsigned short ushort;
typedef unsigned uint;
typedef unsigned long ulong;

#ifdef __CUDACC_RTC__
// This needs compute capability 7.0. Without it, a thread that indexes the
// parameter works on a copy in local memory.
#if __CUDA_ARCH__ < 700
#undef __grid_constant__
#define __grid_constant__
#endif
// NVRTC 12.0 crashes on some such functions when it compiles for 9.0.
#if __CUDACC_VER_MAJOR__ == 12 && __CUDACC_VER_MINOR__ == 0 &&             \
    __CUDA_ARCH__ >= 900
#undef __noinline__
#define __noinline__
#endif
#endif

#ifndef NULL
#define NULL 0
#endif

#ifdef __CUDACC_RTC__
// The toolkit's own headers define some of these again, in other words.
#pragma nv_diag_suppress 47
#endif
#define CHAR_BIT 8
#define UCHAR_MAX 255
#define SHRT_MAX 32767
#define SHRT_MIN (-32768)
#define USHRT_MAX 65535
#define INT_MAX 2147483647
#define INT_MIN (-INT_MAX - 1)
#define UINT_MAX 4294967295U
#define LONG_MAX 9223372036854775807L
#define LONG_MIN (-LONG_MAX - 1)
#define ULONG_MAX 18446744073709551615UL
#define LLONG_MAX 9223372036854775807LL
#define LLONG_MIN (-LLONG_MAX - 1)
#define ULLONG_MAX 18446744073709551615ULL
#define INT32_MAX INT_MAX
#define INT32_MIN INT_MIN
#define UINT32_MAX UINT_MAX
#define INT64_MAX LLONG_MAX
#define INT64_MIN LLONG_MIN
#define UINT64_MAX ULLONG_MAX
#define SIZE_MAX ULONG_MAX
#define INT64_C(number) number##LL
#define UINT64_C(number) number##ULL

#define FLT_MAX 0x1.fffffep127f
#define FLT_MIN 0x1p-126f
#define FLT_EPSILON 0x1p-23f
#define DBL_MAX 0x1.fffffffffffffp1023
#define DBL_MIN 0x1p-1022
#define DBL_EPSILON 0x1p-52
#ifdef __CUDACC_RTC__
#define INFINITY __int_as_float(0x7f800000)
#define NAN __int_as_float(0x7fc00000)
#else
#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")
#endif
#define HUGE_VALF INFINITY
#define HUGE_VAL ((double)INFINITY)
#define CUDART_INF_F INFINITY
#define CUDART_INF HUGE_VAL
#define CUDART_NAN_F NAN

#define M_E 2.71828182845904523536
#define M_LOG2E 1.44269504088896340736
#define M_LOG10E 0.43429448190325182765
#define M_LN2 0.69314718055994530942
#define M_LN10 2.30258509299404568402
#define M_PI 3.14159265358979323846
#define M_PI_2 (M_PI / 2)
#define M_PI_4 (M_PI / 4)
#define M_1_PI 0.31830988618379067154
#define M_2_PI (2 * M_1_PI)
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 (M_SQRT2 / 2)
#define CUDART_PI M_PI
#define CUDART_PI_F ((float)M_PI)

// cuComplex.h
#define WARPLAB_COMPLEX(Complex, Real, f)                                  \
    typedef Real##2 Complex;                                               \
    __device__ inline Complex make_##Complex(Real re, Real im) {           \
        return {re, im};                                                   \
    }                                                                      \
    __device__ inline Real cuCreal##f(Complex a) { return a.x; }           \
    __device__ inline Real cuCimag##f(Complex a) { return a.y; }           \
    __device__ inline Real cuCabs##f(Complex a) {                          \
        return hypot##f(a.x, a.y);                                         \
    }                                                                      \
    __device__ inline Complex cuConj##f(Complex a) { return {a.x, -a.y}; } \
    __device__ inline Complex cuCadd##f(Complex a, Complex b) {            \
        return {a.x + b.x, a.y + b.y};                                     \
    }                                                                      \
    __device__ inline Complex cuCsub##f(Complex a, Complex b) {            \
        return {a.x - b.x, a.y - b.y};                                     \
    }                                                                      \
    __device__ inline Complex cuCmul##f(Complex a, Complex b) {            \
        return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x};             \
    }                                                                      \
    __device__ inline Complex cuCfma##f(Complex a, Complex b, Complex c) { \
        return cuCadd##f(cuCmul##f(a, b), c);                              \
    }
WARPLAB_COMPLEX(cuDoubleComplex, double, )
WARPLAB_COMPLEX(cuFloatComplex, float, f)
typedef cuFloatComplex cuComplex;
#define make_cuComplex make_cuFloatComplex

namespace std {
using ::int8_t, ::int16_t, ::int32_t, ::int64_t, ::intptr_t, ::ptrdiff_t;
using ::sin, ::cos, ::tan, ::asin, ::acos, ::atan, ::atan2, ::sinh, ::cosh,
    ::tanh;
using ::uint8_t, ::uint16_t, ::uint32_t, ::uint64_t, ::uintptr_t, ::size_t;

using ::abs, ::fabs, ::floor, ::ceil, ::round, ::trunc, ::rint, ::fmod,
    ::copysign;
using ::asinh, ::acosh, ::atanh, ::erf, ::erfc, ::tgamma, ::lgamma, ::ldexp,
    ::frexp;
using ::exp, ::exp2, ::expm1, ::log, ::log2, ::log10, ::log1p, ::pow,
    ::sqrt, ::cbrt, ::hypot;
using ::fma, ::fmin, ::fmax, ::isnan, ::isinf, ::isfinite, ::signbit,
    ::printf, ::memcpy, ::memset;

template <class T> __device__ constexpr T min(T a, T b) {
    return b < a ? b : a;
}
template <class T> __device__ constexpr T max(T a, T b) {
    return a < b ? b : a;
}
template <class T> __device__ constexpr T clamp(T x, T low, T high) {
    return x < low ? low : high < x ? high : x;
}
template <class T> __device__ void swap(T &a, T &b) {
    T old = a;
    a = b;
    b = old;
}

template <class T> struct numeric_limits;
#define WARPLAB_LIMITS(T, least, bottom, top, step)                        \
    template <> struct numeric_limits<T> {                                 \
        __device__ static constexpr T min() { return least; }              \
        __device__ static constexpr T lowest() { return bottom; }          \
        __device__ static constexpr T max() { return top; }                \
        __device__ static constexpr T epsilon() { return step; }           \
        __device__ static T infinity() {                                   \
            return step > 0 ? (T)(step * INFINITY) : 0;                    \
        }                                                                  \
    }
WARPLAB_LIMITS(int, INT_MIN, INT_MIN, INT_MAX, 0);
WARPLAB_LIMITS(unsigned, 0, 0, UINT_MAX, 0);
WARPLAB_LIMITS(long, LONG_MIN, LONG_MIN, LONG_MAX, 0);
WARPLAB_LIMITS(unsigned long, 0, 0, ULONG_MAX, 0);
WARPLAB_LIMITS(int64_t, INT64_MIN, INT64_MIN, INT64_MAX, 0);
WARPLAB_LIMITS(uint64_t, 0, 0, UINT64_MAX, 0);
WARPLAB_LIMITS(float, FLT_MIN, -FLT_MAX, FLT_MAX, FLT_EPSILON);
WARPLAB_LIMITS(double, DBL_MIN, -DBL_MAX, DBL_MAX, DBL_EPSILON);
} // namespace std
