// What the files of the jacobi experiment share: A x = b, with A row-major, solved from x = 0.
#pragma once
#include "lab/matrix/matrix.h"
#include "lab/warplab.h"

// The experiment's wl_state.
typedef struct {
    int n, iterations;
    matrix_size file, rhs; // as found, where these are given
    bool only_timed;       // the steps were chosen for their time, and not to solve the system
    double tol;            // 0 for none
    double reference_residual;
    double largest; // the largest |x| of any step of the reference
} jacobi_problem;

extern const wl_variant jacobi_variants[];

// Where a step reads x and where it writes the next x. The first reads zeros, the last writes the
// answer, and those between take turns on two scratch vectors. All are aligned to 16 bytes.
typedef struct {
    const float *x;
    float *next;
} jacobi_vectors;
jacobi_vectors jacobi_step_vectors(wl_run *run, int step);

// Sets the bytes and operations behind a row's rates. Each solve calls it, since a variant that
// keeps A on the chip reads it once, and would else seem to be bound by memory that it never
// touches.
void jacobi_count_work(wl_run *run, int reads_of_a);

// The arguments that the kernels start with.
#define JACOBI_ARGUMENTS(run, p)                                                                   \
    WL_ARG((p)->n), WL_ARG(wl_device(run, "A")), WL_ARG(wl_device(run, "b"))

// Plans and launches of the upper variants. Each jacobi_fit_ function makes the plan and returns
// true if its kernel runs well with the settings, and else leaves the plan alone.
void jacobi_plan_wide(wl_run *run, wl_plan *plan);
void jacobi_plan_resident(wl_run *run, wl_plan *plan);
bool jacobi_fit_resident(wl_run *run, wl_plan *plan);
void jacobi_solve_resident(wl_run *run, const wl_plan *plan);
void jacobi_plan_cluster(wl_run *run, wl_plan *plan);
bool jacobi_fit_cluster(wl_run *run, wl_plan *plan);
void jacobi_solve_cluster(wl_run *run, const wl_plan *plan);
void jacobi_plan_tuned(wl_run *run, wl_plan *plan);
void jacobi_solve_tuned(wl_run *run, const wl_plan *plan);

void jacobi_make_system(wl_run *run, float *a, float *b); // generates it, or reads it
// `vectors` has room for two: after k steps, x is the one at k % 2.
void jacobi_step_in_double(int64_t n, const float *a, const float *b, double *vectors,
                           int64_t step);
int64_t jacobi_steps_for_tol(wl_run *run);
void jacobi_judge_tol(wl_run *run, double residual); // warns if the device's is above it

void jacobi_reference(wl_run *run);
wl_verdict jacobi_compare(wl_run *run);
double jacobi_cpu(wl_run *run);
