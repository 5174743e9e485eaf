// CUDA's math functions and intrinsics. The fast ones are as exact as the host's C library.
#pragma once

// Each of the library's functions has three names here: sin and sinf, and sin for a float.
// Integers and mixed arguments go to the double one.
#define EMULATOR_UNARY(name)                                                                       \
    extern "C" double name(double) noexcept;                                                       \
    extern "C" float name##f(float) noexcept;                                                      \
    inline float name(float x) { return name##f(x); }                                              \
    template <class T> inline double name(T x) { return name((double)x); }
#define EMULATOR_BINARY(name)                                                                      \
    extern "C" double name(double, double) noexcept;                                               \
    extern "C" float name##f(float, float) noexcept;                                               \
    inline float name(float x, float y) { return name##f(x, y); }                                  \
    template <class X, class Y> inline double name(X x, Y y) { return name((double)x, (double)y); }
#define EMULATOR_MIXED(name, Double, Float, double_parameters, float_parameters, arguments)        \
    extern "C" Double name double_parameters noexcept;                                             \
    extern "C" Float name##f float_parameters noexcept;                                            \
    inline Float name float_parameters { return name##f arguments; }

// clang-format off
EMULATOR_UNARY(sin) EMULATOR_UNARY(cos) EMULATOR_UNARY(tan)
EMULATOR_UNARY(asin) EMULATOR_UNARY(acos) EMULATOR_UNARY(atan)
EMULATOR_UNARY(sinh) EMULATOR_UNARY(cosh) EMULATOR_UNARY(tanh)
EMULATOR_UNARY(asinh) EMULATOR_UNARY(acosh) EMULATOR_UNARY(atanh)
EMULATOR_UNARY(exp) EMULATOR_UNARY(exp2) EMULATOR_UNARY(exp10) EMULATOR_UNARY(expm1)
EMULATOR_UNARY(log) EMULATOR_UNARY(log2) EMULATOR_UNARY(log10) EMULATOR_UNARY(log1p)
EMULATOR_UNARY(sqrt) EMULATOR_UNARY(cbrt) EMULATOR_UNARY(fabs) EMULATOR_UNARY(logb)
EMULATOR_UNARY(floor) EMULATOR_UNARY(ceil) EMULATOR_UNARY(round) EMULATOR_UNARY(trunc)
EMULATOR_UNARY(rint) EMULATOR_UNARY(nearbyint) EMULATOR_UNARY(erf) EMULATOR_UNARY(erfc)
EMULATOR_UNARY(tgamma) EMULATOR_UNARY(lgamma)
EMULATOR_BINARY(pow) EMULATOR_BINARY(atan2) EMULATOR_BINARY(hypot) EMULATOR_BINARY(fmod)
EMULATOR_BINARY(remainder) EMULATOR_BINARY(fmin) EMULATOR_BINARY(fmax) EMULATOR_BINARY(fdim)
EMULATOR_BINARY(copysign) EMULATOR_BINARY(nextafter)
EMULATOR_MIXED(fma, double, float, (double, double, double), (float x, float y, float z), (x, y, z))
EMULATOR_MIXED(ldexp, double, float, (double, int), (float x, int n), (x, n))
EMULATOR_MIXED(scalbn, double, float, (double, int), (float x, int n), (x, n))
EMULATOR_MIXED(frexp, double, float, (double, int *), (float x, int *n), (x, n))
EMULATOR_MIXED(modf, double, float, (double, double *), (float x, float *whole), (x, whole))
EMULATOR_MIXED(ilogb, int, int, (double), (float x), (x))
EMULATOR_MIXED(lrint, long, long, (double), (float x), (x))
EMULATOR_MIXED(lround, long, long, (double), (float x), (x))
EMULATOR_MIXED(llrint, long long, long long, (double), (float x), (x))
EMULATOR_MIXED(llround, long long, long long, (double), (float x), (x))
    // clang-format on
    template <class X, class Y, class Z>
    inline double fma(X x, Y y, Z z) {
    return fma((double)x, (double)y, (double)z);
}
inline float pow(float x, int n) { return powf(x, n); }
extern "C" double nan(const char *) noexcept;
extern "C" float nanf(const char *) noexcept;

#define EMULATOR_PI 3.14159265358979323846
#define EMULATOR_EXTRAS(T, f)                                                                      \
    inline T rsqrt##f(T x) { return 1 / sqrt(x); }                                                 \
    inline T rcbrt##f(T x) { return 1 / cbrt(x); }                                                 \
    inline T rhypot##f(T x, T y) { return 1 / hypot(x, y); }                                       \
    inline T norm3d##f(T x, T y, T z) { return hypot(hypot(x, y), z); }                            \
    inline T normcdf##f(T x) { return erfc(-x * 0.70710678118654752) / 2; }                        \
    inline T cospi##f(T x) { return sin(EMULATOR_PI * (0.5 - fabs(remainder(x, 2.0)))); }          \
    inline T sinpi##f(T x) {                                                                       \
        return sin(EMULATOR_PI * remainder(x, 1.0)) * (fmod(rint(x), 2.0) ? -1 : 1);               \
    }                                                                                              \
    EMULATOR_INLINE void emulator_sincos##f(T x, T *s, T *c) { *s = sin(x), *c = cos(x); }         \
    inline void sincospi##f(T x, T *s, T *c) { *s = sinpi##f(x), *c = cospi##f(x); }
EMULATOR_EXTRAS(double, )
EMULATOR_EXTRAS(float, f)
EMULATOR_INLINE void emulator_sincos(float x, float *s, float *c) { emulator_sincosf(x, s, c); }
// The library's own would store their results where the tracer does not see it.
#define sincos emulator_sincos
#define sincosf emulator_sincosf
#define __sincosf emulator_sincosf

template <class T> constexpr bool isnan(T x) { return __builtin_isnan((double)x); }
template <class T> constexpr bool isinf(T x) { return __builtin_isinf((double)x); }
template <class T> constexpr bool isfinite(T x) { return __builtin_isfinite((double)x); }
template <class T> constexpr bool signbit(T x) { return __builtin_signbit((double)x); }

// CUDA's own overloads, so that a mix of types that is ambiguous there is so here. NaN never wins.
#define EMULATOR_ORDER(Result, X, Y)                                                               \
    constexpr Result min(X x, Y y) { return (Result)y < (Result)x || x != x ? y : x; }             \
    constexpr Result max(X x, Y y) { return (Result)y > (Result)x || x != x ? y : x; }
#define EMULATOR_ORDERS(Narrow, Wide)                                                              \
    EMULATOR_ORDER(Narrow, Narrow, Narrow)                                                         \
    EMULATOR_ORDER(Wide, Narrow, Wide)                                                             \
    EMULATOR_ORDER(Wide, Wide, Narrow)                                                             \
    EMULATOR_ORDER(Wide, Wide, Wide)                                                               \
    constexpr Narrow abs(Narrow x) { return x < 0 ? -x : x + 0; }
EMULATOR_ORDERS(int, unsigned)
EMULATOR_ORDERS(long, unsigned long)
EMULATOR_ORDERS(long long, unsigned long long)
EMULATOR_ORDERS(float, double)
inline double abs(double x) { return fabs(x); }
inline long labs(long x) { return abs(x); }
inline long long llabs(long long x) { return abs(x); }
inline unsigned umin(unsigned x, unsigned y) { return min(x, y); }
inline unsigned umax(unsigned x, unsigned y) { return max(x, y); }
inline long long llmin(long long x, long long y) { return min(x, y); }
inline long long llmax(long long x, long long y) { return max(x, y); }

// clang-format off
inline float __sinf(float x) { return sinf(x); }
inline float __cosf(float x) { return cosf(x); }
inline float __tanf(float x) { return tanf(x); }
inline float __expf(float x) { return expf(x); }
inline float __exp10f(float x) { return exp10f(x); }
inline float __logf(float x) { return logf(x); }
inline float __log2f(float x) { return log2f(x); }
inline float __log10f(float x) { return log10f(x); }
inline float __powf(float x, float y) { return powf(x, y); }
inline float __fdividef(float x, float y) { return x / y; }
inline float fdividef(float x, float y) { return x / y; }
inline float __saturatef(float x) { return fminf(fmaxf(x, 0), 1); }
inline float __frsqrt_rn(float x) { return rsqrt(x); }

// These are never fused with a neighbouring operation.
template <class T> EMULATOR_INLINE T emulator_rounded(T x) { __asm("" : "+g"(x)); return x; }
#define EMULATOR_ROUNDED(T, letter, fma_name)                                                      \
    inline T __##letter##add_rn(T x, T y) { return emulator_rounded(x) + emulator_rounded(y); }    \
    inline T __##letter##sub_rn(T x, T y) { return emulator_rounded(x) - emulator_rounded(y); }    \
    inline T __##letter##mul_rn(T x, T y) { return emulator_rounded(x * y); }                      \
    inline T __##letter##div_rn(T x, T y) { return x / y; }                                        \
    inline T __##letter##rcp_rn(T x) { return 1 / x; }                                             \
    inline T __##letter##sqrt_rn(T x) { return sqrt(x); }                                          \
    inline T fma_name(T x, T y, T z) { return fma(x, y, z); }
EMULATOR_ROUNDED(float, f, __fmaf_rn)
EMULATOR_ROUNDED(double, d, __fma_rn)

// A GPU clamps a number that does not fit an integer type.
template <class T> inline T emulator_clamped(double x) {
    constexpr T top = (T)-1 > 0 ? (T)-1 : (T)(~0ULL >> (65 - 8 * sizeof(T))), bottom = ~top;
    return x != x ? 0 : x >= (double)top ? top : x <= (double)bottom ? bottom : (T)x;
}
#define EMULATOR_CONVERSIONS(Real, name, Integer)                                                  \
    inline Integer __##Real##2##name##_rn(Real x) { return emulator_clamped<Integer>(rint(x)); }   \
    inline Integer __##Real##2##name##_rz(Real x) { return emulator_clamped<Integer>(x); }         \
    inline Integer __##Real##2##name##_rd(Real x) { return emulator_clamped<Integer>(floor(x)); }  \
    inline Integer __##Real##2##name##_ru(Real x) { return emulator_clamped<Integer>(ceil(x)); }   \
    inline Real __##name##2##Real##_rn(Integer x) { return x; }
EMULATOR_CONVERSIONS(float, int, int) EMULATOR_CONVERSIONS(float, uint, unsigned)
EMULATOR_CONVERSIONS(double, int, int) EMULATOR_CONVERSIONS(double, uint, unsigned)
EMULATOR_CONVERSIONS(float, ll, long long) EMULATOR_CONVERSIONS(double, ll, long long)
inline float __double2float_rn(double x) { return x; }

inline int __float_as_int(float x) { return emulator_bits<int>(x); }
inline unsigned __float_as_uint(float x) { return emulator_bits<unsigned>(x); }
inline float __int_as_float(int x) { return emulator_bits<float>(x); }
inline float __uint_as_float(unsigned x) { return emulator_bits<float>(x); }
inline long long __double_as_longlong(double x) { return emulator_bits<long long>(x); }
inline double __longlong_as_double(long long x) { return emulator_bits<double>(x); }
inline int __double2hiint(double x) { return __double_as_longlong(x) >> 32; }
inline int __double2loint(double x) { return __double_as_longlong(x); }
inline unsigned long long emulator_join(unsigned high, unsigned low) {
    return (unsigned long long)high << 32 | low;
}
inline double __hiloint2double(int hi, int lo) { return emulator_bits<double>(emulator_join(hi, lo)); }

inline int __popc(unsigned x) { return __builtin_popcount(x); }
inline int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
inline int __ffs(int x) { return __builtin_ffs(x); }
inline int __ffsll(long long x) { return __builtin_ffsll(x); }
inline int __clz(int x) { return x ? __builtin_clz(x) : 32; }
inline int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }
inline unsigned long long __brevll(unsigned long long x) {
    x = (x & 0x5555555555555555) << 1 | (x >> 1 & 0x5555555555555555);
    x = (x & 0x3333333333333333) << 2 | (x >> 2 & 0x3333333333333333);
    return __builtin_bswap64((x & 0x0f0f0f0f0f0f0f0f) << 4 | (x >> 4 & 0x0f0f0f0f0f0f0f0f));
}
inline unsigned __brev(unsigned x) { return __brevll(x) >> 32; }
inline int __mul24(int x, int y) { return (x << 8 >> 8) * (y << 8 >> 8); }
inline unsigned __umul24(unsigned x, unsigned y) { return (x & 0xffffff) * (y & 0xffffff); }
inline int __mulhi(int x, int y) { return (long long)x * y >> 32; }
inline unsigned __umulhi(unsigned x, unsigned y) { return (unsigned long long)x * y >> 32; }
inline long long __mul64hi(long long x, long long y) { return (__int128)x * y >> 64; }
inline unsigned long long __umul64hi(unsigned long long x, unsigned long long y) {
    return (unsigned __int128)x * y >> 64;
}
inline unsigned __sad(int x, int y, unsigned z) { return (x > y ? x - y : y - x) + z; }
inline unsigned __usad(unsigned x, unsigned y, unsigned z) { return (x > y ? x - y : y - x) + z; }
inline unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) {
    return emulator_join(high, low) << shift % 32 >> 32;
}
inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
    return emulator_join(high, low) >> shift % 32;
}
inline unsigned __byte_perm(unsigned x, unsigned y, unsigned selector) {
    unsigned result = 0;
    for (int i = 0; i < 4; i++)
        result |= (emulator_join(y, x) >> 8 * (selector >> 4 * i & 7) & 0xff) << 8 * i;
    return result;
}
// clang-format on
