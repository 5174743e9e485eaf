// Fills an experiment's inputs: with random values, or from a file.
#include "lab/engine/run.h"
#include "lab/matrix/matrix.h"
#include <complex.h>
#include <inttypes.h>
#include <math.h>

// Rounding to 16 bits can leave [low, high). The neighbouring value is then the nearest inside.
static uint16_t short_float_within(wl_type type, double value, double low, double high) {
    enum { SIGN = 0x8000 };
    uint16_t bits;
    element_set(type, &bits, 0, value);
    long double rounded = creall(element_get(type, &bits, 0));
    if (low >= high || (rounded >= low && rounded < high))
        return bits;
    bool down = rounded >= high;
    if (rounded == 0)
        return down ? SIGN + 1 : 1;
    return (uint16_t)(down == (rounded > 0) ? bits - 1 : bits + 1);
}

static void fill_range(wl_type type, void *values, int64_t first, int64_t end, uint64_t seed,
                       double low, double high) {
    double width = high - low;
    for (int64_t i = first; i < end; i++) {
        uint64_t all_bits = wl_random(seed, (uint64_t)i);
        int64_t bits = (int64_t)(all_bits >> 11);
        double value = low + width * 0x1p-53 * (double)bits;
        if (type == WL_FLOAT) // it gets 24 bits, so that rounding cannot reach `high`
            ((float *)values)[i] = (float)(low + width * 0x1p-24 * (double)(bits >> 29));
        else if (type == WL_DOUBLE)
            ((double *)values)[i] = value;
        else if (type == WL_INT32)
            ((int32_t *)values)[i] = (int32_t)floor(value);
        else if (type == WL_HALF || type == WL_BFLOAT16)
            ((uint16_t *)values)[i] = short_float_within(type, value, low, high);
        else if (type == WL_LONG_DOUBLE)
            ((long double *)values)[i] = value;
        else
            element_set(type, values, i,
                        ceil(low) + floorl((ceil(high) - ceil(low)) * 0x1p-64L * all_bits));
    }
}

void wl_fill_uniform(wl_run *run, const char *name, double low, double high) {
    array *a = problem_array(run, name);
    if (!a)
        return;
    wl_type type = a->info.type == WL_COMPLEX ? WL_DOUBLE : a->info.type;
    int64_t count = (int64_t)(a->bytes / element_type_of(type)->size), chunk = 1 << 16;
    uint64_t seed = text_hash_string(wl_random((uint64_t)wl_integer(run, "seed"), 0), name);
#pragma omp parallel for schedule(static) if (count > chunk)
    for (int64_t first = 0; first < count; first += chunk)
        if (wl_progress(run, (double)first / (double)count))
            fill_range(type, a->host, first, first + chunk < count ? first + chunk : count, seed,
                       low, high);
}

void wl_fill_from_file(wl_run *run, const char *name, const char *path) {
    const array *a = problem_array(run, name);
    matrix_size found;
    if (!a || wl_failed(run) || !matrix_read_size(path, &found, &run->failure))
        return;
    int64_t rows = a->info.rows, cols = a->info.cols;
    bool turned_vector = (rows == 1 || cols == 1) && found.rows == cols && found.cols == rows;
    if (turned_vector || (found.rows == rows && found.cols == cols))
        matrix_read(path, found, a->info.row_major ? MATRIX_ROW_MAJOR : MATRIX_COLUMN_MAJOR,
                    a->info.type, a->host, &run->failure);
    else
        wl_fail(run, WL_BAD_INPUT,
                "%s is %" PRId64 " by %" PRId64 ", but %s must be %" PRId64 " by %" PRId64, path,
                found.rows, found.cols, name, rows, cols);
}
