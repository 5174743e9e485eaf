// The jacobi experiment: its parameters, and the system that they describe.
#include "kernels/jacobi/jacobi.h"

#include "kernels/common.h"
#include "kernels/input_files.h"
#include <inttypes.h>
#include <math.h>

static const wl_parameter parameters[] = {
    {"n", "unknowns; A is n by n", WL_INTEGER, "512", 1, 1 << 20, .set_by = "file"},
    {"iterations", "steps; auto is 10000, or fewer when emulated", WL_INTEGER, "auto", 1, 1000000},
    {"tol", "a residual to reach; `iterations` is then the most", WL_REAL, "", 1e-16, 1},
    {"file", "Matrix Market, .npy, or a list of A by rows and then b", WL_PATH, ""},
    {"rhs", "a file with b, for a Matrix Market or .npy A", WL_PATH, ""},
    {0},
};

static const wl_column columns[] = {
    {"residual", "|b - Ax| / |b| for the device's x, in the 2-norm"},
    {"step_us", "the time of one step"},
    {0},
};

// Few steps, since a converged x hides a step too many or too few.
static const char *const checks[] = {
    "n=1 iterations=1",   "n=2 iterations=2",   "n=7 iterations=100", "n=33 iterations=3",
    "n=130 iterations=2", "n=257 iterations=9", "n=500 iterations=3", NULL,
};

// The n of a file, or 0 after a failure.
static int64_t unknowns_in_file(wl_run *run, const char *file, matrix_size *found) {
    if (!input_size(run, "file", found))
        return 0;
    int64_t n = found->bare ? (int64_t)sqrt((double)found->rows) : found->rows;
    if (found->bare && n * (n + 1) != found->rows)
        wl_fail(run, WL_BAD_INPUT,
                "%s has %" PRId64 " numbers, but A and b need n(n+1): %" PRId64 " for n=%" PRId64,
                file, found->rows, n * (n + 1), n);
    else if (!found->bare && found->rows != found->cols)
        wl_fail(run, WL_BAD_INPUT, "%s is %" PRId64 " by %" PRId64 ", but A must be square", file,
                found->rows, found->cols);
    input_resolve(run, "file", "n", n);
    return wl_failed(run) ? 0 : n;
}

static void size_rhs(wl_run *run, const char *rhs, jacobi_problem *p) {
    if (p->file.rows == 0 || p->file.bare)
        wl_fail(run, WL_BAD_INPUT,
                "rhs needs a Matrix Market or .npy `file` for A: %s has its own b",
                p->file.bare ? "a list of numbers" : "a generated system");
    else if (input_size(run, "rhs", &p->rhs) &&
             (p->rhs.rows * p->rhs.cols != p->n || smaller(p->rhs.rows, p->rhs.cols) != 1))
        wl_fail(run, WL_BAD_INPUT, "%s is %" PRId64 " by %" PRId64 ", but b must be %d by 1", rhs,
                p->rhs.rows, p->rhs.cols, p->n);
}

enum { SHORT_RUN = 20 }; // steps, as in the lesson

// The emulator gets about as much work at any n as a short run of n = 512.
static int64_t automatic_iterations(const wl_run *run, int64_t n) {
    return wl_device_limits(run)->emulated ? clamped(SHORT_RUN * 512 * 512 / (n * n), 1, 10000)
                                           : 10000;
}

void jacobi_count_work(wl_run *run, int reads_of_a) {
    const jacobi_problem *p = wl_state(run);
    double n = p->n, floats = reads_of_a * n * (n + 1) + 2 * n * p->iterations;
    wl_work(run, sizeof(float) * floats, 2 * n * n * p->iterations, WL_FLOAT);
}

static void size(wl_run *run) {
    jacobi_problem *p = wl_state(run);
    const char *file = wl_text(run, "file"), *rhs = wl_text(run, "rhs");
    int64_t n = *file ? unknowns_in_file(run, file, &p->file) : wl_integer(run, "n");
    if (n == WL_AUTO) {
        wl_fail(run, WL_INVALID, "n can be auto only when a file gives it");
        return;
    }
    p->n = (int)n;
    p->tol = wl_real(run, "tol");
    wl_resolve(run, "n", n);
    if (*rhs)
        size_rhs(run, rhs, p);
    int64_t asked = wl_integer(run, "iterations");
    p->iterations =
        (int)(p->tol > 0 ? jacobi_steps_for_tol(run) : wl_or(asked, automatic_iterations(run, n)));
    p->only_timed = !*file && p->tol == 0 && (asked == WL_AUTO || asked == SHORT_RUN);
    if (!wl_failed(run))
        wl_resolve(run, "iterations", p->iterations);

    wl_declare(run, (wl_array){"A", WL_INPUT, WL_FLOAT, n, n, .row_major = true});
    wl_declare(run, (wl_array){"b", WL_INPUT, WL_FLOAT, n});
    wl_declare(run, (wl_array){"x", WL_OUTPUT, WL_FLOAT, n});
    wl_declare(run, (wl_array){"reference", WL_HOST_ONLY, WL_DOUBLE, n, 2});
    wl_declare(run, (wl_array){"peaks", WL_HOST_ONLY, WL_DOUBLE, n});
    wl_declare(run, (wl_array){"earlier", WL_HOST_ONLY, WL_DOUBLE, n});
    wl_declare(run, (wl_array){"probe", WL_HOST_ONLY, WL_DOUBLE, n, 2});
    wl_declare(run, (wl_array){"cpu_x", WL_HOST_ONLY, WL_FLOAT, n, 2});
    jacobi_count_work(run, p->iterations);
}

// Fills `row` with integers from 1 to n, and returns their sum.
VECTORISED static int64_t random_row(float *row, int64_t n, uint64_t seed, uint64_t first) {
    int64_t sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int64_t j = 0; j < n; j++) {
        int32_t value = 1 + (int32_t)((wl_random(seed, first + j) >> 32) * n >> 32);
        row[j] = (float)value;
        sum += value;
    }
    return sum;
}

static void generate_random(wl_run *run, int64_t n, float *a, float *b) {
    uint64_t seed = wl_integer(run, "seed");
    int64_t slab = wl_ceil_div(1 << 25, n);
    for (int64_t first = 0; first < n && wl_progress(run, (double)first / (double)n);
         first += slab) {
#pragma omp parallel for if (n * n >= PARALLEL_FROM)
        for (int64_t i = first; i < smaller(first + slab, n); i++)
            a[i * n + i] = (float)(random_row(a + i * n, n, seed, i * n) + 1);
    }
    random_row(b, n, seed, n * n);
}

// b = A times ones, so that the solution is all ones.
static void sum_rows(wl_run *run, int64_t n, const float *a, float *b) {
    for (int64_t i = 0; i < n; i++) {
        double sum = 0;
        for (int64_t j = 0; j < n; j++)
            sum += a[i * n + j];
        b[i] = (float)sum;
        if (isinf(b[i]))
            wl_fail(run, WL_BAD_INPUT,
                    "row %" PRId64 " of %s adds up beyond a float's range; give b with rhs=FILE",
                    i + 1, wl_text(run, "file"));
    }
}

static void read_system(wl_run *run, const jacobi_problem *p, float *a, float *b) {
    const char *file = wl_text(run, "file"), *rhs = wl_text(run, "rhs");
    int64_t n = p->n;
    failure why = {0};
    bool ok = p->file.bare ? matrix_read_split(file, p->file, a, n * n, b, &why)
                           : matrix_read(file, p->file, MATRIX_ROW_MAJOR, WL_FLOAT, a, &why);
    if (!pass_on(run,
                 ok && (!*rhs || matrix_read(rhs, p->rhs, MATRIX_ROW_MAJOR, WL_FLOAT, b, &why)),
                 &why))
        return;
    for (int64_t i = 0; i < n; i++)
        if (a[i * n + i] == 0) {
            wl_fail(run, WL_BAD_INPUT,
                    "row %" PRId64 " of %s has a zero on the diagonal, which Jacobi divides by",
                    i + 1, file);
            return;
        }
    if (!p->file.bare && !*rhs)
        sum_rows(run, n, a, b);
}

void jacobi_make_system(wl_run *run, float *a, float *b) {
    const jacobi_problem *p = wl_state(run);
    if (has_file(run, "file"))
        read_system(run, p, a, b);
    else
        generate_random(run, p->n, a, b);
}

static void generate(wl_run *run) { jacobi_make_system(run, wl_host(run, "A"), wl_host(run, "b")); }

static void summarise(wl_run *run, double time_us) {
    const jacobi_problem *p = wl_state(run);
    wl_report(run, "step_us", time_us / p->iterations);
}

const wl_experiment jacobi_experiment = {
    .api = WARPLAB_API,
    .name = "jacobi",
    .title = "a dense linear system",
    .formula = "x += (b - Ax) / diag(A)",
    .parameters = parameters,
    .columns = columns,
    .variants = jacobi_variants,
    .checks = checks,
    .state_size = sizeof(jacobi_problem),
    .size = size,
    .generate = generate,
    .reference = jacobi_reference,
    .compare = jacobi_compare,
    .cpu = jacobi_cpu,
    .summarise = summarise,
};
