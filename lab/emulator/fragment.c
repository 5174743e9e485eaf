#include "lab/emulator/fragment.h"

#include <string.h>

enum { TILE_LINES = 8, LANES_IN_LINE = 4, HALF_OPERAND_BYTES = 32, LDMATRIX_BYTES = 16 };

fragment_layout fragment_layout_of(unsigned form) {
    fragment_layout f = {form & 15, form >> 4 & 15, form >> 8 & 255, form >> 16 & 255, form >> 24};
    bool sums = f.use == EMULATOR_ACCUMULATOR;
    f.size = fragment_element_size(form);
    f.run = sums ? 2 : f.size < 4 ? 4 / f.size : 1;
    // A card works out an 8 by 32 product as its transpose, so that B takes the part of A.
    bool transposed = f.n > f.m, is_b = f.use == EMULATOR_MATRIX_B;
    f.lines_are_columns = is_b || (sums && transposed);
    unsigned lines = f.lines_are_columns ? f.n : f.m;
    unsigned length = !sums ? f.k : transposed ? f.m : f.n;
    // One instruction takes 16 lines of A and of the accumulator, but only 8 of B.
    unsigned together = lines > TILE_LINES && (!is_b || transposed) ? 2 * TILE_LINES : TILE_LINES;
    for (unsigned first = 0; first < lines; first += together)
        for (unsigned along = 0; along < length; along += LANES_IN_LINE * f.run)
            for (unsigned line = first; line < first + together; line += TILE_LINES) {
                f.corners[f.tiles].line = (unsigned char)line;
                f.corners[f.tiles++].along = (unsigned char)along;
            }
    return f;
}

// The bytes from one line to the next, and from one element of a line to the next.
typedef struct {
    size_t line, along;
} steps;

static steps steps_of(const fragment_layout *f, matrix_place place) {
    size_t far = place.stride * f->size;
    return place.by_rows != f->lines_are_columns ? (steps){far, f->size} : (steps){f->size, far};
}

static char *corner_of(const fragment_layout *f, matrix_place place, steps step, unsigned tile) {
    return place.start + f->corners[tile].line * step.line + f->corners[tile].along * step.along;
}

// Moves each run in `pieces` of `bytes`. Those are constants wherever this is inlined.
static inline __attribute__((always_inline)) void move_runs(const fragment_layout *f,
                                                            matrix_place place, char *const *x,
                                                            bool loads, unsigned pieces,
                                                            size_t bytes) {
    steps step = steps_of(f, place);
    size_t run_step = f->run * step.along;
    for (unsigned tile = 0, tiles = f->tiles; tile < tiles; tile++) {
        char *line = corner_of(f, place, step, tile);
        for (unsigned lane = 0; lane < WARP_LANES; lane += LANES_IN_LINE, line += step.line)
            for (unsigned i = 0; i < LANES_IN_LINE; i++)
                for (unsigned piece = 0; piece < pieces; piece++) {
                    char *held = x[lane + i] + (tile * pieces + piece) * bytes;
                    char *kept = line + i * run_step + piece * step.along;
                    memcpy(loads ? held : kept, loads ? kept : held, bytes);
                }
    }
}

static inline __attribute__((always_inline)) void move(const fragment_layout *f, matrix_place place,
                                                       char *const *x, bool loads) {
    bool whole_runs = steps_of(f, place).along == f->size || f->run == 1;
    unsigned bytes = whole_runs ? f->run * f->size : f->size;
    if (whole_runs && bytes == 4)
        move_runs(f, place, x, loads, 1, 4);
    else if (whole_runs && bytes == 8)
        move_runs(f, place, x, loads, 1, 8);
    else if (bytes == 2)
        move_runs(f, place, x, loads, 2, 2);
    else
        move_runs(f, place, x, loads, whole_runs ? 1 : f->run, bytes);
}

void fragment_load(const fragment_layout *f, matrix_place from, char *const x[WARP_LANES]) {
    move(f, from, x, true);
    if (f->type != EMULATOR_OF_HALF || f->use == EMULATOR_ACCUMULATOR)
        return;
    size_t held = (size_t)f->tiles * f->run * f->size;
    for (size_t at = held; at < HALF_OPERAND_BYTES; at += 8)
        for (unsigned lane = 0; lane < WARP_LANES; lane++)
            memcpy(x[lane] + at, x[lane] + at - held, 8);
}

void fragment_store(const fragment_layout *f, matrix_place to, char *const x[WARP_LANES]) {
    move(f, to, x, false);
}

// As nvcc 13 compiles them for sm_90.
unsigned fragment_accesses(const fragment_layout *f, matrix_place place, bool shared, unsigned lane,
                           matrix_access accesses[MOST_MATRIX_ACCESSES]) {
    steps step = steps_of(f, place);
    size_t far = place.stride * f->size;
    bool whole_runs = place.by_rows != f->lines_are_columns;
    unsigned count = 0, line = lane / LANES_IN_LINE, part = lane % LANES_IN_LINE;
    // ldmatrix reads up to four tiles. Each lane names a row of one, and gets parts of others.
    if (shared && f->use != EMULATOR_ACCUMULATOR &&
        (f->type == EMULATOR_OF_HALF || (f->size == 1 && whole_runs))) {
        for (unsigned tile = lane / TILE_LINES; tile < f->tiles; tile += WARP_LANES / TILE_LINES)
            accesses[count++] = (matrix_access){
                corner_of(f, place, step, tile) + lane % TILE_LINES * far, LDMATRIX_BYTES, -1};
        return count;
    }
    for (unsigned tile = 0, bytes = f->run * f->size; tile < f->tiles; tile++) {
        char *corner = corner_of(f, place, step, tile);
        // A tile of 16-bit numbers that lies the other way is transposed in registers.
        if (whole_runs || f->size == 2)
            accesses[count++] = (matrix_access){corner + line * far + (size_t)part * bytes, bytes,
                                                whole_runs ? (int)(tile * bytes) : -1};
        else
            for (unsigned i = 0; i < f->run; i++)
                accesses[count++] =
                    (matrix_access){corner + line * step.line + (part * f->run + i) * far, f->size,
                                    (int)(tile * bytes + i * f->size)};
    }
    return count;
}
