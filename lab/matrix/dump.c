#include "lab/matrix/dump.h"

#include "lab/base/files.h"
#include "lab/base/text.h"
#include <stdlib.h>

// A float gets a double's 17 digits, so that a checker that reads doubles sees the very same value.
static void write_element(FILE *file, wl_type type, const void *values, int64_t i) {
    const double *doubles = values;
    switch (type) {
    case WL_INT32:
        fprintf(file, "%d\n", ((const int32_t *)values)[i]);
        break;
    case WL_FLOAT:
        fprintf(file, "%.17g\n", ((const float *)values)[i]);
        break;
    case WL_DOUBLE:
        fprintf(file, "%.17g\n", doubles[i]);
        break;
    case WL_COMPLEX:
        fprintf(file, "%.17g %.17g\n", doubles[2 * i], doubles[2 * i + 1]);
        break;
    case WL_LONG_DOUBLE:
        fprintf(file, "%.21Lg\n", ((const long double *)values)[i]);
        break;
    }
}

typedef struct {
    const wl_array *array;
    const void *values;
} contents;

static void write_array(FILE *file, const void *context) {
    const contents *c = context;
    const wl_array *array = c->array;
    int64_t rows = array->rows, cols = wl_or(array->cols, 1);
    const char *field = array->type == WL_INT32     ? "integer"
                        : array->type == WL_COMPLEX ? "complex"
                                                    : "real";
    fprintf(file, "%%%%MatrixMarket matrix array %s general\n%ld %ld\n", field, rows, cols);
    for (int64_t col = 0; col < cols; col++)
        for (int64_t row = 0; row < rows && !ferror(file); row++)
            write_element(file, array->type, c->values,
                          array->row_major ? row * cols + col : col * rows + row);
}

bool dump_array(const char *folder, const char *name, const wl_array *array, const void *values,
                failure *why) {
    char *path = text_format("%s/%s.mtx", folder, name);
    bool written = replace_file(path, write_array, &(contents){array, values}, why);
    free(path);
    return written;
}
