// All that cuda_fp16.h and cuda_bf16.h have in common. Each includes it once, after naming its
// type, its pair, its digits and its part in the names of functions. The macros have reserved
// names, which no program's can clash with.
#pragma GCC system_header
#include "emulator_narrow.h"
#if !defined WARPLAB_EMULATED // a program's .cpp file, which gets only what is for the host
#include "cuda_runtime.h"
#include <math.h>
#endif

#ifndef EMULATOR_WIDEN
#ifdef EMULATOR_TRACING
#define EMULATOR_WIDEN(bits) emulator_half_widen(bits, _H_DIGITS)
#define EMULATOR_ROUND(x, way) emulator_half_narrow(x, _H_DIGITS, EMULATOR_##way)
#define EMULATOR_PACK(x, y, way) emulator_half_pack(x, y, _H_DIGITS, EMULATOR_##way)
#define EMULATOR_OPERATE(...) emulator_half_operate(__VA_ARGS__, _H_DIGITS)
#define EMULATOR_OPERATE2(...) emulator_half_operate_pair(__VA_ARGS__, _H_DIGITS)
#else
#define EMULATOR_WIDEN(bits) emulator_widen((unsigned short)(bits), _H_DIGITS)
#define EMULATOR_ROUND(x, way) emulator_narrow(x, _H_DIGITS, EMULATOR_##way)
#define EMULATOR_PACK(x, y, way) (EMULATOR_ROUND(x, way) | EMULATOR_ROUND(y, way) << 16)
#define EMULATOR_OPERATE(...) emulator_operate(__VA_ARGS__, _H_DIGITS)
#define EMULATOR_OPERATE2(...) emulator_operate_pair(__VA_ARGS__, _H_DIGITS)
#endif
#endif

// clang-format off
// ---- The types ----

struct _H_RAW(_raw) { unsigned short x; };
struct alignas(4) _H_RAW(2_raw) { unsigned short x, y; };

struct _One {
    unsigned short __x;
    _One() = default;
    constexpr _One(_H_RAW(_raw) raw) : __x(raw.x) {}
    _One(float x) : __x(EMULATOR_PACK(x, 0.0f, rn)) {}
    _One(double x) : __x(x == x ? EMULATOR_ROUND(x, rn) : emulator_narrow_nan(x, _H_DIGITS)) {}
#define _H_FROM(T) _One(T x) : __x(EMULATOR_ROUND(x, rn)) {}
    _H_FROM(int) _H_FROM(unsigned) _H_FROM(long)
    _H_FROM(unsigned long) _H_FROM(long long) _H_FROM(unsigned long long)
    _One &operator=(float x) { return __x = _One(x).__x, *this; }
#define _H_SET(T) _One &operator=(T x) { return __x = _One(x).__x, *this; }
    _H_SET(double) _H_SET(int) _H_SET(unsigned) _H_SET(long)
    _H_SET(unsigned long) _H_SET(long long) _H_SET(unsigned long long)
    _One &operator=(const _H_RAW(_raw) &raw) { return __x = raw.x, *this; }
    void operator=(const _H_RAW(_raw) &raw) volatile { __x = raw.x; }
    operator _H_RAW(_raw)() const { return {__x}; }
    operator _H_RAW(_raw)() const volatile { return {__x}; }
    operator float() const { return EMULATOR_WIDEN(__x); }
};

struct alignas(4) _Two {
    _One x, y;
    _Two() = default;
    constexpr _Two(const _One &low, const _One &high) : x(low), y(high) {}
    _Two(_H_RAW(2_raw) raw) { x.__x = raw.x, y.__x = raw.y; }
    operator _H_RAW(2_raw)() const { return {x.__x, y.__x}; }
};

#define _InOne const _One &
#define _InTwo const _Two &
#define _H_ONE(bits) _One(_H_RAW(_raw){(unsigned short)(bits)})
#define _H_TWO(bits) __builtin_bit_cast(_Two, (unsigned)(bits))
#define _H_WORD(pair) __builtin_bit_cast(unsigned, pair)

// ---- Conversions ----

inline unsigned short _H_NAME(__, _as_ushort)(_InOne a) { return a.__x; }
inline short _H_NAME(__, _as_short)(_InOne a) { return a.__x; }
inline _One _H_NAME(__ushort_as_, )(unsigned short bits) { return _H_ONE(bits); }
inline _One _H_NAME(__short_as_, )(short bits) { return _H_ONE(bits); }
inline float _H_NAME(__, 2float)(_InOne a) { return a; }
inline _One _H_NAME(__float2, )(float x) { return x; }
inline _One _H_NAME(__double2, )(double x) { return x; }
inline float __low2float(_InTwo a) { return EMULATOR_WIDEN(_H_WORD(a)); }
inline float __high2float(_InTwo a) { return EMULATOR_WIDEN(_H_WORD(a) >> 16); }
inline float2 _H_NAME(__, 22float2)(_InTwo a) { return {__low2float(a), __high2float(a)}; }
inline _Two _H_NAME(__floats2, 2_rn)(float x, float y) { return _H_TWO(EMULATOR_PACK(x, y, rn)); }
inline _Two _H_NAME(__float22, 2_rn)(float2 f) { return _H_TWO(EMULATOR_PACK(f.x, f.y, rn)); }
inline _Two _H_NAME(__float2, 2_rn)(float x) { return _H_TWO(EMULATOR_PACK(x, x, rn)); }

inline _One _H_NAME(__low2, )(_InTwo a) { return _H_ONE(_H_WORD(a)); }
inline _One _H_NAME(__high2, )(_InTwo a) { return _H_ONE(_H_WORD(a) >> 16); }
inline _Two _H_NAME(make_, 2)(_InOne low, _InOne high) { return _H_TWO(low.__x | high.__x << 16); }
inline _Two _H_NAME(__halves2, 2)(_InOne low, _InOne high) { return _H_NAME(make_, 2)(low, high); }
inline _Two _H_TWICE(_InOne a) { return _H_TWO(a.__x * 0x10001U); }
inline _Two _H_NAME(__low2, 2)(_InTwo a) { return _H_TWICE(a.x); }
inline _Two _H_NAME(__high2, 2)(_InTwo a) { return _H_TWICE(a.y); }
inline _Two _H_NAME(__lows2, 2)(_InTwo a, _InTwo b) { return {a.x, b.x}; }
inline _Two _H_NAME(__highs2, 2)(_InTwo a, _InTwo b) { return {a.y, b.y}; }
inline _Two __lowhigh2highlow(_InTwo a) { return _H_TWO(_H_WORD(a) << 16 | _H_WORD(a) >> 16); }

// An integer saturates. NaN gives 0, but the highest bit in one of 64 bits.
#define _H_INTEGER(name, T, least, most, way, rounded)                                             \
    inline _One _H_NAME(__##name##2, _##way)(T x) { return _H_ONE(EMULATOR_ROUND(x, way)); }       \
    inline T _H_NAME(__, 2##name##_##way)(_InOne a) {                                              \
        float x = rounded(a);                                                                      \
        return x != x ? (T)(1ULL << 63) : x <= least ? least : x >= most ? most : (T)x;            \
    }
#define _H_DIRECTED(way, rounded)                                                                  \
    inline _One _H_NAME(__float2, _##way)(float x) { return _H_ONE(EMULATOR_PACK(x, 0.0f, way)); } \
    _H_INTEGER(short, short, -32768, 32767, way, rounded)                                          \
    _H_INTEGER(ushort, unsigned short, 0, 65535, way, rounded)                                     \
    _H_INTEGER(int, int, ~__INT_MAX__, __INT_MAX__, way, rounded)                                  \
    _H_INTEGER(uint, unsigned, 0, ~0U, way, rounded)                                               \
    _H_INTEGER(ll, long long, ~__LONG_LONG_MAX__, __LONG_LONG_MAX__, way, rounded)                 \
    _H_INTEGER(ull, unsigned long long, 0, ~0ULL, way, rounded)
_H_DIRECTED(rn, rintf) _H_DIRECTED(rz, truncf) _H_DIRECTED(rd, floorf) _H_DIRECTED(ru, ceilf)
inline signed char _H_NAME(__, 2char_rz)(_InOne a) { return (float)a != (float)a ? 0 : fminf(fmaxf(a, -128), 127); }
inline unsigned char _H_NAME(__, 2uchar_rz)(_InOne a) { return fminf(fmaxf(a, 0), 255); }

// ---- Arithmetic ----

#define _H_BINARY(name, what)                                                                      \
    inline _One name(_InOne a, _InOne b) { return _H_ONE(EMULATOR_OPERATE(a.__x, b.__x, 0, what)); } \
    inline _Two name##2(_InTwo a, _InTwo b) { return _H_TWO(EMULATOR_OPERATE2(_H_WORD(a), _H_WORD(b), 0, what)); }
_H_BINARY(__hadd, EMULATOR_ADD) _H_BINARY(__hsub, EMULATOR_SUBTRACT) _H_BINARY(__hmul, EMULATOR_MULTIPLY)
_H_BINARY(__hmin, EMULATOR_MINIMUM) _H_BINARY(__hmax, EMULATOR_MAXIMUM)
inline _One __hfma(_InOne a, _InOne b, _InOne c) {
    return _H_ONE(EMULATOR_OPERATE(a.__x, b.__x, c.__x, EMULATOR_MULTIPLY_ADD));
}
inline _Two __hfma2(_InTwo a, _InTwo b, _InTwo c) {
    return _H_TWO(EMULATOR_OPERATE2(_H_WORD(a), _H_WORD(b), _H_WORD(c), EMULATOR_MULTIPLY_ADD));
}
inline _One __hdiv(_InOne a, _InOne b) { return (float)a / (float)b; }
inline _Two __h2div(_InTwo a, _InTwo b) { return {__hdiv(a.x, b.x), __hdiv(a.y, b.y)}; }
inline _One __hneg(_InOne a) { return _H_ONE(a.__x ^ 0x8000); }
inline _Two __hneg2(_InTwo a) { return _H_TWO(_H_WORD(a) ^ 0x80008000); }
inline _One __habs(_InOne a) { return _H_ONE(a.__x & 0x7fff); }
inline _Two __habs2(_InTwo a) { return _H_TWO(_H_WORD(a) & 0x7fff7fff); }
inline _Two __hcmadd(_InTwo a, _InTwo b, _InTwo c) {
    return {__hfma(__hneg(a.y), b.y, __hfma(a.x, b.x, c.x)), __hfma(a.y, b.x, __hfma(a.x, b.y, c.y))};
}

#define _H_OPERATOR(T, op, name)                                                                   \
    inline T operator op(const T &a, const T &b) { return name(a, b); }                            \
    inline T &operator op##=(T &a, const T &b) { return a = name(a, b); }
#define _H_STEP(T, op, name, one)                                                                  \
    inline T &operator op(T &a) { return a = name(a, one); }                                       \
    inline T operator op(T &a, int) { T old = a; return op a, old; }
#define _H_OPERATORS(T, n, divide, one)                                                            \
    _H_OPERATOR(T, +, __hadd##n) _H_OPERATOR(T, -, __hsub##n) _H_OPERATOR(T, *, __hmul##n)         \
    _H_OPERATOR(T, /, divide) _H_STEP(T, ++, __hadd##n, one) _H_STEP(T, --, __hsub##n, one)        \
    inline T operator+(const T &a) { return a; }                                                   \
    inline T operator-(const T &a) { return __hneg##n(a); }
_H_OPERATORS(_One, , __hdiv, _One(1)) _H_OPERATORS(_Two, 2, __h2div, _Two(1, 1))

// _sat keeps a result between 0 and 1, and _relu above 0.
inline _One emulator_saturate(_InOne a) { return __hmin(__hmax(a, _H_ONE(0)), _One(1)); }
inline _Two emulator_saturate(_InTwo a) { return __hmin2(__hmax2(a, _H_TWO(0)), _Two(1, 1)); }
#define _H_VARIANT(T, name)                                                                        \
    inline T name##_rn(T a, T b) { return name(a, b); }                                            \
    inline T name##_sat(T a, T b) { return emulator_saturate(name(a, b)); }
#define _H_VARIANTS(T, n)                                                                          \
    _H_VARIANT(T, __hadd##n) _H_VARIANT(T, __hsub##n) _H_VARIANT(T, __hmul##n)                     \
    inline T __hfma##n##_sat(T a, T b, T c) { return emulator_saturate(__hfma##n(a, b, c)); }
_H_VARIANTS(_One, ) _H_VARIANTS(_Two, 2)
inline bool __hisnan(_InOne a) { return (float)a != (float)a; }
inline int __hisinf(_InOne a) { return __builtin_isinf_sign((float)a); }
#define _H_KEEPS_NAN(name)                                                                         \
    inline _One name##_nan(_InOne a, _InOne b) {                                                   \
        return __hisnan(a) | __hisnan(b) ? _H_ONE(EMULATOR_NARROW_NAN) : name(a, b);               \
    }                                                                                              \
    inline _Two name##2_nan(_InTwo a, _InTwo b) { return {name##_nan(a.x, b.x), name##_nan(a.y, b.y)}; }
_H_KEEPS_NAN(__hmin) _H_KEEPS_NAN(__hmax)
inline _One __hfma_relu(_InOne a, _InOne b, _InOne c) { return __hmax_nan(__hfma(a, b, c), _H_ONE(0)); }
inline _Two __hfma2_relu(_InTwo a, _InTwo b, _InTwo c) { return __hmax2_nan(__hfma2(a, b, c), _H_TWO(0)); }

// ---- Comparisons. Those with a u are also true for NaN. ----

#define _H_TEST(name, truth)                                                                       \
    inline bool __h##name(_InOne a, _InOne b) { float x = a, y = b; return truth; }                \
    inline bool __hb##name##2(_InTwo a, _InTwo b) { return __h##name(a.x, b.x) & __h##name(a.y, b.y); } \
    inline _Two __h##name##2(_InTwo a, _InTwo b) {                                                 \
        return _H_NAME(__floats2, 2_rn)(__h##name(a.x, b.x), __h##name(a.y, b.y));                 \
    }                                                                                              \
    inline unsigned __h##name##2_mask(_InTwo a, _InTwo b) {                                        \
        return __h##name(a.x, b.x) * 0xffffU | __h##name(a.y, b.y) * 0xffff0000U;                  \
    }
_H_TEST(eq, x == y) _H_TEST(ne, (x < y) | (x > y)) _H_TEST(equ, !((x < y) | (x > y))) _H_TEST(neu, x != y)
_H_TEST(lt, x < y) _H_TEST(le, x <= y) _H_TEST(ltu, !(x >= y)) _H_TEST(leu, !(x > y))
_H_TEST(gt, x > y) _H_TEST(ge, x >= y) _H_TEST(gtu, !(x <= y)) _H_TEST(geu, !(x < y))
inline _Two __hisnan2(_InTwo a) { return __hneu2(a, a); }
#define _H_COMPARE(op, name)                                                                       \
    inline bool operator op(const _One &a, const _One &b) { return __h##name(a, b); }              \
    inline bool operator op(const _Two &a, const _Two &b) { return __hb##name##2(a, b); }
_H_COMPARE(==, eq) _H_COMPARE(!=, neu) _H_COMPARE(<, lt) _H_COMPARE(<=, le) _H_COMPARE(>, gt) _H_COMPARE(>=, ge)

// ---- What only a kernel has ----

#ifdef WARPLAB_EMULATED
#define _H_FUNCTION(name, function)                                                                \
    inline _One h##name(_InOne a) { return function((float)a); }                                   \
    inline _Two h2##name(_InTwo a) {                                                               \
        return _H_NAME(__floats2, 2_rn)(function(__low2float(a)), function(__high2float(a)));      \
    }
_H_FUNCTION(ceil, ceilf) _H_FUNCTION(floor, floorf) _H_FUNCTION(rint, rintf) _H_FUNCTION(trunc, truncf)
_H_FUNCTION(sqrt, sqrtf) _H_FUNCTION(rsqrt, rsqrtf) _H_FUNCTION(rcp, __frcp_rn) _H_FUNCTION(sin, __sinf)
_H_FUNCTION(cos, __cosf) _H_FUNCTION(exp, __expf) _H_FUNCTION(exp2, exp2f) _H_FUNCTION(exp10, __exp10f)
_H_FUNCTION(log, __logf) _H_FUNCTION(log2, __log2f) _H_FUNCTION(log10, __log10f) _H_FUNCTION(tanh, tanhf)
_H_FUNCTION(tanh_approx, tanhf)

#define _H_SHUFFLE(name)                                                                           \
    EMULATOR_INLINE _One name(unsigned mask, _InOne a, unsigned by, int width = 32) {              \
        return _H_ONE(name(mask, (unsigned)a.__x, by, width));                                     \
    }                                                                                              \
    EMULATOR_INLINE _Two name(unsigned mask, _InTwo a, unsigned by, int width = 32) {              \
        return _H_TWO(name(mask, _H_WORD(a), by, width));                                          \
    }
_H_SHUFFLE(__shfl_sync) _H_SHUFFLE(__shfl_up_sync) _H_SHUFFLE(__shfl_down_sync) _H_SHUFFLE(__shfl_xor_sync)

inline _One atomicAdd(_One *address, _InOne a) {
    return _H_ONE(emulator_atomic(&address->__x, [=](unsigned short old) { return (_H_ONE(old) + a).__x; }));
}
inline _Two atomicAdd(_Two *address, _InTwo a) {
    return _H_TWO(emulator_atomic((unsigned *)address, [=](unsigned old) { return _H_WORD(_H_TWO(old) + a); }));
}
#endif
// clang-format on

#undef _One
#undef _Two
#undef _H_DIGITS
#undef _H_NAME
#undef _H_RAW
#undef _H_TWICE
