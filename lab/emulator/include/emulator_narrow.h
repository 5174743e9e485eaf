// The bits of 16-bit floats, in both C and C++. A half has 10 digits after the point and a bfloat16
// has 7. It needs no _Float16, which GCC 11 lacks on x86-64.
#pragma once

enum { EMULATOR_HALF_DIGITS = 10, EMULATOR_BFLOAT16_DIGITS = 7, EMULATOR_NARROW_NAN = 0x7fff };
enum emulator_rounding { EMULATOR_rn, EMULATOR_rz, EMULATOR_rd, EMULATOR_ru };

#define EMULATOR_NARROW static inline __attribute__((always_inline, unused))

EMULATOR_NARROW float emulator_widen(unsigned bits, int digits) {
    union {
        unsigned bits;
        float value;
    } wide = {bits << 16}, small;
    if (digits == EMULATOR_BFLOAT16_DIGITS)
        return wide.value;
    unsigned size = bits & 0x7fff;
    small.value = (float)(int)size * 0x1p-24F;
    unsigned normal = (size << 13) + ((size < 0x7c00 ? 112 : 224) << 23);
    unsigned is_small = -(unsigned)(size < 0x400); // with no branch, a loop of these is vectorised
    wide.bits = (wide.bits & 0x80000000) | (small.bits & is_small) | (normal & ~is_small);
    return wide.value;
}

// A carry out of the digits runs on into the exponent by itself.
EMULATOR_NARROW unsigned emulator_narrow(double x, int digits, enum emulator_rounding way) {
    union {
        double value;
        unsigned long long bits;
    } wide = {x};
    unsigned sign = wide.bits >> 48 & 0x8000, infinity = 0x7fffU >> digits << digits;
    int exponent = (int)(wide.bits >> 52 & 0x7ff) - 1023 + (int)(infinity >> (digits + 1));
    if (x != x)
        return EMULATOR_NARROW_NAN;
    if (x == 0 || __builtin_isinf(x))
        return sign | (x == 0 ? 0 : infinity);
    int dropped = 52 - digits + (exponent < 1 ? 1 - exponent : 0);
    dropped = dropped < 60 ? dropped : 60;
    unsigned long long all = wide.bits << 12 >> 12 | 1ULL << 52, rest = (1ULL << dropped) - 1;
    int away = way == (sign ? EMULATOR_rd : EMULATOR_ru);
    all += way == EMULATOR_rn ? rest / 2 + (all >> dropped & 1) : away ? rest : 0;
    unsigned size = (unsigned)(all >> dropped) + ((exponent < 1 ? 0 : exponent - 1U) << digits);
    return sign | (size < infinity ? size : infinity - (way != EMULATOR_rn && !away));
}

// Only a conversion from a double keeps a NaN's sign and its first digits.
EMULATOR_NARROW unsigned emulator_narrow_nan(double x, int digits) {
    unsigned long long bits;
    __builtin_memcpy(&bits, &x, sizeof bits);
    return (bits >> 48 & 0x8000) | 0x7fffU >> (digits - 1) << (digits - 1) |
           (unsigned)(bits << 12 >> (64 - digits));
}

// An inexact sum ends in a 1, so that rounding it again cannot take it for a tie.
EMULATOR_NARROW double emulator_add_to_odd(double x, double y) {
    union {
        double value;
        unsigned long long bits;
    } sum = {x + y};
    double y_part = sum.value - x, lost = (x - (sum.value - y_part)) + (y - y_part);
    if (lost < 0 || lost > 0)
        sum.bits = (sum.bits - ((lost < 0) != (sum.value < 0))) | 1;
    return sum.value;
}

// A card has one instruction for each of these, on a pair of numbers in a word.
enum emulator_pair_operation {
    EMULATOR_ADD,
    EMULATOR_SUBTRACT,
    EMULATOR_MULTIPLY,
    EMULATOR_MULTIPLY_ADD,
    EMULATOR_MINIMUM,
    EMULATOR_MAXIMUM,
};

EMULATOR_NARROW unsigned emulator_operate(unsigned a, unsigned b, unsigned c,
                                          enum emulator_pair_operation what, int digits) {
    double x = emulator_widen(a, digits), y = emulator_widen(b, digits), z = x * y;
    if (what == EMULATOR_ADD || what == EMULATOR_SUBTRACT)
        z = what == EMULATOR_ADD ? x + y : x - y;
    else if (what == EMULATOR_MULTIPLY_ADD)
        z = emulator_add_to_odd(z, emulator_widen(c, digits));
    else if (what != EMULATOR_MULTIPLY) // NaN never wins, and -0 is less than 0
        z = x != x || (y == y && (x == y ? b > a : y < x) == (what == EMULATOR_MINIMUM)) ? y : x;
    return emulator_narrow(z, digits, EMULATOR_rn);
}

EMULATOR_NARROW unsigned emulator_operate_pair(unsigned a, unsigned b, unsigned c,
                                               enum emulator_pair_operation what, int digits) {
    return emulator_operate(a & 0xffff, b & 0xffff, c & 0xffff, what, digits) |
           emulator_operate(a >> 16, b >> 16, c >> 16, what, digits) << 16;
}

// A traced build calls these in their place, so that the estimator sees one operation.
#ifdef __cplusplus
extern "C" {
#endif
#define EMULATOR_CONST __attribute__((const, nothrow))
float emulator_half_widen(unsigned short bits, int digits) EMULATOR_CONST;
unsigned emulator_half_narrow(double x, int digits, enum emulator_rounding way) EMULATOR_CONST;
unsigned emulator_half_pack(float low, float high, int digits,
                            enum emulator_rounding way) EMULATOR_CONST;
unsigned emulator_half_operate(unsigned short a, unsigned short b, unsigned short c,
                               enum emulator_pair_operation what, int digits) EMULATOR_CONST;
unsigned emulator_half_operate_pair(unsigned a, unsigned b, unsigned c,
                                    enum emulator_pair_operation what, int digits) EMULATOR_CONST;
#ifdef __cplusplus
}
#endif
