// The zdot experiment: its parameters, and the problem that they describe.
#include "kernels/zdot/zdot.h"

#include "kernels/common.h"
#include "kernels/input_files.h"
#include <inttypes.h>
#include <string.h>

static const wl_parameter parameters[] = {
    {"n", "complex doubles in each vector", WL_INTEGER, "1048576", 0, 0x1p40, .set_by = "x"},
    {"count", "how many products", WL_INTEGER, "1", 1, 0x1p20},
    {"pitch", "elements from one vector's start to the next; auto is n", WL_INTEGER, "auto", 1,
     0x1p40},
    {"conjugate", "conjugate the first vector", WL_CHOICE, "off", .choices = "off,on"},
    {"x", "a Matrix Market or .npy file with the first vectors, end to end", WL_PATH, ""},
    {"y", "the same for the second vectors", WL_PATH, ""},
    {0},
};

static const wl_column columns[] = {
    {"result_imag", "the imaginary part of the first product"},
    {0},
};

static const char *const checks[] = {
    "n=0 count=2",
    "n=1",
    "n=31 count=11 conjugate=on",
    "n=1025 count=3 pitch=1031",
    "n=257 count=2 pitch=5",
    "n=20011 conjugate=on",
    NULL,
};

// A file holds all `count` vectors, as they lie in memory.
static void size_from_file(wl_run *run, const char *parameter) {
    int64_t length = input_length(run, parameter), count = wl_integer(run, "count");
    int64_t pitch = wl_integer(run, "pitch");
    int64_t n = pitch == WL_AUTO ? length / count : length - (count - 1) * pitch;
    if (n < 1 || (pitch == WL_AUTO && length % count != 0))
        wl_fail(run, WL_BAD_INPUT,
                "%s has %" PRId64 " elements, which do not make count=%" PRId64
                " vectors at pitch=%s",
                wl_text(run, parameter), length, count, wl_text(run, "pitch"));
    else
        input_resolve(run, parameter, "n", n);
}

static void size(wl_run *run) {
    if (has_file(run, "x"))
        size_from_file(run, "x");
    if (has_file(run, "y"))
        size_from_file(run, "y");
    if (wl_integer(run, "n") == WL_AUTO && strcmp(wl_text(run, "n"), "auto") == 0)
        wl_fail(run, WL_INVALID, "n can be auto only when a file gives it");
    if (wl_failed(run))
        return;
    zdot_problem *p = wl_state(run);
    p->n = wl_integer(run, "n");
    p->count = wl_integer(run, "count");
    if (wl_integer(run, "pitch") == WL_AUTO)
        wl_resolve(run, "pitch", larger(p->n, 1));
    p->pitch = wl_integer(run, "pitch");
    p->conjugate = (int)wl_integer(run, "conjugate");

    int64_t length = (p->count - 1) * p->pitch + p->n;
    wl_declare(run, (wl_array){"x", WL_INPUT, WL_COMPLEX, length});
    wl_declare(run, (wl_array){"y", WL_INPUT, WL_COMPLEX, length});
    wl_declare(run, (wl_array){"products", WL_OUTPUT, WL_COMPLEX, p->count});
    wl_declare(run, (wl_array){"exact", WL_HOST_ONLY, WL_LONG_DOUBLE, p->count * zdot_pieces(p),
                               sizeof(zdot_exact) / sizeof(long double)});

    int64_t terms = p->n * p->count, distinct = smaller(terms, length);
    wl_work(run, sizeof(complex_number) * (double)(2 * distinct + p->count), 8 * (double)terms,
            WL_DOUBLE);
}

static void generate(wl_run *run) {
    if (!input_fill(run, "x"))
        wl_fill_uniform(run, "x", -1, 1);
    if (!input_fill(run, "y"))
        wl_fill_uniform(run, "y", -1, 1);
}

const wl_experiment zdot_experiment = {
    .api = WARPLAB_API,
    .name = "zdot",
    .title = "complex dot products",
    .formula = "sum of x[i] y[i]",
    .parameters = parameters,
    .columns = columns,
    .variants = zdot_variants,
    .checks = checks,
    .state_size = sizeof(zdot_problem),
    .size = size,
    .generate = generate,
    .reference = zdot_reference,
    .compare = zdot_compare,
    .cpu = zdot_cpu,
};
