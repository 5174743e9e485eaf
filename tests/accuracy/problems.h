// The problems and solves of seen/. The other sets may use them too, and keep their own apart.
#ifndef ACCURACY_PROBLEMS_H
#define ACCURACY_PROBLEMS_H

#include "harness.h"

extern const problem sample_problem, heat_problem, saxpy_problem, copy_problem, transpose_problem,
    darts_problem, options_problem, nearest_problem, matmul_problem, sum_problem, histogram_problem,
    dot_problem, positives_problem, search_problem, sort_problem;

void reduce_in_passes(wl_run *run, wl_shape shape, int n);
void sort_in_steps(wl_run *run, wl_shape shape, int n);

#endif
