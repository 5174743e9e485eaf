// The gemv experiment: its parameters, and the problem that they describe.
#include "kernels/gemv/gemv.h"

#include "lab/matrix/matrix.h"
#include <inttypes.h>

static const wl_parameter parameters[] = {
    {"rows", "rows of A, and the length of x", WL_INTEGER, "11948", 1, 0x1p40, .set_by = "file"},
    {"cols", "columns of A, and the length of y", WL_INTEGER, "100", 1, 2e9, .set_by = "file"},
    {"alpha", "the factor of A'x", WL_REAL, "1", -1e18, 1e18, 0.5},
    {"beta", "the factor of the old y, which is not read at 0", WL_REAL, "1", -1e18, 1e18, 0.5},
    {"values", "entries in [0, 1), or integers that sum exactly", WL_CHOICE, "uniform",
     .choices = "uniform,integers"},
    {"file", "a Matrix Market file to read A from", WL_PATH, ""},
    {0},
};

static const char *const checks[] = {
    "rows=1 cols=1",
    "rows=3 cols=37 values=integers beta=0",
    "rows=33 cols=7 alpha=-0.75 beta=0.5",
    "rows=1023 cols=5 values=integers alpha=2 beta=-3",
    "rows=2050 cols=9 values=integers",
    "rows=4096 cols=3 values=integers beta=0",
    "rows=40009 cols=2 values=integers",
    NULL,
};

static void take_from_file(wl_run *run, const char *name, int64_t found) {
    int64_t asked = wl_integer(run, name);
    if (asked != WL_AUTO && asked != found)
        wl_fail(run, WL_BAD_INPUT, "%s=%" PRId64 " disagrees with %s, where it is %" PRId64, name,
                asked, wl_text(run, "file"), found);
    wl_resolve(run, name, found);
}

static void size_from_file(wl_run *run, const char *file) {
    matrix_size found;
    failure why = {0};
    if (!matrix_read_size(file, &found, &why)) {
        wl_fail(run, why.status, "%s", why.text);
    } else if (found.bare) {
        wl_fail(run, WL_BAD_INPUT, "%s does not start with a %%%%MatrixMarket line", file);
    } else {
        take_from_file(run, "rows", found.rows);
        take_from_file(run, "cols", found.cols);
    }
}

static void size(wl_run *run) {
    const char *file = wl_text(run, "file");
    if (*file)
        size_from_file(run, file);
    gemv_problem *p = wl_state(run);
    p->rows = wl_integer(run, "rows");
    p->cols = wl_integer(run, "cols");
    p->alpha = (float)wl_real(run, "alpha");
    p->beta = (float)wl_real(run, "beta");
    p->integers = wl_integer(run, "values") == 1;
    p->output = p->beta == 0 ? "product" : "y";
    if (p->rows == WL_AUTO || p->cols == WL_AUTO)
        wl_fail(run, WL_INVALID, "rows and cols can be auto only when a file gives them");

    wl_declare(run, (wl_array){"A", WL_INPUT, WL_FLOAT, p->rows, p->cols});
    wl_declare(run, (wl_array){"x", WL_INPUT, WL_FLOAT, p->rows});
    if (p->beta == 0) {
        wl_declare(run, (wl_array){"y", WL_HOST_ONLY, WL_FLOAT, p->cols, .dump = true});
        wl_declare(run, (wl_array){"product", WL_OUTPUT, WL_FLOAT, p->cols});
    } else {
        wl_declare(run, (wl_array){"y", WL_IN_PLACE, WL_FLOAT, p->cols});
    }
    wl_declare(run, (wl_array){"sums", WL_HOST_ONLY, WL_DOUBLE, p->cols});
    wl_declare(run, (wl_array){"magnitudes", WL_HOST_ONLY, WL_DOUBLE, p->cols});

    double rows = (double)p->rows, cols = (double)p->cols;
    double floats = rows * cols + rows + (p->beta == 0 ? cols : 2 * cols);
    wl_work(run, sizeof(float) * floats, 2 * rows * cols, WL_FLOAT);
}

static void fill(wl_run *run, const char *name, int64_t count) {
    const gemv_problem *p = wl_state(run);
    wl_fill_uniform(run, name, 0, 1);
    if (!p->integers)
        return;
    static const float integers[] = {-2, -1, 1, 2};
    float *values = wl_host(run, name);
#pragma omp parallel for
    for (int64_t i = 0; i < count; i++)
        values[i] = integers[(int)(values[i] * 4) % 4];
}

static void generate(wl_run *run) {
    const gemv_problem *p = wl_state(run);
    const char *file = wl_text(run, "file");
    failure why = {0};
    if (!*file)
        fill(run, "A", p->rows * p->cols);
    else if (!matrix_read(file, (matrix_size){p->rows, p->cols}, MATRIX_COLUMN_MAJOR, WL_FLOAT,
                          wl_host(run, "A"), &why))
        wl_fail(run, why.status, "%s", why.text);
    fill(run, "x", p->rows);
    if (p->beta != 0)
        fill(run, "y", p->cols);
}

const wl_experiment gemv_experiment = {
    .api = WARPLAB_API,
    .name = "gemv",
    .title = "a tall, skinny transposed product",
    .formula = "y = alpha A'x + beta y",
    .parameters = parameters,
    .variants = gemv_variants,
    .checks = checks,
    .state_size = sizeof(gemv_problem),
    .size = size,
    .generate = generate,
    .reference = gemv_reference,
    .compare = gemv_compare,
    .cpu = gemv_cpu,
};
