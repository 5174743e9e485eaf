// CUDA's intrinsics for one thread. The fast ones are as exact as the host's C library.
#pragma once

// clang-format off
// The C library's header declares most of these names for its own use, and does not export them.
// A traced build calls the library by another name, so that the estimator can price them.
#ifdef EMULATOR_TRACING
#define EMULATOR_FAST_CALL(name, parameters, arguments)                                            \
    float emulator_fast_##name parameters noexcept __asm(#name) __attribute__((const));            \
    extern "C" inline float __##name parameters noexcept { return emulator_fast_##name arguments; }
#else
#define EMULATOR_FAST_CALL(name, parameters, arguments)                                            \
    extern "C" inline float __##name parameters noexcept { return name arguments; }
#endif
#define EMULATOR_FAST(name) EMULATOR_FAST_CALL(name, (float x), (x))
EMULATOR_FAST(sinf) EMULATOR_FAST(cosf) EMULATOR_FAST(tanf) EMULATOR_FAST(expf)
EMULATOR_FAST(exp10f) EMULATOR_FAST(logf) EMULATOR_FAST(log2f) EMULATOR_FAST(log10f)
EMULATOR_FAST_CALL(powf, (float x, float y), (x, y))
extern "C" inline float __tanhf(float x) noexcept { return tanhf(x); }
extern "C" inline void __sincosf(float x, float *s, float *c) noexcept { *s = __sinf(x), *c = __cosf(x); }
inline float __fdividef(float x, float y) { return x / y; }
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

// These round in another direction than to the nearest: rd is down, ru up and rz towards 0.
// lab/emulator/special.c works them out.
#define EMULATOR_TOWARDS(T, letter, fma_name, way)                                                 \
    T __##letter##add_##way(T, T) EMULATOR_PURE(letter##add_##way);                                \
    T __##letter##sub_##way(T, T) EMULATOR_PURE(letter##sub_##way);                                \
    T __##letter##mul_##way(T, T) EMULATOR_PURE(letter##mul_##way);                                \
    T __##letter##div_##way(T, T) EMULATOR_PURE(letter##div_##way);                                \
    T __##letter##rcp_##way(T) EMULATOR_PURE(letter##rcp_##way);                                   \
    T __##letter##sqrt_##way(T) EMULATOR_PURE(letter##sqrt_##way);                                 \
    T __##fma_name##_##way(T, T, T) EMULATOR_PURE(letter##fma_##way);                              \
    T __ll2##T##_##way(long long) EMULATOR_PURE(letter##signed_##way);                             \
    T __ull2##T##_##way(unsigned long long) EMULATOR_PURE(letter##unsigned_##way);
#define EMULATOR_DIRECTED(way)                                                                     \
    EMULATOR_TOWARDS(float, f, fmaf, way)                                                          \
    EMULATOR_TOWARDS(double, d, fma, way)                                                          \
    float __double2float_##way(double) EMULATOR_PURE(fnarrow_##way);                               \
    inline float __int2float_##way(int x) { return __ll2float_##way(x); }                          \
    inline float __uint2float_##way(unsigned x) { return __ll2float_##way(x); }                    \
    inline float __fmaf_ieee_##way(float x, float y, float z) { return __fmaf_##way(x, y, z); }
EMULATOR_DIRECTED(rd) EMULATOR_DIRECTED(ru) EMULATOR_DIRECTED(rz)
inline float __fmaf_ieee_rn(float x, float y, float z) { return fmaf(x, y, z); }

#define EMULATOR_CONVERSIONS(Real, name, Integer)                                                  \
    inline Integer __##Real##2##name##_rn(Real x) { return emulator_clamped<Integer>(rint(x)); }   \
    inline Integer __##Real##2##name##_rz(Real x) { return emulator_clamped<Integer>(x); }         \
    inline Integer __##Real##2##name##_rd(Real x) { return emulator_clamped<Integer>(floor(x)); }  \
    inline Integer __##Real##2##name##_ru(Real x) { return emulator_clamped<Integer>(ceil(x)); }   \
    inline Real __##name##2##Real##_rn(Integer x) { return x; }
EMULATOR_CONVERSIONS(float, int, int) EMULATOR_CONVERSIONS(float, uint, unsigned)
EMULATOR_CONVERSIONS(double, int, int) EMULATOR_CONVERSIONS(double, uint, unsigned)
EMULATOR_CONVERSIONS(float, ll, long long) EMULATOR_CONVERSIONS(float, ull, unsigned long long)
EMULATOR_CONVERSIONS(double, ll, long long) EMULATOR_CONVERSIONS(double, ull, unsigned long long)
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
inline unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned shift) {
    return emulator_join(high, low) << min(shift, 32U) >> 32;
}
inline unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned shift) {
    return emulator_join(high, low) >> min(shift, 32U);
}
inline int __hadd(int x, int y) { return ((long long)x + y) >> 1; }
inline int __rhadd(int x, int y) { return ((long long)x + y + 1) >> 1; }
inline unsigned __uhadd(unsigned x, unsigned y) { return ((long long)x + y) >> 1; }
inline unsigned __urhadd(unsigned x, unsigned y) { return ((long long)x + y + 1) >> 1; }
// The place of the set bit that is number `offset` from `base`, upwards or downwards.
inline unsigned __fns(unsigned mask, unsigned base, int offset) {
    if (offset == 0)
        return mask >> base & 1 ? base : ~0U;
    for (int step = offset > 0 ? 1 : -1; base < 32; base += step)
        if (mask >> base & 1 && (offset -= step) == 0)
            return base;
    return ~0U;
}
// clang-format on
