// Which elements of a matrix each lane of a warp holds in a fragment, as on an H100, and the
// accesses by which a card moves them.
//
// A fragment is made of tiles of 8 lines. A line is a row of A or of an accumulator, or a column of
// B. Four neighbouring lanes share a line of each tile, and each holds a run of its elements.
#pragma once
#include "lab/emulator/include/emulator_matrix.h"
#include "lab/model/findings.h"

enum { MOST_TILES = 8, MOST_MATRIX_ACCESSES = 16 };

typedef struct {
    enum emulator_use use;
    enum emulator_element_type type;
    unsigned m, n, k;
    unsigned size; // of an element
    unsigned run, tiles;
    bool lines_are_columns;
    struct {
        unsigned char line, along;
    } corners[MOST_TILES];
} fragment_layout;

fragment_layout fragment_layout_of(unsigned form);
static inline unsigned fragment_element_size(unsigned form) {
    static const unsigned char sizes[] = {2, 2, 1, 1, 4, 8, 4, 4}; // by emulator_element_type
    return sizes[form >> 4 & 15];
}

typedef struct {
    char *start;
    size_t stride; // in elements
    bool by_rows;
} matrix_place;

// `x` has the elements of each lane.
void fragment_load(const fragment_layout *f, matrix_place from, char *const x[WARP_LANES]);
void fragment_store(const fragment_layout *f, matrix_place to, char *const x[WARP_LANES]);

typedef struct {
    char *address;
    unsigned width;
    int held_at; // the byte of the lane's own elements that it moves, or -1 if they are others'
} matrix_access;

// Those of one lane, and their number.
unsigned fragment_accesses(const fragment_layout *f, matrix_place place, bool shared, unsigned lane,
                           matrix_access accesses[MOST_MATRIX_ACCESSES]);
