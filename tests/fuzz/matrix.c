// Matrix files: one that is accepted fills its array with finite values, the same in both orders.
// fuzzes: lab/matrix/matrix.c lab/matrix/scanner.c lab/matrix/npy.c lab/matrix/element.c
// fuzzes: lab/matrix/market.c lab/matrix/csr.c lab/base/host_memory.c lab/base/files.c
// fuzzes: lab/base/text.c
#include "lab/matrix/matrix.h"
#include "lab/matrix/csr.h"
#include "lab/matrix/element.h"
#include "tests/fuzz/fuzz.h"
#include <sys/mman.h>
#include <unistd.h>

static void *read_values(const char *path, matrix_size size, matrix_order order, wl_type type) {
    size_t bytes = size.rows * size.cols * element_type_of(type)->size;
    void *values = memset(allocate(bytes, 1), 0xff, bytes);
    failure why = {0};
    if (succeeded(matrix_read(path, size, order, type, values, &why), &why))
        return values;
    free(values);
    return NULL;
}

static void check_values(const char *path, matrix_size size, wl_type type) {
    void *by_rows = read_values(path, size, MATRIX_ROW_MAJOR, type);
    void *by_cols = read_values(path, size, MATRIX_COLUMN_MAJOR, type);
    REQUIRE(!by_rows == !by_cols);
    for (int64_t i = 0; by_rows && i < size.rows * size.cols; i++) {
        element_value value = element_get(type, by_rows, i);
        REQUIRE(!element_misfit(type, value) &&
                value == element_get(type, by_cols, i % size.cols * size.rows + i / size.cols));
    }
    free(by_rows);
    free(by_cols);
}

static void check_sparse(const char *path) {
    csr_matrix a;
    failure why = {0};
    if (!succeeded(csr_read(path, &a, &why), &why))
        return;
    for (int row = 0; row < a.rows; row++)
        for (int k = a.start[row]; k < a.start[row + 1]; k++)
            REQUIRE(a.column[k] > (k == a.start[row] ? -1 : a.column[k - 1]) &&
                    a.column[k] < a.cols && a.value[k] != 0 && __builtin_isfinite(a.value[k]));
    csr_free(&a);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    int file = memfd_create("matrix", 0);
    REQUIRE(write(file, data, size) == (ssize_t)size);
    char *path = text_format("/proc/self/fd/%d", file);
    failure why = {0};
    matrix_size found;
    if (succeeded(matrix_read_size(path, &found, &why), &why)) {
        REQUIRE(found.rows >= 1 && found.cols >= 1);
        REQUIRE(found.rows <= MATRIX_ELEMENT_LIMIT / found.cols);
        if (found.rows * found.cols <= 10000) {
            check_values(path, found, WL_FLOAT);
            check_sparse(path);
            check_values(path, found, (wl_type)(size % (WL_UINT64 + 1)));
        }
    }
    free(path);
    close(file);
    return 0;
}
