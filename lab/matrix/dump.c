#include "lab/matrix/dump.h"

#include "lab/base/text.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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

// Closes the file. On failure errno says why.
static bool write_array(FILE *file, const wl_array *array, const void *values) {
    int64_t rows = array->rows, cols = wl_or(array->cols, 1);
    const char *field = array->type == WL_INT32     ? "integer"
                        : array->type == WL_COMPLEX ? "complex"
                                                    : "real";
    fprintf(file, "%%%%MatrixMarket matrix array %s general\n%ld %ld\n", field, rows, cols);
    for (int64_t col = 0; col < cols; col++)
        for (int64_t row = 0; row < rows && !ferror(file); row++)
            write_element(file, array->type, values,
                          array->row_major ? row * cols + col : col * rows + row);
    bool written = !ferror(file);
    return fclose(file) == 0 && written;
}

// The file appears by rename, so a full disk or a kill never leaves half a matrix under its name.
bool dump_array(const char *folder, const char *name, const wl_array *array, const void *values,
                failure *why) {
    char *path = text_format("%s/%s.mtx", folder, name);
    char *draft = text_format("%s.%d.part", path, getpid());
    FILE *file = fopen(draft, "we");
    bool ok = file && write_array(file, array, values) && rename(draft, path) == 0;
    if (!ok) {
        failure_set(why, WL_BAD_INPUT, "cannot write %s: %s", path, strerror(errno));
        unlink(draft);
    }
    free(draft);
    free(path);
    return ok;
}
