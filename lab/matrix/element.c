#include "lab/matrix/element.h"

#include "lab/base/text.h"
#include <complex.h>
#include <float.h>
#include <math.h>

static const element_type types[] = {
    [WL_INT32] = {"a 32-bit integer", 4, true, INT32_MIN, INT32_MAX},
    [WL_FLOAT] = {"a float", 4, false, -FLT_MAX, FLT_MAX},
    [WL_DOUBLE] = {"a double", 8, false, -DBL_MAX, DBL_MAX},
    [WL_COMPLEX] = {"a complex double", 16, false, -DBL_MAX, DBL_MAX},
    [WL_LONG_DOUBLE] = {"a long double", sizeof(long double), false, -LDBL_MAX, LDBL_MAX},
    [WL_INT8] = {"an 8-bit integer", 1, true, INT8_MIN, INT8_MAX},
    [WL_UINT8] = {"an unsigned 8-bit integer", 1, true, 0, UINT8_MAX},
    [WL_HALF] = {"a half", 2, false, -65504, 65504},
    [WL_BFLOAT16] = {"a bfloat16", 2, false, -0x1.fep127, 0x1.fep127},
    [WL_INT64] = {"a 64-bit integer", 8, true, INT64_MIN, INT64_MAX},
    [WL_UINT64] = {"an unsigned 64-bit integer", 8, true, 0, UINT64_MAX},
};

bool element_type_exists(wl_type type) { return (size_t)type < COUNT_OF(types); }
const element_type *element_type_of(wl_type type) { return &types[type]; }

// ---- 16-bit floats: a sign, an exponent, and `digits` bits of fraction. GCC 11 has no type. ----

enum { SIGN = 0x8000, HALF_DIGITS = 10, BFLOAT16_DIGITS = 7 };

static int infinity_bits(int digits) { return (SIGN - 1) >> digits << digits; }
static int least_exponent(int digits) { return 2 - (1 << (14 - digits)); }

static float widen(uint16_t bits, int digits) {
    int size = bits & ~SIGN, above_least = size >> digits ? (size >> digits) - 1 : 0;
    float value = size > infinity_bits(digits) ? NAN
                  : size == infinity_bits(digits)
                      ? INFINITY
                      : ldexpf((float)(size - (above_least << digits)),
                               least_exponent(digits) + above_least - digits);
    return bits & SIGN ? -value : value;
}

// A fraction that rounds up to 2 carries into the exponent, and from the largest one to infinity.
static uint16_t narrow(double value, int digits) {
    int sign = signbit(value) ? SIGN : 0, least = least_exponent(digits);
    if (!isfinite(value))
        return (uint16_t)(isnan(value) ? SIGN - 1 : sign | infinity_bits(digits));
    int exponent = fabs(value) < ldexp(1, least) ? least : ilogb(value);
    int size = ((exponent - least) << digits) + (int)rint(ldexp(fabs(value), digits - exponent));
    return (uint16_t)(sign | (size < infinity_bits(digits) ? size : infinity_bits(digits)));
}

float wl_from_half(uint16_t bits) { return widen(bits, HALF_DIGITS); }
float wl_from_bfloat16(uint16_t bits) { return widen(bits, BFLOAT16_DIGITS); }
uint16_t wl_to_half(double value) { return narrow(value, HALF_DIGITS); }
uint16_t wl_to_bfloat16(double value) { return narrow(value, BFLOAT16_DIGITS); }

// ---- Any type ----

element_value element_get(wl_type type, const void *values, int64_t index) {
    switch (type) {
    case WL_INT8:
        return ((const int8_t *)values)[index];
    case WL_UINT8:
        return ((const uint8_t *)values)[index];
    case WL_INT32:
        return ((const int32_t *)values)[index];
    case WL_INT64:
        return ((const int64_t *)values)[index];
    case WL_UINT64:
        return ((const uint64_t *)values)[index];
    case WL_HALF:
        return wl_from_half(((const uint16_t *)values)[index]);
    case WL_BFLOAT16:
        return wl_from_bfloat16(((const uint16_t *)values)[index]);
    case WL_FLOAT:
        return ((const float *)values)[index];
    case WL_DOUBLE:
        return ((const double *)values)[index];
    case WL_COMPLEX:
        return ((const double complex *)values)[index];
    default:
        return ((const long double *)values)[index];
    }
}

void element_set(wl_type type, void *values, int64_t index, element_value value) {
    long double real = creall(value);
    if (types[type].integer)
        real = fminl(fmaxl(rintl(real), types[type].least), types[type].most);
    switch (type) {
    case WL_INT8:
        ((int8_t *)values)[index] = (int8_t)real;
        break;
    case WL_UINT8:
        ((uint8_t *)values)[index] = (uint8_t)real;
        break;
    case WL_INT32:
        ((int32_t *)values)[index] = (int32_t)real;
        break;
    case WL_INT64:
        ((int64_t *)values)[index] = (int64_t)real;
        break;
    case WL_UINT64:
        ((uint64_t *)values)[index] = (uint64_t)real;
        break;
    case WL_HALF:
        ((uint16_t *)values)[index] = wl_to_half((double)real);
        break;
    case WL_BFLOAT16:
        ((uint16_t *)values)[index] = wl_to_bfloat16((double)real);
        break;
    case WL_FLOAT:
        ((float *)values)[index] = (float)real;
        break;
    case WL_DOUBLE:
        ((double *)values)[index] = (double)real;
        break;
    case WL_COMPLEX:
        ((double complex *)values)[index] = (double complex)value;
        break;
    default:
        ((long double *)values)[index] = real;
    }
}

static bool in_range(wl_type type, long double part) {
    if (part >= types[type].least && part <= types[type].most)
        return true;
    if (types[type].integer)
        return false;
    any_element rounded; // a little over the largest value still rounds to it
    element_set(type, &rounded, 0, part);
    return isfinite(creall(element_get(type, &rounded, 0)));
}

const char *element_misfit(wl_type type, element_value value) {
    long double real = creall(value), imaginary = cimagl(value);
    if (isnan(real) || isnan(imaginary))
        return "is not a number, and must be";
    if (!in_range(type, real) || !in_range(type, imaginary))
        return "is beyond the range of";
    return types[type].integer && real != rintl(real) ? "is not whole, and must be" : NULL;
}
