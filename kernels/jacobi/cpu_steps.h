// Jacobi steps with OpenMP. cpu.c includes this once for each precision: REAL is the type, and
// NAMED(name) adds it to a name.

// Gives four rows from `first` their next x. They share each load of x; past the last row, that
// row is repeated. One thread adds up a row, so the result is the same at any thread count.
VECTORISED static void NAMED(update_rows)(const linear_system *s, int64_t first, const REAL *x,
                                          REAL *next) {
    int64_t n = s->n;
    const float *a0 = s->a + first * n, *a1 = s->a + smaller(first + 1, n - 1) * n,
                *a2 = s->a + smaller(first + 2, n - 1) * n,
                *a3 = s->a + smaller(first + 3, n - 1) * n;
    REAL sum0 = 0, sum1 = 0, sum2 = 0, sum3 = 0;
#pragma omp simd reduction(+ : sum0, sum1, sum2, sum3)
    for (int64_t j = 0; j < n; j++) {
        sum0 += a0[j] * x[j];
        sum1 += a1[j] * x[j];
        sum2 += a2[j] * x[j];
        sum3 += a3[j] * x[j];
    }
    REAL sums[] = {sum0, sum1, sum2, sum3};
    for (int64_t i = first; i < smaller(first + 4, n); i++) {
        next[i] = x[i] + (s->b[i] - sums[i - first]) / s->a[i * n + i];
        if (s->peaks)
            s->peaks[i] = wl_worst(s->peaks[i], fabs((double)next[i]));
    }
}

// Takes the steps from `first` to before `end`. `vectors` has room for two vectors: after k steps,
// x is the one at k % 2.
static void NAMED(take_steps)(const linear_system *s, REAL *vectors, int64_t first, int64_t end) {
#pragma omp parallel num_threads(threads_for(s->n))
    for (int64_t step = first; step < end; step++) {
#pragma omp for schedule(static)
        for (int64_t row = 0; row < s->n; row += 4)
            NAMED(update_rows)(s, row, vectors + step % 2 * s->n, vectors + (step + 1) % 2 * s->n);
    }
}

#undef REAL
#undef NAMED
