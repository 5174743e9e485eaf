// The gemv experiment: its parameters, and the problem that they describe.
#include "kernels/gemv/gemv.h"

#include "kernels/input_files.h"

static const wl_parameter parameters[] = {
    {"rows", "rows of A, and the length of x", WL_INTEGER, "11948", 1, 0x1p40, .set_by = "file"},
    {"cols", "columns of A, and the length of y", WL_INTEGER, "100", 1, 2e9, .set_by = "file"},
    {"alpha", "the factor of A'x", WL_REAL, "1", -1e18, 1e18, 0.5},
    {"beta", "the factor of the old y, which is not read at 0", WL_REAL, "1", -1e18, 1e18, 0.5},
    {"values", "entries in [0, 1), or integers that sum exactly", WL_CHOICE, "uniform",
     .choices = "uniform,integers"},
    {"file", "a Matrix Market or .npy file with A", WL_PATH, ""},
    {"x", "a Matrix Market or .npy file with x", WL_PATH, ""},
    {"y", "a Matrix Market or .npy file with the old y", WL_PATH, ""},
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

static void size_from_files(wl_run *run) {
    matrix_size found;
    if (has_file(run, "file") && input_size(run, "file", &found)) {
        if (found.bare) {
            wl_fail(run, WL_BAD_INPUT,
                    "%s does not start with a %%%%MatrixMarket line, and is no .npy file",
                    wl_text(run, "file"));
            return;
        }
        input_resolve(run, "file", "rows", found.rows);
        input_resolve(run, "file", "cols", found.cols);
    }
    if (has_file(run, "x"))
        input_resolve(run, "x", "rows", input_length(run, "x"));
    if (has_file(run, "y"))
        input_resolve(run, "y", "cols", input_length(run, "y"));
}

static void size(wl_run *run) {
    size_from_files(run);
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
    if (has_file(run, "file"))
        wl_fill_from_file(run, "A", wl_text(run, "file"));
    else
        fill(run, "A", p->rows * p->cols);
    if (!input_fill(run, "x"))
        fill(run, "x", p->rows);
    if (!input_fill(run, "y") && p->beta != 0)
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
