// NumPy's .npy files, versions 1 to 3: booleans, integers, floats and complex numbers, in either
// order of elements and of bytes. A vector counts as one column, and a scalar as 1 by 1.
#pragma once
#include "lab/matrix/matrix.h"
#include "lab/matrix/scanner.h"

typedef struct {
    matrix_size size;
    int dimensions;
    char kind; // NumPy's letter: b, i, u, f or c
    int bytes; // of an element
    bool big_endian, fortran_order;
} npy_header;

// Whether a file starts as NumPy's do, an .npz too. It leaves the file's position alone.
bool npy_starts(FILE *file);

// These use the scanner only for its file, its size and its failure.
bool npy_read_header(scanner *s, npy_header *h);
// Follows npy_read_header, and fills all rows * cols `values`.
bool npy_read_values(scanner *s, const npy_header *h, matrix_order order, wl_type type,
                     void *values);
