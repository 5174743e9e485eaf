// The part of the C and C++ libraries that a kernel can use. A whole program has the real headers.
// A kernel file has only these declarations, which keeps its build short.
#pragma once

#ifdef EMULATOR_PROGRAM
#include <assert.h>
#include <limits.h>
#include <math.h>
#include <new>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#else
typedef __SIZE_TYPE__ size_t;
typedef __PTRDIFF_TYPE__ ptrdiff_t;
typedef long clock_t;

void *operator new(size_t) __attribute__((error("no operator new")));
void *operator new[](size_t) __attribute__((error("no operator new")));
inline void *operator new(size_t, void *place) noexcept { return place; }
inline void *operator new[](size_t, void *place) noexcept { return place; }
// A virtual destructor refers to these.
inline void operator delete(void *) noexcept {}
inline void operator delete(void *, size_t) noexcept {}
// A GPU runs no destructor for a variable in shared or global memory, so none is registered.
__asm(".pushsection .text\n__dso_handle:\n__cxa_atexit: __cxa_thread_atexit: ret\n.popsection");

namespace std {
template <class T> class initializer_list {
    const T *first;
    size_t count;
    constexpr initializer_list(const T *first, size_t count) : first(first), count(count) {}

  public:
    constexpr initializer_list() : first(), count() {}
    constexpr size_t size() const { return count; }
    constexpr const T *begin() const { return first; }
    constexpr const T *end() const { return first + count; }
};
template <class T> struct remove_reference { typedef T type; };
template <class T> struct remove_reference<T &> { typedef T type; };
template <class T> struct remove_reference<T &&> { typedef T type; };
template <class T> constexpr auto &&move(T &&x) {
    return static_cast<typename remove_reference<T>::type &&>(x);
}
template <class T> constexpr T &&forward(typename remove_reference<T>::type &x) {
    return static_cast<T &&>(x);
}
} // namespace std

extern "C" int printf(const char *format, ...);
#define assert(truth)                                                                              \
    ((truth) ? (void)0 : emulator_trap("assert(" #truth ") failed", __FILE__, __LINE__))
#define clock() ((clock_t)clock64())

#ifdef EMULATOR_TRACING
#define memcpy emulator_memcpy
#define memset emulator_memset
#else
extern "C" void *memcpy(void *to, const void *from, size_t bytes) noexcept;
extern "C" void *memset(void *to, int byte, size_t bytes) noexcept;
#endif

// Each function has three names: sin and sinf, and sin for a float. The prelude adds integers and
// mixed arguments.
#define EMULATOR_MIXED(name, Double, Float, double_parameters, float_parameters, arguments)        \
    extern "C" Double name double_parameters noexcept;                                             \
    extern "C" Float name##f float_parameters noexcept;                                            \
    inline Float name float_parameters { return name##f arguments; }
#define EMULATOR_UNARY(name) EMULATOR_MIXED(name, double, float, (double), (float x), (x))
#define EMULATOR_BINARY(name)                                                                      \
    EMULATOR_MIXED(name, double, float, (double, double), (float x, float y), (x, y))

// clang-format off
EMULATOR_UNARY(sin) EMULATOR_UNARY(cos) EMULATOR_UNARY(tan)
EMULATOR_UNARY(asin) EMULATOR_UNARY(acos) EMULATOR_UNARY(atan)
EMULATOR_UNARY(sinh) EMULATOR_UNARY(cosh) EMULATOR_UNARY(tanh)
EMULATOR_UNARY(asinh) EMULATOR_UNARY(acosh) EMULATOR_UNARY(atanh)
EMULATOR_UNARY(exp) EMULATOR_UNARY(exp2) EMULATOR_UNARY(expm1)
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
EMULATOR_MIXED(scalbln, double, float, (double, long), (float x, long n), (x, n))
EMULATOR_MIXED(remquo, double, float, (double, double, int *), (float x, float y, int *n), (x, y, n))
extern "C" {
double exp10(double) noexcept, nan(const char *) noexcept;
float exp10f(float) noexcept, nanf(const char *) noexcept;
double j0(double) noexcept, j1(double) noexcept, jn(int, double) noexcept;
double y0(double) noexcept, y1(double) noexcept, yn(int, double) noexcept;
float j0f(float) noexcept, j1f(float) noexcept, jnf(int, float) noexcept;
float y0f(float) noexcept, y1f(float) noexcept, ynf(int, float) noexcept;
}
inline float pow(float x, int n) { return powf(x, n); }

#define EMULATOR_TEST(name)                                                                        \
    inline bool name(float x) { return __builtin_##name(x); }                                      \
    inline bool name(double x) { return __builtin_##name(x); }
EMULATOR_TEST(isnan) EMULATOR_TEST(isinf) EMULATOR_TEST(isfinite) EMULATOR_TEST(signbit)

inline int abs(int x) { return x < 0 ? -x : x; }
inline long abs(long x) { return x < 0 ? -x : x; }
inline long long abs(long long x) { return x < 0 ? -x : x; }
inline float abs(float x) { return fabsf(x); }
inline double abs(double x) { return fabs(x); }
inline long labs(long x) { return abs(x); }
inline long long llabs(long long x) { return abs(x); }

// The library's own would store their results where the tracer does not see it.
EMULATOR_INLINE void emulator_sincos(double x, double *s, double *c) { *s = sin(x), *c = cos(x); }
EMULATOR_INLINE void emulator_sincosf(float x, float *s, float *c) { *s = sin(x), *c = cos(x); }
#define sincos emulator_sincos
#define sincosf emulator_sincosf
// clang-format on
#endif
