#include "lab/matrix/dump.h"

#include "lab/base/files.h"
#include "lab/base/text.h"
#include "lab/matrix/element.h"
#include <complex.h>
#include <stdlib.h>

// A float gets a double's 17 digits, so that a checker that reads doubles sees the very same value.
static void write_element(FILE *file, wl_type type, const void *values, int64_t i) {
    element_value value = element_get(type, values, i);
    if (element_type_of(type)->integer)
        fprintf(file, "%.0Lf\n", creall(value));
    else if (type == WL_LONG_DOUBLE)
        fprintf(file, "%.21Lg\n", creall(value));
    else if (type == WL_COMPLEX)
        fprintf(file, "%.17g %.17g\n", (double)creall(value), (double)cimagl(value));
    else
        fprintf(file, "%.17g\n", (double)creall(value));
}

typedef struct {
    const wl_array *array;
    const void *values;
} contents;

static void write_array(FILE *file, const void *context) {
    const contents *c = context;
    const wl_array *array = c->array;
    int64_t rows = array->rows, cols = wl_or(array->cols, 1);
    const char *field = array->type == WL_UINT64                ? "unsigned-integer"
                        : element_type_of(array->type)->integer ? "integer"
                        : array->type == WL_COMPLEX             ? "complex"
                                                                : "real";
    fprintf(file, "%%%%MatrixMarket matrix array %s general\n%ld %ld\n", field, rows, cols);
    for (int64_t col = 0; col < cols; col++)
        for (int64_t row = 0; row < rows && !ferror(file); row++)
            write_element(file, array->type, c->values,
                          array->row_major ? row * cols + col : col * rows + row);
}

static void write_entries(FILE *file, const void *context) {
    const csr_matrix *a = context;
    fprintf(file, "%%%%MatrixMarket matrix coordinate real general\n%d %d %d\n", a->rows, a->cols,
            csr_entries(a));
    for (int row = 0; row < a->rows && !ferror(file); row++)
        for (int k = a->start[row]; k < a->start[row + 1]; k++)
            fprintf(file, "%d %d %.17g\n", row + 1, a->column[k] + 1, a->value[k]);
}

bool dump_csr(const char *folder, const char *name, const csr_matrix *a, failure *why) {
    char *path = text_format("%s/%s.mtx", folder, name);
    bool written = replace_file(path, write_entries, a, why);
    free(path);
    return written;
}

bool dump_array(const char *folder, const char *name, const wl_array *array, const void *values,
                failure *why) {
    char *path = text_format("%s/%s.mtx", folder, name);
    bool written = replace_file(path, write_array, &(contents){array, values}, why);
    free(path);
    return written;
}
