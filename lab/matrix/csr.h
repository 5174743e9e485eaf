// Sparse matrices of floats in compressed sparse rows (CSR), and reading them from files. Time and
// memory grow with the rows and the entries, not with the zeros.
#pragma once
#include "lab/base/failure.h"

// Indices are 32 bits wide. This leaves room for a padded copy of a matrix.
enum { CSR_LIMIT = 1 << 30 }; // rows, columns or entries

// Row i has the entries from start[i] to before start[i + 1], by rising column. None is zero.
typedef struct {
    int rows, cols;
    int *start, *column;
    float *value;
} csr_matrix;

static inline int csr_entries(const csr_matrix *a) { return a->start[a->rows]; }
static inline int csr_length(const csr_matrix *a, int64_t row) {
    return a->start[row + 1] - a->start[row];
}

// Makes room for `entries`, with every row empty. Refuses a size past the limit or the memory.
bool csr_allocate(csr_matrix *a, int64_t rows, int64_t cols, int64_t entries, failure *why);
void csr_free(csr_matrix *a);

// What a file's header says.
typedef struct {
    int64_t rows, cols;
    int64_t entries; // those listed; for a file that lists the zeros too, all
    bool coordinate; // it lists only some
} csr_size;

// Both take Matrix Market and .npy files, and fail as matrix.h describes.
bool csr_read_size(const char *path, csr_size *size, failure *why);
// Expands symmetry and adds up repeated entries. After a failure there is nothing to free.
bool csr_read(const char *path, csr_matrix *a, failure *why);
