// Matrices from files. Three formats are read, and are told apart by how they start:
//   - Matrix Market: array or coordinate; of any field and symmetry.
//   - NumPy's .npy: see npy.h.
//   - A bare list of numbers with any white space between them, which counts as one column.
// Reading takes two calls, so that the caller can refuse a size before anything is allocated.
// Neither call allocates in proportion to the file. Every failure is WL_BAD_INPUT, and names the
// file and, where there is one, the line or the element.
#pragma once
#include "lab/base/failure.h"

// No matrix in a file may have more elements than this, zeros included (16 GiB of floats).
#define MATRIX_ELEMENT_LIMIT ((int64_t)1 << 32)

typedef struct {
    int64_t rows, cols; // both at least 1
    bool bare;          // a list of numbers with no header
} matrix_size;

typedef enum { MATRIX_ROW_MAJOR, MATRIX_COLUMN_MAJOR } matrix_order;

bool matrix_read_size(const char *path, matrix_size *size, failure *why);

// Fills all rows * cols `values`, with symmetry expanded and repeated entries added up.
// `size` is what matrix_read_size gave; a file that has changed its size since then is refused.
bool matrix_read(const char *path, matrix_size size, matrix_order order, wl_type type, void *values,
                 failure *why);

// Reads a bare list into two arrays: its first `head_count` numbers, and the rest.
bool matrix_read_split(const char *path, matrix_size size, float *head, int64_t head_count,
                       float *tail, failure *why);
