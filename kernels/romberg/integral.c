#include "kernels/romberg/integral.h"

#include "kernels/romberg/closed_forms.h"
#include "lab/base/text.h"
#include <float.h>
#include <math.h>
#include <omp.h>
#include <stdlib.h>

#define ROUNDOFF 0x1p-53

// Points that a thread takes at a time.
enum { BATCH = 4096 };

// `sum` is vectorised. glibc declares its SIMD math functions only under __FAST_MATH__; defining
// the name gets them without the option, which would let the compiler rewrite f.
static const char integrand_source[] =
    "#define __FAST_MATH__ 1\n"
    "#include <tgmath.h>\n"
    "#define F (%s)\n"
    "static double at(double x) { return F; }\n"
    "static long double precisely_at(long double x) { return F; }\n"
    "static double sum(double first, double stride, int count, double h, double a) {\n"
    "    double total = 0;\n"
    "#pragma omp simd reduction(+ : total)\n"
    "    for (int i = 0; i < count; i++) {\n"
    "        double x = fma(first + i * stride, h, a);\n"
    "        total += F;\n"
    "    }\n"
    "    return total;\n"
    "}\n"
    "const struct {\n"
    "    double (*at)(double);\n"
    "    long double (*precisely_at)(long double);\n"
    "    double (*sum)(double, double, int, double, double);\n"
    "} integrand = {at, precisely_at, sum};\n";

static double point(const integral *p, int64_t j) {
    return j == p->intervals ? p->b : fma((double)j, p->h, p->a);
}

// Both precisions of the table come from this text. Row k starts as the trapezoid rule on levels 0
// to k, and column k removes the error's term in h^2k.
#define DEFINE_EXTRAPOLATE(name, real)                                                             \
    real name(const real sums[], int levels) {                                                     \
        real rows[MOST_LEVELS] = {0}, total = 0;                                                   \
        for (int row = 0; row < levels; row++) {                                                   \
            total += sums[row];                                                                    \
            rows[row] = total * (real)(1 << (levels - 1 - row));                                   \
        }                                                                                          \
        for (int column = 1; column < levels; column++)                                            \
            for (int row = levels - 1; row >= column; row--)                                       \
                rows[row] += (rows[row] - rows[row - 1]) / (real)((1LL << 2 * column) - 1);        \
        return rows[levels - 1];                                                                   \
    }
DEFINE_EXTRAPOLATE(integral_extrapolate, double)
static DEFINE_EXTRAPOLATE(extrapolate_precisely, long double);

// The mean difference between f in double and in long double: about one rounding of |f|, unless f
// cancels. Half the samples are points of the problem, and half lie between, since it may have few.
static double mean_rounding_error(const integral *p) {
    enum { SAMPLES = 1024 };
    long double total = 0;
    for (int i = 0; i < SAMPLES; i++) {
        uint64_t bits = wl_random(0, i);
        double x = i % 2 ? point(p, (int64_t)(bits % (uint64_t)(p->intervals + 1)))
                         : p->a + (p->b - p->a) * ((double)(bits >> 11) * 0x1p-53);
        long double difference = fabsl(p->compiled->at(x) - p->compiled->precisely_at(x));
        if (isfinite(difference))
            total += difference;
    }
    return (double)(total / SAMPLES);
}

static double tolerance(const integral *p) {
    double summing = ROUNDOFF * (32 + (double)p->intervals / 4);
    if (p->scale == 0)
        return summing;
    // The host's functions err by about half a unit in the last place, and CUDA's by up to ten.
    double cancelling = mean_rounding_error(p) * fabs(p->b - p->a) / p->scale - ROUNDOFF;
    return summing + 20 * fmax(cancelling, 0);
}

// Adds one batch of points to the level sums, and their magnitudes to sums[MOST_LEVELS].
// Returns the first point at which f is not finite, or INT64_MAX.
static int64_t add_batch(const integral *p, int64_t first, long double *sums) {
    long double own[MOST_LEVELS + 1] = {0};
    int64_t per_panel = p->intervals / p->panels;
    for (int64_t j = first; j < first + BATCH && j <= p->intervals; j++) {
        long double value = p->compiled->at(point(p, j));
        if (!isfinite(value))
            return j;
        if (j == 0 || j == p->intervals)
            value /= 2;
        own[p->levels - 1 - __builtin_ctzll(j | per_panel)] += value;
        own[MOST_LEVELS] += fabsl(value);
    }
    for (int i = 0; i <= MOST_LEVELS; i++)
        sums[i] += own[i];
    return INT64_MAX;
}

// Extrapolation is linear, so one table over the sums of all panels equals the sum of their tables.
bool integral_add_up(wl_run *run) {
    integral *p = wl_state(run);
    char *source = text_format(integrand_source, p->f);
    if (!p->compiled)
        p->compiled = wl_compile_host(run, source, "integrand");
    free(source);
    if (!p->compiled)
        return false;

    // A fixed number of parts, added in order, gives the same bits at every thread count.
    enum { PARTS = 128 };
    long double parts[PARTS][MOST_LEVELS + 1] = {0}, sums[MOST_LEVELS + 1] = {0};
    int64_t batches = p->intervals / BATCH + 1, bad = INT64_MAX;
#pragma omp parallel for schedule(dynamic) reduction(min : bad)
    for (int part = 0; part < PARTS; part++)
        for (int64_t i = batches * part / PARTS; i < batches * (part + 1) / PARTS; i++) {
            if (bad != INT64_MAX || !wl_progress(run, (double)i / (double)batches))
                break;
            bad = add_batch(p, i * BATCH, parts[part]);
        }
    for (int part = 0; part < PARTS; part++)
        for (int i = 0; i <= MOST_LEVELS; i++)
            sums[i] += parts[part][i];

    if (bad != INT64_MAX) {
        wl_fail(run, WL_INVALID, "f is not finite at x = %.15g; change f, a or b", point(p, bad));
    } else if (sums[MOST_LEVELS] * fmax(fabs(p->h), 1) > DBL_MAX / 4 ||
               fabsl(sums[0]) * p->intervals / p->panels > DBL_MAX / 4) {
        wl_fail(run, WL_INVALID, "f is so large that its sum is not finite in double");
    } else {
        p->reference = p->h * extrapolate_precisely(sums, p->levels);
        p->scale = (double)(sums[MOST_LEVELS] * fabs(p->h));
        p->tolerance = tolerance(p);
        p->coarser = p->levels > 1 ? 2 * p->h * extrapolate_precisely(sums, p->levels - 1) : NAN;
    }
    return !wl_failed(run);
}

void integral_reference(wl_run *run) {
    const integral *p = wl_state(run);
    if (p->tol > 0 || integral_add_up(run)) // the search for the levels has added it up already
        integral_report_method(run);
}

wl_verdict integral_compare(wl_run *run) {
    const integral *p = wl_state(run);
    double result = *(const double *)wl_answer(run, "output") + 0.0; // never "-0"
    long double truth;
    if (closed_form(p->f, p->a, p->b, &truth))
        wl_report(run, "truth_error",
                  wl_relative((double)fabsl(result - truth), integral_size(truth, p->scale)));
    double difference = (double)fabsl(result - p->reference);
    double error = wl_relative(difference, p->scale);
    if (!(error <= p->tolerance))
        wl_differs(run, "output", 0, *(const double *)wl_answer(run, "output"),
                   (double)p->reference);
    else if (p->tol > 0)
        integral_judge_tol(run, difference);
    return (wl_verdict){result, error, difference, p->tolerance};
}

// Each level's points are evenly spaced over all panels, which suits SIMD.
double integral_cpu(wl_run *run) {
    const integral *p = wl_state(run);
    double sums[MOST_LEVELS] = {(p->compiled->at(p->a) + p->compiled->at(p->b)) / 2};
    double deadline = wl_now_us() + 2e5;
    int64_t done = 2;
#pragma omp parallel reduction(+ : sums[:MOST_LEVELS], done)
    for (int level = 0; level < p->levels; level++) {
        int64_t first = (int64_t)1 << (p->levels - 1 - level), stride = level ? 2 * first : first;
        int64_t count = p->intervals / stride - (level == 0);
#pragma omp for schedule(static, 1) nowait
        for (int64_t i = 0; i < count; i += BATCH) {
            if (i >= BATCH * omp_get_num_threads() * 16 && wl_now_us() > deadline)
                continue;
            int length = count - i < BATCH ? (int)(count - i) : BATCH;
            sums[level] +=
                p->compiled->sum((double)(first + i * stride), (double)stride, length, p->h, p->a);
            done += length;
        }
    }
    *(double *)wl_answer(run, "output") = p->h * integral_extrapolate(sums, p->levels);
    return (double)done / (double)(p->intervals + 1);
}
