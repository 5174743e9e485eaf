#include "kernels/romberg/closed_forms.h"

#include "lab/base/text.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

static long double of_exp_sin(long double x) { return expl(x) * (sinl(x) - cosl(x)) / 2; }
static long double of_sin(long double x) { return -cosl(x); }
static long double of_bell(long double x) { return erfl(x) / M_2_SQRTPIl; }
static long double of_circle(long double x) { return (x * sqrtl(1 - x * x) + asinl(x)) / 2; }
static long double of_pi(long double x) { return 4 * atanl(x); }
static long double of_log(long double x) { return x * logl(x) - x; }

// Either an antiderivative, or the power of x.
static const struct {
    const char *f;
    long double (*antiderivative)(long double x);
    double power;
} known[] = {
    {"exp(x) * sin(x)", of_exp_sin},
    {"sin(x) * exp(x)", of_exp_sin},
    {"exp(x)", expl},
    {"sin(x)", of_sin},
    {"cos(x)", sinl},
    {"log(x)", of_log},
    {"exp(- x * x)", of_bell},
    {"sqrt(1.0 - x * x)", of_circle},
    {"4.0 / (1.0 + x * x)", of_pi},
    {"1.0", NULL, 0},
    {"x", NULL, 1},
    {"x * x", NULL, 2},
    {"sqrt(x)", NULL, 0.5},
    {"1.0 / x", NULL, -1},
};

static bool power_integral(long double power, long double a, long double b, long double *value) {
    if (power <= -1 && a * b <= 0)
        return false; // a pole lies between the points
    *value = power == -1 ? logl(b / a) : (powl(b, power + 1) - powl(a, power + 1)) / (power + 1);
    return isfinite(*value);
}

bool closed_form(const char *f, double a, double b, long double *value) {
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        if (!text_equal(f, known[i].f))
            continue;
        if (!known[i].antiderivative)
            return power_integral(known[i].power, a, b, value);
        *value = known[i].antiderivative(b) - known[i].antiderivative(a);
        return isfinite(*value);
    }
    if (!text_starts(f, "pow(x, "))
        return false;
    char *end;
    double power = strtod(f + strlen("pow(x, "), &end);
    return text_equal(end, ")") && power_integral(power, a, b, value);
}
