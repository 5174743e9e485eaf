// Products are exact. A group of them and the sum so far are lined up at the largest exponent among
// them, cut off 25 bits below it, and added. The total is then cut to a float, or rounded to a
// half.
#include "lab/emulator/tensor_core.h"

#include "lab/emulator/include/emulator_narrow.h"
#include <float.h>
#include <math.h>
#include <string.h>

#ifdef __x86_64__
#define VECTORISED __attribute__((target_clones("default", "avx2")))
#else
#define VECTORISED
#endif
#define INLINE static inline __attribute__((always_inline))

enum { KEPT_BITS = 25, TF32_GROUP = 4, COLUMNS = 8 };
enum { LEAST_HALF_EXPONENT = -14, LEAST_FLOAT_EXPONENT = -126, NO_EXPONENT = -400 };

typedef struct {
    double values[MOST_ELEMENTS];
    int exponents[MOST_ELEMENTS];
    bool finite;
} unpacked;

typedef union {
    float value;
    uint32_t bits;
} float_bits;

typedef union {
    uint64_t bits;
    double value;
} double_bits;

INLINE void unpack_as(const tensor_matrix *restrict from, enum emulator_element_type type,
                      unsigned count, unpacked *to) {
    int least = type == EMULATOR_OF_HALF ? LEAST_HALF_EXPONENT : LEAST_FLOAT_EXPONENT, most = 0;
    for (unsigned i = 0; i < count; i++) {
        float_bits x;
        if (type == EMULATOR_OF_HALF)
            x.value = emulator_widen(from->narrow[i], EMULATOR_HALF_DIGITS);
        else if (type == EMULATOR_OF_BFLOAT16)
            x.value = emulator_widen(from->narrow[i], EMULATOR_BFLOAT16_DIGITS);
        else
            x.bits = from->words[i] & (type == EMULATOR_OF_TF32 ? ~0x1fffU : ~0U);
        int exponent = (int)(x.bits >> 23 & 255) - 127;
        to->values[i] = x.value;
        to->exponents[i] = x.bits << 1 == 0 ? NO_EXPONENT : exponent < least ? least : exponent;
        most = exponent > most ? exponent : most;
    }
    to->finite = most < FLT_MAX_EXP;
}

VECTORISED static void unpack(const tensor_matrix *from, unsigned count, unpacked *to) {
    if (from->type == EMULATOR_OF_HALF)
        unpack_as(from, EMULATOR_OF_HALF, count, to);
    else if (from->type == EMULATOR_OF_BFLOAT16)
        unpack_as(from, EMULATOR_OF_BFLOAT16, count, to);
    else if (from->type == EMULATOR_OF_TF32)
        unpack_as(from, EMULATOR_OF_TF32, count, to);
    else
        unpack_as(from, EMULATOR_OF_FLOAT, count, to);
}

INLINE double power_of_two(int exponent) {
    return (double_bits){(uint64_t)(exponent + 1023) << 52}.value;
}

// Adds `count` products of a row of A with COLUMNS neighbouring columns of B to their sums. The
// rows of B are `n` apart.
INLINE void add_products(const unpacked *a, size_t in_a, const unpacked *b, size_t in_b, size_t n,
                         size_t count, double *sums, const int *exponents) {
    double scale[COLUMNS];
    int top[COLUMNS], total[COLUMNS] = {0};
    memcpy(top, exponents, sizeof top);
    for (size_t k = 0; k < count; k++) {
#pragma omp simd
        for (size_t i = 0; i < COLUMNS; i++) {
            int exponent = a->exponents[in_a + k] + b->exponents[in_b + k * n + i];
            top[i] = exponent > top[i] ? exponent : top[i];
        }
    }
    for (size_t i = 0; i < COLUMNS; i++)
        scale[i] = power_of_two(KEPT_BITS - top[i]);
    for (size_t k = 0; k < count; k++) {
#pragma omp simd
        for (size_t i = 0; i < COLUMNS; i++)
            total[i] += (int)(a->values[in_a + k] * b->values[in_b + k * n + i] * scale[i]);
    }
    for (size_t i = 0; i < COLUMNS; i++)
        sums[i] = ((double)total[i] + (int)(sums[i] * scale[i])) * power_of_two(top[i] - KEPT_BITS);
}

// The products from `first` to `end` along k.
VECTORISED static void add_group(tensor_shape s, const unpacked *a, const unpacked *b,
                                 unsigned first, unsigned end, unpacked *sums) {
    for (size_t row = 0, at = 0; row < s.m; row++)
        for (size_t column = 0; column < s.n; column += COLUMNS, at += COLUMNS)
            add_products(a, row * s.k + first, b, (size_t)first * s.n + column, s.n, end - first,
                         &sums->values[at], &sums->exponents[at]);
}

// With an infinity or NaN among the numbers.
static void add_plainly(tensor_shape s, const unpacked *a, const unpacked *b, unsigned first,
                        unsigned end, unpacked *sums) {
    for (size_t i = 0; i < (size_t)s.m * s.n; i++)
        for (size_t k = first; k < end; k++)
            sums->values[i] += a->values[i / s.n * s.k + k] * b->values[k * s.n + i % s.n];
}

VECTORISED static void pack(const unpacked *sums, unsigned count, tensor_matrix *d) {
    for (unsigned i = 0; d->type == EMULATOR_OF_HALF && i < count; i++)
        d->narrow[i] = emulator_narrow(sums->values[i], EMULATOR_HALF_DIGITS, EMULATOR_rn);
    if (d->type == EMULATOR_OF_HALF)
        return;
    for (unsigned i = 0; i < count; i++) {
        double_bits cut = {.value = sums->values[i]};
        cut.bits &= ~0ULL << (DBL_MANT_DIG - FLT_MANT_DIG);
        d->floats[i] = (float)cut.value;
    }
}

static void multiply_reals(tensor_shape s, const tensor_matrix *a, const tensor_matrix *b,
                           const tensor_matrix *c, bool saturate, tensor_matrix *d) {
    static __thread unpacked left, right, sums; // these stay in the cache, unlike a fiber's stack
    unpack(a, s.m * s.k, &left);
    unpack(b, s.k * s.n, &right);
    unsigned group = a->type == EMULATOR_OF_TF32 ? TF32_GROUP : s.k, count = s.m * s.n;
    for (unsigned first = 0; first < s.k; first += group) {
        unpack(first ? d : c, count, &sums);
        bool finite = left.finite && right.finite && sums.finite;
        (finite ? add_group : add_plainly)(s, &left, &right, first, first + group, &sums);
        double most = d->type == EMULATOR_OF_HALF ? 65504 : FLT_MAX;
        for (unsigned i = 0; saturate && i < count; i++)
            sums.values[i] = isnan(sums.values[i]) ? 0 : fmax(-most, fmin(sums.values[i], most));
        pack(&sums, count, d);
    }
}

VECTORISED static void multiply_integers(tensor_shape s, const tensor_matrix *a,
                                         const tensor_matrix *b, const tensor_matrix *c,
                                         bool saturate, tensor_matrix *d) {
    int right[MOST_ELEMENTS] = {0}, products[MOST_ELEMENTS / 2] = {0};
    bool has_sign = a->type == EMULATOR_OF_INT8;
    for (size_t i = 0; i < (size_t)s.k * s.n; i++)
        right[i] = has_sign ? b->int8[i] : b->uint8[i];
    for (size_t i = 0; i < (size_t)s.m * s.k; i++) {
        int left = has_sign ? a->int8[i] : a->uint8[i], *row = &products[i / s.k * s.n];
#pragma omp simd
        for (size_t column = 0; column < s.n; column++)
            row[column] += left * right[i % s.k * s.n + column];
    }
    for (size_t i = 0; i < (size_t)s.m * s.n; i++)
        if (__builtin_add_overflow(c->ints[i], products[i], &d->ints[i]) && saturate)
            d->ints[i] = products[i] > 0 ? INT32_MAX : INT32_MIN;
}

static void multiply_doubles(tensor_shape s, const tensor_matrix *a, const tensor_matrix *b,
                             const tensor_matrix *c, tensor_matrix *d) {
    for (size_t i = 0; i < (size_t)s.m * s.n; i++) {
        double sum = c->doubles[i];
        for (size_t k = 0; k < s.k; k++)
            sum = fma(a->doubles[i / s.n * s.k + k], b->doubles[k * s.n + i % s.n], sum);
        d->doubles[i] = sum;
    }
}

void tensor_core_multiply(tensor_shape shape, const tensor_matrix *a, const tensor_matrix *b,
                          const tensor_matrix *c, bool saturate, tensor_matrix *d) {
    if (d->type == EMULATOR_OF_INT)
        multiply_integers(shape, a, b, c, saturate, d);
    else if (d->type == EMULATOR_OF_DOUBLE)
        multiply_doubles(shape, a, b, c, d);
    else
        multiply_reals(shape, a, b, c, saturate, d);
}
