// The math functions that CUDA adds to the C library's.
#pragma once

// CUDA's own overloads, so that a mix of types that is ambiguous there is so here. NaN never wins.
#define EMULATOR_ORDER(Result, X, Y)                                                               \
    inline Result min(X x, Y y) { return (Result)y < (Result)x || x != x ? y : x; }                \
    inline Result max(X x, Y y) { return (Result)y > (Result)x || x != x ? y : x; }
#define EMULATOR_ORDERS(Narrow, Wide)                                                              \
    EMULATOR_ORDER(Narrow, Narrow, Narrow)                                                         \
    EMULATOR_ORDER(Wide, Narrow, Wide)                                                             \
    EMULATOR_ORDER(Wide, Wide, Narrow)                                                             \
    EMULATOR_ORDER(Wide, Wide, Wide)
EMULATOR_ORDERS(int, unsigned)
EMULATOR_ORDERS(long, unsigned long)
EMULATOR_ORDERS(long long, unsigned long long)
EMULATOR_ORDERS(float, double)
#define EMULATOR_NAMED_ORDER(prefix, T)                                                            \
    inline T prefix##min(T x, T y) { return min(x, y); }                                           \
    inline T prefix##max(T x, T y) { return max(x, y); }
EMULATOR_NAMED_ORDER(u, unsigned)
EMULATOR_NAMED_ORDER(ll, long long)
EMULATOR_NAMED_ORDER(ull, unsigned long long)

#define EMULATOR_PI 3.14159265358979323846
#define EMULATOR_ROOT_2 1.41421356237309504880
#ifdef EMULATOR_TRACING // the estimator prices it by this name
#define EMULATOR_RSQRT(f, x) emulator_fast_rsqrt##f(x)
#else
#define EMULATOR_RSQRT(f, x) 1 / sqrt(x)
#endif
#define EMULATOR_EXTRAS(T, f)                                                                      \
    T emulator_fast_rsqrt##f(T) EMULATOR_PURE(rsqrt##f);                                           \
    inline T rsqrt##f(T x) { return EMULATOR_RSQRT(f, x); }                                        \
    inline T rcbrt##f(T x) { return 1 / cbrt(x); }                                                 \
    inline T rhypot##f(T x, T y) { return 1 / hypot(x, y); }                                       \
    inline T norm3d##f(T x, T y, T z) { return hypot(hypot(x, y), z); }                            \
    inline T norm4d##f(T x, T y, T z, T w) { return hypot(hypot(x, y), hypot(z, w)); }             \
    inline T rnorm3d##f(T x, T y, T z) { return 1 / norm3d##f(x, y, z); }                          \
    inline T rnorm4d##f(T x, T y, T z, T w) { return 1 / norm4d##f(x, y, z, w); }                  \
    inline T norm##f(int count, const T *x) {                                                      \
        T length = 0;                                                                              \
        while (count > 0)                                                                          \
            length = hypot(length, x[--count]);                                                    \
        return length;                                                                             \
    }                                                                                              \
    inline T rnorm##f(int count, const T *x) { return 1 / norm##f(count, x); }                     \
    inline T normcdf##f(T x) { return erfc(-x * (EMULATOR_ROOT_2 / 2)) / 2; }                      \
    inline T cospi##f(T x) { return sin(EMULATOR_PI * (0.5 - fabs(remainder((double)x, 2.0)))); }  \
    inline T sinpi##f(T x) {                                                                       \
        return sin(EMULATOR_PI * remainder((double)x, 1.0)) * (fmod(rint(x), (T)2) ? -1 : 1);      \
    }                                                                                              \
    inline void sincospi##f(T x, T *s, T *c) { *s = sinpi##f(x), *c = cospi##f(x); }               \
    T erfinv##f(T) EMULATOR_PURE(erfinv##f), erfcinv##f(T) EMULATOR_PURE(erfcinv##f);              \
    T erfcx##f(T) EMULATOR_PURE(erfcx##f), normcdfinv##f(T) EMULATOR_PURE(normcdfinv##f);          \
    T cyl_bessel_i0##f(T) EMULATOR_PURE(cyl_bessel_i0##f);                                         \
    T cyl_bessel_i1##f(T) EMULATOR_PURE(cyl_bessel_i1##f);
// These are in lab/emulator/special.c.
#define EMULATOR_PURE(name) noexcept __asm("emulator_" #name) __attribute__((const))
EMULATOR_EXTRAS(double, )
EMULATOR_EXTRAS(float, f)

// clang-format off
#define EMULATOR_FOR_FLOAT(name) inline float name(float x) { return name##f(x); }
EMULATOR_FOR_FLOAT(rsqrt) EMULATOR_FOR_FLOAT(rcbrt) EMULATOR_FOR_FLOAT(exp10)
EMULATOR_FOR_FLOAT(sinpi) EMULATOR_FOR_FLOAT(cospi) EMULATOR_FOR_FLOAT(erfinv)
EMULATOR_FOR_FLOAT(erfcinv) EMULATOR_FOR_FLOAT(erfcx) EMULATOR_FOR_FLOAT(normcdf)
EMULATOR_FOR_FLOAT(normcdfinv) EMULATOR_FOR_FLOAT(cyl_bessel_i0) EMULATOR_FOR_FLOAT(cyl_bessel_i1)
EMULATOR_FOR_FLOAT(j0) EMULATOR_FOR_FLOAT(j1) EMULATOR_FOR_FLOAT(y0) EMULATOR_FOR_FLOAT(y1)
inline float jn(int n, float x) { return jnf(n, x); }
inline float yn(int n, float x) { return ynf(n, x); }
EMULATOR_INLINE void sincos(float x, float *s, float *c) { *s = sin(x), *c = cos(x); }
inline void sincospi(float x, float *s, float *c) { sincospif(x, s, c); }
inline double fdivide(double x, double y) { return x / y; }
inline float fdividef(float x, float y) { return x / y; }
// clang-format on
