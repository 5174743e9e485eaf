// zdot on the CPU: the reference in long double, the verdict, and the OpenMP version in double.
#include "kernels/zdot/zdot.h"

#include "kernels/common.h"
#include "kernels/input_files.h"
#include <float.h>
#include <math.h>
#include <string.h>

typedef struct {
    int64_t first, length;
} range;

// Where a piece lies in x and y. Pieces are numbered through all the products.
static range range_of(const zdot_problem *p, int64_t piece) {
    int64_t product = piece / zdot_pieces(p), offset = piece % zdot_pieces(p) * ZDOT_PIECE;
    return (range){product * p->pitch + offset, smaller(ZDOT_PIECE, p->n - offset)};
}

static zdot_exact exact_product(const complex_number *x, const complex_number *y, int64_t length,
                                bool conjugate) {
    long double re = 0, im = 0, magnitude = 0;
    for (int64_t i = 0; i < length; i++) {
        complex_number a = {x[i].re, conjugate ? -x[i].im : x[i].im}, b = y[i];
        re += (long double)a.re * b.re - (long double)a.im * b.im;
        im += (long double)a.re * b.im + (long double)a.im * b.re;
        // A file's values may be too large or too small to be squared in double.
        double aa = a.re * a.re + a.im * a.im, bb = b.re * b.re + b.im * b.im;
        magnitude += isnormal(aa) && isnormal(bb) && isnormal(aa * bb)
                         ? sqrt(aa * bb)
                         : hypotl(a.re, a.im) * hypotl(b.re, b.im);
    }
    return (zdot_exact){re, im, magnitude};
}

// Keeps each piece apart, so that the reference is the same at any thread count.
void zdot_reference(wl_run *run) {
    const zdot_problem *p = wl_state(run);
    const complex_number *x = wl_host(run, "x"), *y = wl_host(run, "y");
    zdot_exact *exact = wl_host(run, "exact");
    int64_t pieces = p->count * zdot_pieces(p);
#pragma omp parallel for schedule(static, 1)
    for (int64_t piece = 0; piece < pieces; piece++) {
        if (!wl_progress(run, (double)piece / (double)pieces))
            continue;
        range s = range_of(p, piece);
        exact[piece] = exact_product(x + s.first, y + s.first, s.length, p->conjugate);
    }
    long double magnitude = 0;
    for (int64_t piece = 0; piece < pieces; piece++) {
        magnitude = exact[piece].magnitude + (piece % zdot_pieces(p) ? magnitude : 0);
        if (magnitude > DBL_MAX / 2)
            wl_fail(run, WL_INVALID, "the terms add up beyond a double's range; scale the inputs");
    }
}

wl_verdict zdot_compare(wl_run *run) {
    const zdot_problem *p = wl_state(run);
    const complex_number *products = wl_answer(run, "products");
    const zdot_exact *piece = wl_host(run, "exact");
    // Roundings cancel where a vector is random. Two files' terms may all be equal.
    double n = (double)p->n,
           roundings = has_file(run, "x") && has_file(run, "y") ? 2 * n : 2 * sqrt(n);
    wl_verdict verdict = {products[0].re, .tolerance = 0x1p-53 * (8 + roundings)};
    wl_report(run, "result_imag", products[0].im);
    for (int64_t k = 0; k < p->count; k++) {
        zdot_exact sum = {0};
        for (int64_t i = 0; i < zdot_pieces(p); i++, piece++)
            sum = (zdot_exact){sum.re + piece->re, sum.im + piece->im,
                               sum.magnitude + piece->magnitude};
        double difference = (double)hypotl(products[k].re - sum.re, products[k].im - sum.im);
        // Below DBL_MIN a double has fewer digits.
        double error = wl_relative(difference, fmax((double)sum.magnitude, n * DBL_MIN));
        if (!(error <= verdict.tolerance))
            wl_differs(run, "products", k, __builtin_complex(products[k].re, products[k].im),
                       __builtin_complex((double)sum.re, (double)sum.im));
        verdict.error = wl_worst(verdict.error, error);
        verdict.error_max_abs = wl_worst(verdict.error_max_abs, difference);
    }
    return verdict;
}

// Four sums, one for each pairing of parts, leave the signs until after the loop.
VECTORISED static complex_number product_of(const complex_number *x, const complex_number *y,
                                            int64_t length, bool conjugate) {
    double rr = 0, ii = 0, ri = 0, ir = 0;
#pragma omp simd reduction(+ : rr, ii, ri, ir)
    for (int64_t i = 0; i < length; i++) {
        rr += x[i].re * y[i].re;
        ii += x[i].im * y[i].im;
        ri += x[i].re * y[i].im;
        ir += x[i].im * y[i].re;
    }
    return conjugate ? (complex_number){rr + ii, ri - ir} : (complex_number){rr - ii, ri + ir};
}

double zdot_cpu(wl_run *run) {
    const zdot_problem *p = wl_state(run);
    const complex_number *x = wl_host(run, "x"), *y = wl_host(run, "y");
    complex_number *products = wl_answer(run, "products");
    memset(products, 0, p->count * sizeof *products);
#pragma omp parallel for if (p->n * p->count >= PARALLEL_FROM)
    for (int64_t piece = 0; piece < p->count * zdot_pieces(p); piece++) {
        range s = range_of(p, piece);
        complex_number part = product_of(x + s.first, y + s.first, s.length, p->conjugate);
        complex_number *product = &products[piece / zdot_pieces(p)];
#pragma omp atomic
        product->re += part.re;
#pragma omp atomic
        product->im += part.im;
    }
    return 1;
}
