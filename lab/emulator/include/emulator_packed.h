// Intrinsics on the bytes or halves of a word, and those for dynamic programming. Few kernels use
// them, so a kernel file gets this header only if it seems to.
#pragma once
#pragma GCC system_header

// Applies an operation to each part of the type T.
template <class T, class Operation>
unsigned emulator_each(unsigned x, unsigned y, unsigned z, Operation operation) {
    constexpr int bits = 8 * sizeof(T);
    unsigned result = 0;
    for (int at = 0; at < 32; at += bits)
        result |= (operation((T)(x >> at), (T)(y >> at), (T)(z >> at)) & ((1U << bits) - 1)) << at;
    return result;
}
template <class T> int emulator_fit(int x) {
    constexpr int bottom = (T)-1 > 0 ? 0 : -(1 << (8 * sizeof(T) - 1));
    return min(max(x, bottom), bottom + (1 << 8 * sizeof(T)) - 1);
}

// clang-format off
#define EMULATOR_PARTS(name, T, parameters, y, z, result)                                          \
    template <class = void> unsigned name parameters {                                             \
        return emulator_each<T>(x, y, z, [](T a, T b, T c) { return result; });                    \
    }
#define EMULATOR_ONE(name, T, result) EMULATOR_PARTS(name, T, (unsigned x), 0, 0, result)
#define EMULATOR_TWO(name, T, result) EMULATOR_PARTS(name, T, (unsigned x, unsigned y), y, 0, result)
#define EMULATOR_THREE(name, T, result)                                                            \
    EMULATOR_PARTS(name, T, (unsigned x, unsigned y, unsigned z), y, z, result)
#define EMULATOR_COMPARE(name, T, truth)                                                           \
    EMULATOR_TWO(__vcmp##name, T, -(truth)) EMULATOR_TWO(__vset##name, T, +(truth))
#define EMULATOR_BY_SIGN(sign, n, T)                                                               \
    EMULATOR_TWO(__vabsdiff##sign##n, T, abs(a - b))                                               \
    EMULATOR_TWO(__vadd##sign##s##n, T, emulator_fit<T>(a + b))                                    \
    EMULATOR_TWO(__vsub##sign##s##n, T, emulator_fit<T>(a - b))                                    \
    EMULATOR_TWO(__vavg##sign##n, T, (a + b + (a + b >= 0)) >> 1)                                  \
    EMULATOR_TWO(__vmax##sign##n, T, max(a, b)) EMULATOR_TWO(__vmin##sign##n, T, min(a, b))        \
    EMULATOR_COMPARE(ge##sign##n, T, a >= b) EMULATOR_COMPARE(gt##sign##n, T, a > b)               \
    EMULATOR_COMPARE(le##sign##n, T, a <= b) EMULATOR_COMPARE(lt##sign##n, T, a < b)               \
    template <class = void> unsigned __vsad##sign##n(unsigned x, unsigned y) {                     \
        unsigned sum = 0;                                                                          \
        emulator_each<T>(x, y, 0, [&](T a, T b, T) { return sum += abs(a - b); });                 \
        return sum;                                                                                \
    }
#define EMULATOR_PACKED(n, S, U)                                                                   \
    EMULATOR_BY_SIGN(s, n, S) EMULATOR_BY_SIGN(u, n, U)                                            \
    EMULATOR_ONE(__vabs##n, S, abs(a)) EMULATOR_ONE(__vabsss##n, S, emulator_fit<S>(abs(a)))       \
    EMULATOR_ONE(__vneg##n, S, -a) EMULATOR_ONE(__vnegss##n, S, emulator_fit<S>(-a))               \
    EMULATOR_TWO(__vadd##n, U, a + b) EMULATOR_TWO(__vsub##n, U, a - b)                            \
    EMULATOR_TWO(__vhaddu##n, U, (a + b) >> 1)                                                     \
    EMULATOR_COMPARE(eq##n, U, a == b) EMULATOR_COMPARE(ne##n, U, a != b)
EMULATOR_PACKED(2, short, unsigned short)
EMULATOR_PACKED(4, signed char, unsigned char)

#define EMULATOR_DYNAMIC(best, order)                                                              \
    inline int __vi##best##3_s32(int a, int b, int c) { return best(best(a, b), c); }              \
    inline unsigned __vi##best##3_u32(unsigned a, unsigned b, unsigned c) { return best(best(a, b), c); } \
    inline int __viadd##best##_s32(int a, int b, int c) { return best(a + b, c); }                 \
    inline unsigned __viadd##best##_u32(unsigned a, unsigned b, unsigned c) { return best(a + b, c); } \
    inline int __vi##best##_s32_relu(int a, int b) { return max(best(a, b), 0); }                  \
    inline int __vi##best##3_s32_relu(int a, int b, int c) { return max(best(best(a, b), c), 0); } \
    inline int __viadd##best##_s32_relu(int a, int b, int c) { return max(best(a + b, c), 0); }    \
    inline int __vib##best##_s32(int a, int b, bool *first) { return (*first = a order b) ? a : b; } \
    inline unsigned __vib##best##_u32(unsigned a, unsigned b, bool *first) { return (*first = a order b) ? a : b; } \
    EMULATOR_THREE(__vi##best##3_s16x2, short, best(best(a, b), c))                                \
    EMULATOR_THREE(__vi##best##3_u16x2, unsigned short, best(best(a, b), c))                       \
    EMULATOR_THREE(__viadd##best##_s16x2, short, best((short)(a + b), c))                          \
    EMULATOR_THREE(__viadd##best##_u16x2, unsigned short, best((unsigned short)(a + b), c))        \
    EMULATOR_TWO(__vi##best##_s16x2_relu, short, max(best(a, b), 0))                               \
    EMULATOR_THREE(__vi##best##3_s16x2_relu, short, max(best(best(a, b), c), 0))                   \
    EMULATOR_THREE(__viadd##best##_s16x2_relu, short, max(best((short)(a + b), c), 0))             \
    EMULATOR_WHICH(__vib##best##_s16x2, short, order, __v##best##s2)                               \
    EMULATOR_WHICH(__vib##best##_u16x2, unsigned short, order, __v##best##u2)
#define EMULATOR_WHICH(name, T, order, both)                                                       \
    inline unsigned name(unsigned x, unsigned y, bool *high, bool *low) {                          \
        *high = (T)(x >> 16) order (T)(y >> 16), *low = (T)x order (T)y;                           \
        return both(x, y);                                                                         \
    }
EMULATOR_DYNAMIC(max, >=)
EMULATOR_DYNAMIC(min, <=)

#define EMULATOR_DOT(T, Bytes, Halves)                                                             \
    inline T __dp4a(Bytes a, Bytes b, T c) { return c + a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w; } \
    inline T __dp2a_lo(Halves a, Bytes b, T c) { return c + a.x * b.x + a.y * b.y; }               \
    inline T __dp2a_hi(Halves a, Bytes b, T c) { return c + a.x * b.z + a.y * b.w; }               \
    inline T __dp4a(T a, T b, T c) { return __dp4a(emulator_bits<Bytes>(a), emulator_bits<Bytes>(b), c); } \
    inline T __dp2a_lo(T a, T b, T c) { return __dp2a_lo(emulator_bits<Halves>(a), emulator_bits<Bytes>(b), c); } \
    inline T __dp2a_hi(T a, T b, T c) { return __dp2a_hi(emulator_bits<Halves>(a), emulator_bits<Bytes>(b), c); }
EMULATOR_DOT(int, char4, short2)
EMULATOR_DOT(unsigned, uchar4, ushort2)
// clang-format on
