// The vectors of Jacobi's method, and what it asks of a system from a file.
#include "kernels/jacobi/method.h"

#include "kernels/common.h"
#include "kernels/input_files.h"
#include <inttypes.h>
#include <math.h>

void jacobi_declare_vectors(wl_run *run) {
    int64_t n = ((const jacobi_problem *)wl_state(run))->n;
    wl_declare(run, (wl_array){"b", WL_INPUT, WL_FLOAT, n});
    wl_declare(run, (wl_array){"x", WL_OUTPUT, WL_FLOAT, n});
    wl_declare(run, (wl_array){"reference", WL_HOST_ONLY, WL_DOUBLE, n, 2});
    wl_declare(run, (wl_array){"peaks", WL_HOST_ONLY, WL_DOUBLE, n});
    wl_declare(run, (wl_array){"earlier", WL_HOST_ONLY, WL_DOUBLE, n});
    wl_declare(run, (wl_array){"probe", WL_HOST_ONLY, WL_DOUBLE, n, 2});
    wl_declare(run, (wl_array){"cpu_x", WL_HOST_ONLY, WL_FLOAT, n, 2});
}

jacobi_vectors jacobi_step_vectors(wl_run *run, int step) {
    static const char *const names[] = {"even", "odd"};
    const jacobi_problem *p = wl_state(run);
    size_t bytes = p->n * sizeof(float);
    // Nothing writes "zeros", so one solve can follow another with no clearing between them.
    return (jacobi_vectors){
        wl_scratch(run, step == 0 ? "zeros" : names[step % 2], bytes),
        step == p->iterations - 1 ? wl_device(run, "x")
                                  : wl_scratch(run, names[(step + 1) % 2], bytes),
    };
}

void jacobi_summarise(wl_run *run, double time_us) {
    const jacobi_problem *p = wl_state(run);
    wl_report(run, "step_us", time_us / p->iterations);
}

void jacobi_require_square(wl_run *run, int64_t rows, int64_t cols) {
    if (rows != cols)
        wl_fail(run, WL_BAD_INPUT, "%s is %" PRId64 " by %" PRId64 ", but A must be square",
                wl_text(run, "file"), rows, cols);
}

void jacobi_refuse_zero_diagonal(wl_run *run, int64_t row) {
    wl_fail(run, WL_BAD_INPUT,
            "row %" PRId64 " of %s has a zero on the diagonal, which Jacobi divides by", row + 1,
            wl_text(run, "file"));
}

float jacobi_row_sum_as_b(wl_run *run, int64_t row, double sum) {
    if (isinf((float)sum))
        wl_fail(run, WL_BAD_INPUT,
                "row %" PRId64 " of %s adds up beyond a float's range; give b with rhs=FILE",
                row + 1, wl_text(run, "file"));
    return (float)sum;
}

bool jacobi_read_rhs(wl_run *run, float *b) {
    const jacobi_problem *p = wl_state(run);
    const char *rhs = wl_text(run, "rhs");
    matrix_size found;
    failure why = {0};
    if (!input_size(run, "rhs", &found))
        return false;
    if (found.rows * found.cols != p->n || smaller(found.rows, found.cols) != 1)
        failure_set(&why, WL_BAD_INPUT, "%s is %" PRId64 " by %" PRId64 ", but b must be %d by 1",
                    rhs, found.rows, found.cols, p->n);
    else if (b)
        matrix_read(rhs, found, MATRIX_ROW_MAJOR, WL_FLOAT, b, &why);
    return pass_on(run, why.status == WL_OK, &why);
}
