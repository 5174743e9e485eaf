// The syntax of Matrix Market files, for the dense reader and the sparse one.
#pragma once
#include "lab/matrix/element.h"
#include "lab/matrix/matrix.h"
#include "lab/matrix/scanner.h"

typedef enum { GENERAL, SYMMETRIC, SKEW, HERMITIAN } symmetry;

// The caller sets the first two, and the rest starts as zeros.
typedef struct {
    wl_type type;      // that the values are wanted in
    bool stays_sparse; // so the zeros of a coordinate file do not count towards the limit
    matrix_size size;
    bool coordinate, pattern, two_parts; // a complex value has two
    symmetry symmetry;
    int64_t entries; // lines of data
} market_header;

// For a bare list, this leaves the first number as the scanner's word, and the size unknown.
bool market_read_header(scanner *s, market_header *h);

// Takes each entry as the file has it, with no mirror image. Rows and columns count from 0.
typedef struct {
    bool (*add)(scanner *s, const market_header *h, void *context, int64_t row, int64_t col,
                element_value value);
    void *context;
} entry_sink;

bool market_read_entries(scanner *s, const market_header *h, entry_sink to);
