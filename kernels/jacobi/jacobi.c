// The jacobi experiment: its parameters, and the system that they describe.
#include "kernels/jacobi/jacobi.h"

#include "kernels/common.h"
#include "kernels/input_files.h"
#include "lab/base/host_memory.h"
#include "lab/base/text.h"
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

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

// The experiment's wl_state.
typedef struct {
    jacobi_problem method;
    matrix_size file; // as found, if it is given
} dense_problem;

#define TRY_SPARSE "the sparse experiment stores only the entries: warplab run sparse file=%s"

// Refuses a file whose zeros do not fit, and warns of one where they are nearly all of the work.
static void point_to_sparse(wl_run *run, const char *file) {
    csr_size found;
    if (!csr_read_size(file, &found, &(failure){0}) || !found.coordinate ||
        found.rows != found.cols)
        return;
    double elements = (double)found.rows * (double)found.rows, bytes = elements * sizeof(float);
    double copies = wl_device_limits(run)->emulated ? 2 : 1;
    char *word = text_shell_word(file);
    if (elements > MATRIX_ELEMENT_LIMIT || !host_memory_admit(copies * bytes, NULL))
        wl_fail(run, WL_BAD_INPUT,
                "%" PRId64 " unknowns are too large a system for jacobi, which stores the zeros "
                "too (%.1f GiB); " TRY_SPARSE,
                found.rows, bytes / 0x1p30, word);
    else if (found.rows >= 4096 && (double)found.entries < elements / 100)
        wl_warn(run, "A is nearly all zeros; " TRY_SPARSE, word);
    free(word);
}

// The n of a file, or 0 after a failure.
static int64_t unknowns_in_file(wl_run *run, const char *file, matrix_size *found) {
    point_to_sparse(run, file);
    if (!input_size(run, "file", found))
        return 0;
    int64_t n = found->bare ? (int64_t)sqrt((double)found->rows) : found->rows;
    if (found->bare && n * (n + 1) != found->rows)
        wl_fail(run, WL_BAD_INPUT,
                "%s has %" PRId64 " numbers, but A and b need n(n+1): %" PRId64 " for n=%" PRId64,
                file, found->rows, n * (n + 1), n);
    else if (!found->bare)
        jacobi_require_square(run, found->rows, found->cols);
    input_resolve(run, "file", "n", n);
    return wl_failed(run) ? 0 : n;
}

static void size_rhs(wl_run *run, matrix_size file) {
    if (file.rows == 0 || file.bare)
        wl_fail(run, WL_BAD_INPUT,
                "rhs needs a Matrix Market or .npy `file` for A: %s has its own b",
                file.bare ? "a list of numbers" : "a generated system");
    jacobi_read_rhs(run, NULL);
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

static void sum_rows(wl_run *run, int64_t n, const float *a, float *b) {
    for (int64_t i = 0; i < n; i++) {
        double sum = 0;
        for (int64_t j = 0; j < n; j++)
            sum += a[i * n + j];
        b[i] = jacobi_row_sum_as_b(run, i, sum);
    }
}

static void read_system(wl_run *run, const dense_problem *p, float *a, float *b) {
    const char *file = wl_text(run, "file");
    int64_t n = p->method.n;
    failure why = {0};
    bool ok = p->file.bare ? matrix_read_split(file, p->file, a, n * n, b, &why)
                           : matrix_read(file, p->file, MATRIX_ROW_MAJOR, WL_FLOAT, a, &why);
    if (!pass_on(run, ok, &why) || (has_file(run, "rhs") && !jacobi_read_rhs(run, b)))
        return;
    for (int64_t i = 0; i < n && !wl_failed(run); i++)
        if (a[i * n + i] == 0)
            jacobi_refuse_zero_diagonal(run, i);
    if (!p->file.bare && !has_file(run, "rhs"))
        sum_rows(run, n, a, b);
}

static void make_system(wl_run *run, float *a, float *b) {
    const dense_problem *p = wl_state(run);
    if (has_file(run, "file"))
        read_system(run, p, a, b);
    else
        generate_random(run, p->method.n, a, b);
}

// The problem's own arrays do not exist until after the plan, which needs the steps.
static int64_t steps_for_tol(wl_run *run, int64_t n) {
    size_t floats = n * (n + 1);
    failure why = {0};
    if (wl_failed(run) ||
        !pass_on(run, host_memory_admit((double)floats * sizeof(float), &why), &why))
        return 1;
    float *a = calloc(floats, sizeof *a);
    if (!a) {
        wl_fail(run, WL_INVALID, "the host has no room for A");
        return 1;
    }
    make_system(run, a, a + n * n);
    int64_t steps = jacobi_steps_for_tol(run, &(linear_system){n, a, .b = a + n * n});
    free(a);
    return steps;
}

static void size(wl_run *run) {
    dense_problem *dense = wl_state(run);
    jacobi_problem *p = &dense->method;
    const char *file = wl_text(run, "file"), *rhs = wl_text(run, "rhs");
    int64_t n = *file ? unknowns_in_file(run, file, &dense->file) : wl_integer(run, "n");
    if (n == WL_AUTO) {
        wl_fail(run, WL_INVALID, "n can be auto only when a file gives it");
        return;
    }
    p->n = p->longest_row = (int)n;
    p->tol = wl_real(run, "tol");
    wl_resolve(run, "n", n);
    if (*rhs)
        size_rhs(run, dense->file);
    int64_t asked = wl_integer(run, "iterations");
    p->iterations =
        (int)(p->tol > 0 ? steps_for_tol(run, n) : wl_or(asked, automatic_iterations(run, n)));
    p->only_timed = !*file && p->tol == 0 && (asked == WL_AUTO || asked == SHORT_RUN);
    if (!wl_failed(run))
        wl_resolve(run, "iterations", p->iterations);

    wl_declare(run, (wl_array){"A", WL_INPUT, WL_FLOAT, n, n, .row_major = true});
    jacobi_declare_vectors(run);
    jacobi_count_work(run, p->iterations);
}

static void generate(wl_run *run) { make_system(run, wl_host(run, "A"), wl_host(run, "b")); }

const wl_experiment jacobi_experiment = {
    .api = WARPLAB_API,
    .name = "jacobi",
    .title = "a dense linear system",
    .formula = "x += (b - Ax) / diag(A)",
    .parameters = parameters,
    .columns = columns,
    .variants = jacobi_variants,
    .checks = checks,
    .state_size = sizeof(dense_problem),
    .size = size,
    .generate = generate,
    .reference = jacobi_reference,
    .compare = jacobi_compare,
    .cpu = jacobi_cpu,
    .summarise = jacobi_summarise,
};
