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
typedef int64_t intmax_t;
typedef uint64_t uintmax_t;
typedef long ssize_t;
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
// nvcc has these of GCC's, and NVRTC has not.
#define __builtin_popcount(x) __popc(x)
#define __builtin_popcountll(x) __popcll(x)
#define __builtin_clz(x) __clz(x)
#define __builtin_clzll(x) __clzll(x)
#define __builtin_ctz(x) (__ffs(x) - 1)
#define __builtin_ctzll(x) (__ffsll(x) - 1)
#define __builtin_offsetof(Type, member)                                   \
    ((size_t)__INTADDR__(&((Type *)0)->member))
#endif

// C++17 dropped this hint, but nvcc still takes it.
#define register

#ifndef offsetof
#define offsetof(Type, member) __builtin_offsetof(Type, member)
#endif
#ifndef NULL
#define NULL 0
#endif

#ifdef __CUDACC_RTC__
// The toolkit's own headers define some of these again, in other words.
#pragma nv_diag_suppress 47
#endif
#define CHAR_BIT 8
#define SCHAR_MAX 127
#define SCHAR_MIN (-128)
#define CHAR_MAX SCHAR_MAX
#define CHAR_MIN SCHAR_MIN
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
#define INT8_MAX SCHAR_MAX
#define INT8_MIN SCHAR_MIN
#define UINT8_MAX UCHAR_MAX
#define INT16_MAX SHRT_MAX
#define INT16_MIN SHRT_MIN
#define UINT16_MAX USHRT_MAX
#define INT32_MAX INT_MAX
#define INT32_MIN INT_MIN
#define UINT32_MAX UINT_MAX
#define INT64_MAX LLONG_MAX
#define INT64_MIN LLONG_MIN
#define UINT64_MAX ULLONG_MAX
#define SIZE_MAX ULONG_MAX
#define RAND_MAX INT_MAX
#define INT32_C(number) number
#define UINT32_C(number) number##U
#define INT64_C(number) number##LL
#define UINT64_C(number) number##ULL

#define FLT_MAX 0x1.fffffep127f
#define FLT_MIN 0x1p-126f
#define FLT_EPSILON 0x1p-23f
#define FLT_TRUE_MIN 0x1p-149f
#define FLT_DIG 6
#define FLT_MANT_DIG 24
#define DBL_MAX 0x1.fffffffffffffp1023
#define DBL_MIN 0x1p-1022
#define DBL_EPSILON 0x1p-52
#define DBL_TRUE_MIN 0x1p-1074
#define DBL_DIG 15
#define DBL_MANT_DIG 53
#ifndef __CUDACC_RTC__
#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")
#define WARPLAB_CONSTANT constexpr
#elif __CUDACC_VER_MAJOR__ >= 13
#define INFINITY __builtin_bit_cast(float, 0x7f800000)
#define NAN __builtin_bit_cast(float, 0x7fc00000)
#define WARPLAB_CONSTANT constexpr
#else // an older NVRTC has no constant expression for them
#define INFINITY __int_as_float(0x7f800000)
#define NAN __int_as_float(0x7fc00000)
#define WARPLAB_CONSTANT
#endif
#define HUGE_VALF INFINITY
#define HUGE_VAL ((double)INFINITY)
#define CUDART_INF_F INFINITY
#define CUDART_INF HUGE_VAL
#define CUDART_NAN_F NAN
#define CUDART_NAN ((double)NAN)
#define CUDART_MAX_NORMAL_F FLT_MAX
#define CUDART_MIN_DENORM_F FLT_TRUE_MIN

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
#define M_2_SQRTPI 1.12837916709551257390
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 (M_SQRT2 / 2)
#define CUDART_PI M_PI
#define CUDART_PI_F ((float)M_PI)
#define CUDART_PIO2 M_PI_2
#define CUDART_PIO2_F ((float)M_PI_2)
#define CUDART_PIO4 M_PI_4
#define CUDART_PIO4_F ((float)M_PI_4)
#define CUDART_SQRT_TWO M_SQRT2
#define CUDART_SQRT_TWO_F ((float)M_SQRT2)
#define CUDART_SQRT_HALF M_SQRT1_2
#define CUDART_SQRT_HALF_F ((float)M_SQRT1_2)
#define CUDART_L2E M_LOG2E
#define CUDART_L2E_F ((float)M_LOG2E)
#define CUDART_LN2 M_LN2
#define CUDART_LN2_F ((float)M_LN2)

// As in <cmath>, integers and mixed arguments are taken as doubles.
template <bool IS_ENUM> struct warplab_enum {};
template <> struct warplab_enum<true> { typedef double real; };
template <class T> struct warplab_number : warplab_enum<__is_enum(T)> {};
// clang-format off
#define WARPLAB_NUMBER(T) \
    template <> struct warplab_number<T> { typedef double real; };
WARPLAB_NUMBER(int) WARPLAB_NUMBER(unsigned) WARPLAB_NUMBER(long)
WARPLAB_NUMBER(unsigned long) WARPLAB_NUMBER(int64_t)
WARPLAB_NUMBER(uint64_t) WARPLAB_NUMBER(float) WARPLAB_NUMBER(double)
WARPLAB_NUMBER(bool) WARPLAB_NUMBER(char) WARPLAB_NUMBER(int8_t)
WARPLAB_NUMBER(uint8_t) WARPLAB_NUMBER(short) WARPLAB_NUMBER(uint16_t)
template <class T> using warplab_real = typename warplab_number<T>::real;
#define WARPLAB_ONE(name)                                                  \
    template <class X, class Real = warplab_real<X>>                       \
    __device__ auto name(X x) { return name((Real)x); }                    \
    namespace std { using ::name; }
#define WARPLAB_TWO(name)                                                  \
    template <class X, class Y, class = warplab_real<X>>                   \
    __device__ warplab_real<Y> name(X x, Y y) {                            \
        return name((double)x, (double)y);                                 \
    }                                                                      \
    namespace std { using ::name; }
#define WARPLAB_FIRST(name, Second)                                        \
    template <class X, class = decltype(X() % 2)>                          \
    __device__ warplab_real<X> name(X x, Second y) {                       \
        return name((double)x, y);                                         \
    }                                                                      \
    namespace std { using ::name; }
WARPLAB_ONE(sin) WARPLAB_ONE(cos) WARPLAB_ONE(tan) WARPLAB_ONE(asin)
WARPLAB_ONE(acos) WARPLAB_ONE(atan) WARPLAB_ONE(sinh) WARPLAB_ONE(cosh)
WARPLAB_ONE(tanh) WARPLAB_ONE(asinh) WARPLAB_ONE(acosh) WARPLAB_ONE(atanh)
WARPLAB_ONE(exp) WARPLAB_ONE(exp2) WARPLAB_ONE(expm1) WARPLAB_ONE(log)
WARPLAB_ONE(log2) WARPLAB_ONE(log10) WARPLAB_ONE(log1p) WARPLAB_ONE(logb)
WARPLAB_ONE(ilogb) WARPLAB_ONE(sqrt) WARPLAB_ONE(cbrt) WARPLAB_ONE(fabs)
WARPLAB_ONE(floor) WARPLAB_ONE(ceil) WARPLAB_ONE(round) WARPLAB_ONE(trunc)
WARPLAB_ONE(rint) WARPLAB_ONE(nearbyint) WARPLAB_ONE(lrint)
WARPLAB_ONE(llrint) WARPLAB_ONE(lround) WARPLAB_ONE(llround)
WARPLAB_ONE(erf) WARPLAB_ONE(erfc) WARPLAB_ONE(tgamma) WARPLAB_ONE(lgamma)
WARPLAB_ONE(isnan) WARPLAB_ONE(isinf) WARPLAB_ONE(isfinite)
WARPLAB_ONE(signbit) WARPLAB_TWO(pow) WARPLAB_TWO(atan2) WARPLAB_TWO(hypot)
WARPLAB_TWO(fmod) WARPLAB_TWO(remainder) WARPLAB_TWO(fmin) WARPLAB_TWO(fmax)
WARPLAB_TWO(fdim) WARPLAB_TWO(copysign) WARPLAB_TWO(nextafter)
WARPLAB_FIRST(ldexp, int) WARPLAB_FIRST(scalbn, int)
WARPLAB_FIRST(frexp, int *)
template <class X, class Y, class Z, class = warplab_real<X>,
          class = warplab_real<Y>>
__device__ warplab_real<Z> fma(X x, Y y, Z z) {
    return fma((double)x, (double)y, (double)z);
}
// clang-format on

// cuComplex.h. The templates give way to a file's own function of the name.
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
    }                                                                      \
    /* Both are scaled first, so that no square overflows. */              \
    template <class = void>                                                \
    __device__ Complex cuCdiv##f(Complex a, Complex b) {                   \
        Real scale = 1 / (fabs##f(b.x) + fabs##f(b.y));                    \
        a = {a.x * scale, a.y * scale};                                    \
        b = {b.x * scale, b.y * scale};                                    \
        Complex top = cuCmul##f(a, cuConj##f(b));                          \
        Real bottom = b.x * b.x + b.y * b.y;                               \
        return {top.x / bottom, top.y / bottom};                           \
    }
WARPLAB_COMPLEX(cuDoubleComplex, double, )
WARPLAB_COMPLEX(cuFloatComplex, float, f)
typedef cuFloatComplex cuComplex;
#define make_cuComplex make_cuFloatComplex
template <class = void>
__device__ cuDoubleComplex cuComplexFloatToDouble(cuComplex a) {
    return {a.x, a.y};
}
template <class = void>
__device__ cuComplex cuComplexDoubleToFloat(cuDoubleComplex a) {
    return {(float)a.x, (float)a.y};
}

namespace std {
using ::int8_t, ::int16_t, ::int32_t, ::int64_t, ::intptr_t, ::ptrdiff_t;
using ::uint8_t, ::uint16_t, ::uint32_t, ::uint64_t, ::uintptr_t, ::size_t;
typedef decltype(nullptr) nullptr_t;
using ::abs, ::labs, ::llabs, ::fma, ::modf, ::remquo, ::nan, ::nanf;
using ::printf, ::memcpy, ::memset;

// clang-format off
#define WARPLAB_TRAIT(name, truth)                                         \
    template <class T> constexpr bool name##_v = truth;                    \
    template <class T> struct name : bool_constant<name##_v<T>> {};
template <class T, T VALUE> struct integral_constant {
    static constexpr T value = VALUE;
    __device__ constexpr operator T() const { return VALUE; }
};
template <bool TRUTH> using bool_constant = integral_constant<bool, TRUTH>;
typedef bool_constant<true> true_type;
typedef bool_constant<false> false_type;
template <class A, class B> struct is_same : false_type {};
template <class A> struct is_same<A, A> : true_type {};
template <class A, class B> constexpr bool is_same_v = is_same<A, B>::value;
template <bool, class T = void> struct enable_if {};
template <class T> struct enable_if<true, T> { typedef T type; };
template <bool IF, class T = void>
using enable_if_t = typename enable_if<IF, T>::type;
template <bool, class A, class B> struct conditional { typedef A type; };
template <class A, class B> struct conditional<false, A, B> {
    typedef B type;
};
template <bool IF, class A, class B>
using conditional_t = typename conditional<IF, A, B>::type;
template <class T, class... Any> constexpr bool warplab_among =
    (is_same_v<const volatile T, const volatile Any> || ...);
WARPLAB_TRAIT(is_floating_point, (warplab_among<T, float, double>))
WARPLAB_TRAIT(is_unsigned, (warplab_among<T, bool, uint8_t, uint16_t,
                            unsigned, unsigned long, uint64_t>))
WARPLAB_TRAIT(is_signed, (warplab_among<T, char, int8_t, short, int, long,
                          int64_t, float, double>))
WARPLAB_TRAIT(is_arithmetic, is_signed_v<T> || is_unsigned_v<T>)
WARPLAB_TRAIT(is_integral, is_arithmetic_v<T> && !is_floating_point_v<T>)
// clang-format on

template <class T> __device__ constexpr T min(T a, T b) {
    return b < a ? b : a;
}
template <class T> __device__ constexpr T max(T a, T b) {
    return a < b ? b : a;
}
template <class T> __device__ constexpr T min(initializer_list<T> all) {
    T least = *all.begin();
    for (T one : all)
        least = one < least ? one : least;
    return least;
}
template <class T> __device__ constexpr T max(initializer_list<T> all) {
    T most = *all.begin();
    for (T one : all)
        most = most < one ? one : most;
    return most;
}
template <class T> __device__ constexpr T clamp(T x, T low, T high) {
    return x < low ? low : high < x ? high : x;
}
template <class T> __device__ void swap(T &a, T &b) {
    T old = a;
    a = b;
    b = old;
}

// A template, so that only the constants that a kernel reads are compiled.
template <class T> struct warplab_kind {
    static constexpr bool is_integer = is_integral_v<T>;
    static constexpr bool is_signed = is_signed_v<T>;
    static constexpr bool has_infinity = !is_integral_v<T>;
};
template <class T> struct numeric_limits;
#define WARPLAB_LIMITS(T, least, bottom, top, step)                        \
    template <> struct numeric_limits<T> : warplab_kind<T> {               \
        __device__ static constexpr T min() { return least; }              \
        __device__ static constexpr T lowest() { return bottom; }          \
        __device__ static constexpr T max() { return top; }                \
        __device__ static constexpr T epsilon() { return step; }           \
        __device__ static WARPLAB_CONSTANT T infinity() {                  \
            return step > 0 ? (T)(step * INFINITY) : 0;                    \
        }                                                                  \
        __device__ static WARPLAB_CONSTANT T quiet_NaN() {                 \
            return step > 0 ? (T)(step * NAN) : 0;                         \
        }                                                                  \
    }
WARPLAB_LIMITS(char, CHAR_MIN, CHAR_MIN, CHAR_MAX, 0);
WARPLAB_LIMITS(int8_t, INT8_MIN, INT8_MIN, INT8_MAX, 0);
WARPLAB_LIMITS(uint8_t, 0, 0, UINT8_MAX, 0);
WARPLAB_LIMITS(short, SHRT_MIN, SHRT_MIN, SHRT_MAX, 0);
WARPLAB_LIMITS(uint16_t, 0, 0, UINT16_MAX, 0);
WARPLAB_LIMITS(int, INT_MIN, INT_MIN, INT_MAX, 0);
WARPLAB_LIMITS(unsigned, 0, 0, UINT_MAX, 0);
WARPLAB_LIMITS(long, LONG_MIN, LONG_MIN, LONG_MAX, 0);
WARPLAB_LIMITS(unsigned long, 0, 0, ULONG_MAX, 0);
WARPLAB_LIMITS(int64_t, INT64_MIN, INT64_MIN, INT64_MAX, 0);
WARPLAB_LIMITS(uint64_t, 0, 0, UINT64_MAX, 0);
WARPLAB_LIMITS(float, FLT_MIN, -FLT_MAX, FLT_MAX, FLT_EPSILON);
WARPLAB_LIMITS(double, DBL_MIN, -DBL_MAX, DBL_MAX, DBL_EPSILON);
} // namespace std
