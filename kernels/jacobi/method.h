// Jacobi's method, as the jacobi and sparse experiments share it: how many steps to take, where the
// device keeps x between them, and all of the CPU's side. A x = b is solved from x = 0.
#pragma once
#include "lab/matrix/csr.h"

typedef struct {
    int64_t n;
    const float *a;           // dense and row-major, or NULL
    const csr_matrix *sparse; // or NULL
    const float *diagonal;    // of a sparse A
    const float *b;
    double *peaks; // the largest |x| of each row so far, or NULL
} linear_system;

static inline double diagonal_of(const linear_system *s, int64_t row) {
    return s->sparse ? s->diagonal[row] : s->a[row * s->n + row];
}

// What each experiment's wl_state starts with.
typedef struct {
    int n, iterations;
    int longest_row;
    linear_system sparse; // all zeros if the system is in the arrays "A" and "b"
    bool only_timed;      // the steps were chosen for their time, and not to solve the system
    double tol;           // 0 for none
    double reference_residual;
    double largest; // the largest |x| of any step of the reference
} jacobi_problem;

// For `size`: b, x and the CPU's vectors.
void jacobi_declare_vectors(wl_run *run);
// The steps that reach `tol`. The kernels take a fixed number, so the CPU finds it first.
int64_t jacobi_steps_for_tol(wl_run *run, const linear_system *s);
void jacobi_judge_tol(wl_run *run, double residual); // warns if the device's is above it

// Where a step reads x and where it writes the next x. The first reads zeros, the last writes the
// answer, and those between take turns on two scratch vectors. All are aligned to 16 bytes.
typedef struct {
    const float *x;
    float *next;
} jacobi_vectors;
jacobi_vectors jacobi_step_vectors(wl_run *run, int step);

// `vectors` has room for two: after k steps, x is the one at k % 2.
void jacobi_step_in_double(const linear_system *s, double *vectors, int64_t step);

// These check the system of a file, and end the run if it is of no use. Rows count from 0.
void jacobi_require_square(wl_run *run, int64_t rows, int64_t cols);
void jacobi_refuse_zero_diagonal(wl_run *run, int64_t row);
float jacobi_row_sum_as_b(wl_run *run, int64_t row, double sum); // so that x is all ones
bool jacobi_read_rhs(wl_run *run, float *b); // with NULL, it only checks the file's size

// The experiments' hooks.
void jacobi_reference(wl_run *run);
wl_verdict jacobi_compare(wl_run *run);
double jacobi_cpu(wl_run *run);
void jacobi_summarise(wl_run *run, double time_us);
