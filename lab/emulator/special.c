// CUDA's functions that the C library lacks, and that are too long to compile with every kernel.
// emulator_math.h and emulator_intrinsics.h declare them.
#include <fenv.h>
#include <math.h>

#define EXPORT(type, name, parameters)                                                             \
    type emulator_##name parameters;                                                               \
    type emulator_##name parameters

static double erfcx(double x) {
    if (x < 100)
        return (double)(expl((long double)x * x) * erfcl(x));
    double t = 1 / (2 * x * x); // the asymptotic series
    return (1 - t * (1 - 3 * t * (1 - 5 * t * (1 - 7 * t)))) * M_2_SQRTPI / 2 / x;
}

enum { NEWTON_STEPS = 12 };

// Newton's method on erf itself is exact near 0, and on the logarithm of erfc in the tails.
static double erfinv_near_zero(double y) {
    double x = 0;
    for (int step = 0; step < NEWTON_STEPS; step++)
        x -= (erf(x) - y) * exp(x * x) / M_2_SQRTPI;
    return copysign(x, y);
}

static double erfcinv(double y) {
    if (y > 0.5 && y < 1.5)
        return erfinv_near_zero(1 - y);
    double tail = y > 1 ? 2 - y : y, x = sqrt(-log(tail));
    for (int step = 0; step < NEWTON_STEPS && tail > 0; step++)
        x += (double)logl(erfcl(x) / tail) * erfcx(x) / M_2_SQRTPI;
    return y > 1 ? -x : x;
}

static double erfinv(double y) {
    return fabs(y) < 0.5 ? erfinv_near_zero(y) : copysign(erfcinv(1 - fabs(y)), y);
}

static double normcdfinv(double p) { return -M_SQRT2 * erfcinv(2 * p); }

// The power series, whose terms all have one sign. No double holds the sum beyond 714.
static double bessel_i(int order, double x) {
    long double half = fabs(x) > 720 ? copysign(360, x) : x / 2, term = order ? half : 1,
                sum = term;
    for (int k = 1; fabsl(term) > fabsl(sum) * 1e-19L; k++)
        sum += term *= half * half / (k * (k + order));
    return isnan(x) ? x : (double)sum;
}
static double cyl_bessel_i0(double x) { return bessel_i(0, x); }
static double cyl_bessel_i1(double x) { return bessel_i(1, x); }

#define SPECIAL(name)                                                                              \
    EXPORT(double, name, (double x)) { return name(x); }                                           \
    EXPORT(float, name##f, (float x)) { return (float)name(x); }
EXPORT(double, rsqrt, (double x)) { return 1 / sqrt(x); }
EXPORT(float, rsqrtf, (float x)) { return 1 / sqrtf(x); }
SPECIAL(erfcx)
SPECIAL(erfinv)
SPECIAL(erfcinv)
SPECIAL(normcdfinv)
SPECIAL(cyl_bessel_i0)
SPECIAL(cyl_bessel_i1)

// The volatile values keep the operation between the two changes of the rounding mode.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define ROUNDED(T, name, mode, parameters, operation)                                              \
    EXPORT(T, name, parameters) {                                                                  \
        fesetround(mode);                                                                          \
        volatile T result = (T)(operation);                                                        \
        fesetround(FE_TONEAREST);                                                                  \
        return result;                                                                             \
    }
#define OPERATIONS(T, letter, f, way, mode)                                                        \
    ROUNDED(T, letter##add_##way, mode, (volatile T x, T y), x + y)                                \
    ROUNDED(T, letter##sub_##way, mode, (volatile T x, T y), x - y)                                \
    ROUNDED(T, letter##mul_##way, mode, (volatile T x, T y), (x * y))                              \
    ROUNDED(T, letter##div_##way, mode, (volatile T x, T y), x / y)                                \
    ROUNDED(T, letter##rcp_##way, mode, (volatile T x), 1 / x)                                     \
    ROUNDED(T, letter##sqrt_##way, mode, (volatile T x), sqrt##f(x))                               \
    ROUNDED(T, letter##fma_##way, mode, (volatile T x, T y, T z), fma##f(x, y, z))                 \
    ROUNDED(T, letter##signed_##way, mode, (volatile long long x), x)                              \
    ROUNDED(T, letter##unsigned_##way, mode, (volatile unsigned long long x), x)
// NOLINTEND(bugprone-macro-parentheses)
#define DIRECTED(way, mode)                                                                        \
    OPERATIONS(float, f, f, way, mode)                                                             \
    OPERATIONS(double, d, , way, mode)                                                             \
    ROUNDED(float, fnarrow_##way, mode, (volatile double x), x)
DIRECTED(rd, FE_DOWNWARD)
DIRECTED(ru, FE_UPWARD)
DIRECTED(rz, FE_TOWARDZERO)
