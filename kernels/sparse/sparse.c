// The sparse experiment: its parameters, and the system that they describe. The matrix is made in
// `size` already, since every plan depends on its rows.
#include "kernels/sparse/sparse.h"

#include "kernels/common.h"
#include "kernels/input_files.h"
#include "lab/base/host_memory.h"
#include "lab/base/text.h"
#include "lab/matrix/dump.h"
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const wl_parameter parameters[] = {
    {"matrix", "a 2D or 3D stencil, or rows of very unequal length", WL_CHOICE, "grid",
     .choices = "grid,cube,skewed", .set_by = "file"},
    {"n", "unknowns; A is n by n", WL_INTEGER, "65536", 1, CSR_LIMIT, .set_by = "file"},
    {"iterations", "steps; auto is up to 1000, or fewer when emulated", WL_INTEGER, "auto", 1,
     1000000},
    {"tol", "a residual to reach; `iterations` is then the most", WL_REAL, "", 1e-16, 1},
    {"file", "a Matrix Market or .npy file with A", WL_PATH, ""},
    {"rhs", "a file with b", WL_PATH, ""},
    {0},
};

static const wl_column columns[] = {
    {"residual", "|b - Ax| / |b| for the device's x, in the 2-norm"},
    {"step_us", "the time of one step"},
    {"entries", "the elements of A that are not zero"},
    {"padding_pct", "the zeros and copies that the variant's format adds to the entries"},
    {"convert_us", "the time to make that format from CSR; no other time includes it"},
    {0},
};

// Few steps, since a converged x hides a step too many or too few.
static const char *const checks[] = {
    "n=1 iterations=1",
    "n=33 iterations=2",
    "matrix=cube n=1300 iterations=3",
    "n=1500 iterations=9",
    "matrix=skewed n=2500 iterations=3",
    NULL,
};

enum { SHORT_RUN = 5 }; // steps, as in the lesson

// The emulator gets about as much work at any size as a short run of the default grid.
static int64_t automatic_iterations(const wl_run *run, int64_t entries) {
    return wl_device_limits(run)->emulated ? clamped(SHORT_RUN * 5 * 65536 / entries, 1, 1000)
                                           : clamped((1 << 29) / entries, SHORT_RUN, 1000);
}

void sparse_count_work(wl_run *run, double bytes, int launches) {
    const sparse_problem *p = wl_state(run);
    double steps = p->method.iterations;
    wl_work(run, launches * (bytes + 2.0 * sizeof(float) * p->a.rows),
            2 * steps * csr_entries(&p->a), WL_FLOAT);
}

void sparse_count_csr_work(wl_run *run) {
    const sparse_problem *p = wl_state(run);
    double words = 2.0 * csr_entries(&p->a) + 2.0 * p->a.rows;
    sparse_count_work(run, 4 * words, p->method.iterations);
}

bool sparse_admit(wl_run *run, int64_t slots) {
    failure why = {0};
    if (slots > INT32_MAX)
        wl_fail(run, WL_INVALID, "with its padding, this variant's format has over 2^31 entries");
    return !wl_failed(run) && pass_on(run, host_memory_admit(10.0 * (double)slots, &why), &why);
}

void sparse_report_format(wl_run *run, int64_t slots, int64_t entries, double convert_us) {
    wl_report(run, "padding_pct",
              entries ? 100.0 * (double)(slots - entries) / (double)entries : NAN);
    wl_report(run, "convert_us", round(convert_us));
}

static void read_matrix(wl_run *run, sparse_problem *p) {
    const char *file = wl_text(run, "file");
    csr_size found;
    failure why = {0};
    if (!text_equal(wl_text(run, "matrix"), "auto"))
        wl_fail(run, WL_BAD_INPUT, "matrix=%s and `file` both give A; matrix=auto takes the file",
                wl_text(run, "matrix"));
    if (!pass_on(run, csr_read_size(file, &found, &why), &why))
        return;
    jacobi_require_square(run, found.rows, found.cols);
    input_resolve(run, "file", "n", found.rows);
    // A few bytes can name a billion rows. A small file is read, so that the row can be named.
    if (found.entries < found.rows && found.rows > 1 << 20)
        wl_fail(run, WL_BAD_INPUT,
                "%s has only %" PRId64 " entries for %" PRId64
                " rows, and so a zero on the diagonal, which Jacobi divides by",
                file, found.entries, found.rows);
    p->method.n = (int)smaller(found.rows, CSR_LIMIT);
    if (has_file(run, "rhs")) // a mistake here is told before the wait for A
        jacobi_read_rhs(run, NULL);
    if (!wl_failed(run))
        pass_on(run, csr_read(file, &p->a, &why), &why);
}

// Finds the diagonal and the longest row, and makes b unless a file gives it.
static void survey_rows(wl_run *run, sparse_problem *p) {
    const csr_matrix *a = &p->a;
    uint64_t seed = wl_integer(run, "seed");
    bool generated = !has_file(run, "file"), has_rhs = has_file(run, "rhs");
    p->scalable = true;
    for (int row = 0; row < a->rows && !wl_failed(run); row++) {
        double sum = 0, magnitude = 0;
        for (int k = a->start[row]; k < a->start[row + 1]; k++) {
            sum += a->value[k];
            magnitude += fabsf(a->value[k]);
            if (a->column[k] == row)
                p->diagonal[row] = a->value[k];
        }
        if (p->diagonal[row] == 0)
            jacobi_refuse_zero_diagonal(run, row);
        // Far larger entries than the diagonal cancel, which would magnify their rounding.
        p->scalable &= magnitude <= 3.0 * fabsf(p->diagonal[row]);
        p->method.longest_row = (int)larger(p->method.longest_row, csr_length(a, row));
        if (!has_rhs)
            p->b[row] = generated ? (float)(wl_random(seed, row) >> 40) * 0x1p-24F
                                  : jacobi_row_sum_as_b(run, row, sum);
    }
}

static bool make_system(wl_run *run, sparse_problem *p) {
    if (has_file(run, "file"))
        read_matrix(run, p);
    else if (wl_integer(run, "n") == WL_AUTO || text_equal(wl_text(run, "matrix"), "auto"))
        wl_fail(run, WL_INVALID, "matrix and n can be auto only when a file gives A");
    else
        sparse_generate(run, wl_integer(run, "n"), &p->a);
    if (wl_failed(run))
        return false;
    int n = p->method.n = p->a.rows;
    p->diagonal = allocate(n, sizeof *p->diagonal);
    p->b = allocate(n, sizeof *p->b);
    p->method.sparse = (linear_system){n, NULL, &p->a, p->diagonal, p->b};
    survey_rows(run, p);
    if (has_file(run, "rhs"))
        jacobi_read_rhs(run, p->b);
    return !wl_failed(run);
}

static void size(wl_run *run) {
    sparse_problem *p = wl_state(run);
    jacobi_problem *m = &p->method;
    if (!make_system(run, p))
        return;
    int64_t asked = wl_integer(run, "iterations"), entries = csr_entries(&p->a);
    m->tol = wl_real(run, "tol");
    m->iterations = (int)(m->tol > 0 ? jacobi_steps_for_tol(run, &m->sparse)
                                     : wl_or(asked, automatic_iterations(run, entries)));
    m->only_timed = !has_file(run, "file") && !has_file(run, "rhs") && m->tol == 0 &&
                    (asked == WL_AUTO || asked == SHORT_RUN);
    if (wl_failed(run))
        return;
    wl_resolve(run, "iterations", m->iterations);
    wl_report(run, "entries", (double)entries);
    jacobi_declare_vectors(run);
    sparse_count_csr_work(run);
}

static void generate(wl_run *run) {
    const sparse_problem *p = wl_state(run);
    memcpy(wl_host(run, "b"), p->b, p->a.rows * sizeof *p->b);
}

static void dump(wl_run *run, const char *folder) {
    const sparse_problem *p = wl_state(run);
    failure why = {0};
    pass_on(run, dump_csr(folder, "A", &p->a, &why), &why);
}

static void release(void *state) {
    sparse_problem *p = state;
    csr_free(&p->a);
    free(p->diagonal);
    free(p->b);
    ell_free(&p->ell);
    sliced_free(&p->sliced);
    panels_free(&p->by_column);
    resident_free(&p->resident);
}

const wl_experiment sparse_experiment = {
    .api = WARPLAB_API,
    .name = "sparse",
    .title = "a sparse linear system",
    .formula = "x += (b - Ax) / diag(A)",
    .parameters = parameters,
    .columns = columns,
    .variants = sparse_variants,
    .checks = checks,
    .state_size = sizeof(sparse_problem),
    .size = size,
    .generate = generate,
    .reference = jacobi_reference,
    .compare = jacobi_compare,
    .cpu = jacobi_cpu,
    .summarise = jacobi_summarise,
    .dump = dump,
    .release = release,
};
