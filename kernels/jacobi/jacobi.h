// What the files of the jacobi experiment share: A x = b, with A row-major, solved from x = 0.
#pragma once
#include "kernels/jacobi/method.h"

extern const wl_variant jacobi_variants[];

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
