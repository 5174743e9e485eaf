// Jacobi steps with OpenMP. cpu.c includes this once for each precision: REAL is the type, and
// NAMED(name) adds it to a name.

static inline void NAMED(update)(const linear_system *s, int64_t i, REAL sum, const REAL *x,
                                 REAL *next) {
    next[i] = x[i] + (s->b[i] - sum) / (REAL)diagonal_of(s, i);
    if (s->peaks)
        s->peaks[i] = wl_worst(s->peaks[i], fabs((double)next[i]));
}

static inline REAL NAMED(sparse_row_times)(const csr_matrix *a, int64_t row, const REAL *x) {
    REAL sum = 0;
    for (int k = a->start[row]; k < a->start[row + 1]; k++)
        sum += a->value[k] * x[a->column[k]];
    return sum;
}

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
    for (int64_t i = first; i < smaller(first + 4, n); i++)
        NAMED(update)(s, i, sums[i - first], x, next);
}

// Takes the steps from `first` to before `end`. `vectors` has room for two vectors: after k steps,
// x is the one at k % 2.
static void NAMED(take_steps)(const linear_system *s, REAL *vectors, int64_t first, int64_t end) {
#pragma omp parallel num_threads(threads_for(s))
    for (int64_t step = first; step < end; step++) {
        const REAL *x = vectors + step % 2 * s->n;
        REAL *next = vectors + (step + 1) % 2 * s->n;
        if (s->sparse) { // NOLINT(bugprone-branch-clone): it cannot see into OpenMP's loops
#pragma omp for schedule(static)
            for (int64_t row = 0; row < s->n; row++)
                NAMED(update)(s, row, NAMED(sparse_row_times)(s->sparse, row, x), x, next);
        } else {
#pragma omp for schedule(static)
            for (int64_t row = 0; row < s->n; row += 4)
                NAMED(update_rows)(s, row, x, next);
        }
    }
}

#undef REAL
#undef NAMED
