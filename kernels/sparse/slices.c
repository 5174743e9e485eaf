// From CSR to slices of nearly equal work, which balanced.cu and tuned.cu read.
#include "kernels/sparse/sparse.h"

#include "kernels/common.h"
#include "lab/base/text.h"
#include <stdlib.h>

#define MUCH_PADDING 1.12 // slots over entries

static int row_at(const sliced_matrix *m, int64_t place) {
    return m->order ? m->order[place] : (int)place;
}

static int length_at(const sparse_problem *p, const sliced_matrix *m, int64_t place) {
    return off_diagonal_count(p, row_at(m, place));
}

// A row gets 2^shift lanes: the fewest that have no more than `width` entries each.
static int shift_for(const sliced_matrix *m, int length) {
    int shift = 0;
    while (shift < 5 && length > m->width << shift)
        shift++;
    return shift;
}

static void add_slice(sliced_matrix *m, int row, int rows, int shift, int length, int split) {
    int width = (int)wl_or(m->uniform_width, wl_ceil_div(length, 1 << shift));
    if (m->slices)
        m->slices[m->count] = (Slice){(int)(m->slots / 32), row, (short)width, shift, rows, split};
    m->count++;
    m->slots += 32 * width;
}

// Cuts the rows into slices in their present order. It only counts, until the arrays exist.
static void cut(const sparse_problem *p, sliced_matrix *m) {
    int piece = 32 * m->width;
    m->slots = m->count = m->split_count = 0;
    for (int first = 0, rows; first < p->a.rows; first += rows) {
        int length = length_at(p, m, first);
        rows = 1;
        if (length > piece) {
            if (m->splits)
                m->splits[m->split_count] = (SplitRow){m->count, (int)wl_ceil_div(length, piece)};
            for (; length > 0; length -= piece)
                add_slice(m, first, 1, 5, (int)smaller(length, piece), m->split_count);
            m->split_count++;
            continue;
        }
        for (; first + rows < p->a.rows; rows++) {
            int longest = (int)larger(length, length_at(p, m, first + rows));
            if ((rows + 1) << shift_for(m, longest) > 32)
                break;
            length = longest;
        }
        add_slice(m, first, rows, shift_for(m, length), length, -1);
    }
}

static int longest_first(const void *a, const void *b, void *problem) {
    int row = *(const int *)a, other = *(const int *)b;
    return (int)wl_or(off_diagonal_count(problem, other) - off_diagonal_count(problem, row),
                      row - other);
}

static void sort_windows(sparse_problem *p, int *order, int window) {
#pragma omp parallel for if (p->a.rows >= PARALLEL_FROM)
    for (int first = 0; first < p->a.rows; first += window) {
        int rows = (int)smaller(window, p->a.rows - first);
        for (int row = first; row < first + rows; row++)
            order[row] = row;
        qsort_r(order + first, rows, sizeof *order, longest_first, p);
    }
}

// Rows of like length need little padding, but neighbours read like columns. So rows are sorted
// only within windows, and those are no larger than they must be.
static void choose_order(sparse_problem *p, sliced_matrix *m) {
    int64_t n = p->a.rows, entries = csr_entries(&p->a) - n, longest = p->method.longest_row - 1;
    if (m->tuned && longest <= m->width && (double)(n * longest) <= MUCH_PADDING * (double)entries)
        m->uniform_width = (int)longest;
    cut(p, m);
    for (int window = 256;
         window <= 4096 && !m->uniform_width && (double)m->slots > MUCH_PADDING * (double)entries;
         window *= 4) {
        m->order = m->order ?: allocate(n, sizeof *m->order);
        sort_windows(p, m->order, window);
        cut(p, m);
    }
}

// Returns how far its farthest column is from its row. `place` undoes `order`.
static int fill_slice(const sparse_problem *p, sliced_matrix *m, const int *place, int s) {
    Slice slice = m->slices[s];
    int skipped = slice.split < 0 ? 0 : (s - m->splits[slice.split].first) * 32 * m->width;
    int lanes = 1 << slice.shift, farthest = 0, *offset = m->offset;
    for (int r = 0; r < slice.rows; r++) {
        int row = row_at(m, slice.row + r);
        int count = (int)smaller(off_diagonal_count(p, row) - skipped, slice.width * lanes);
        float divisor = m->scaled ? p->diagonal[row] : 1;
        for (int k = 0; k < count; k++) {
            int entry = off_diagonal_entry(p, row, skipped + k), column = p->a.column[entry];
            int slot = 32 * (slice.start + (k >> slice.shift)) + r * lanes + (k & (lanes - 1));
            m->value[slot] = p->a.value[entry] / divisor;
            offset[slot] = (place ? place[column] : column) - (slice.row + r);
            farthest = (int)larger(farthest, abs(offset[slot]));
        }
    }
    return farthest;
}

static void narrow_offsets(sliced_matrix *m) {
    int *wide = m->offset;
    int16_t *narrow = m->offset = allocate(m->slots + 1, sizeof *narrow);
#pragma omp parallel for if (m->slots >= PARALLEL_FROM)
    for (int64_t slot = 0; slot < m->slots; slot++)
        narrow[slot] = (int16_t)wide[slot];
    free(wide);
    m->narrow = true;
}

static void fill(const sparse_problem *p, sliced_matrix *m) {
    int n = p->a.rows, farthest = 0, *place = m->order ? allocate(n, sizeof *place) : NULL;
    m->offset = allocate(m->slots, sizeof(int));
    m->value = allocate(m->slots, sizeof *m->value);
    m->b = allocate(n, sizeof *m->b);
    m->diagonal = allocate(n, sizeof *m->diagonal);
#pragma omp parallel for if (n >= PARALLEL_FROM)
    for (int i = 0; i < n; i++) {
        int row = row_at(m, i);
        m->diagonal[i] = p->diagonal[row];
        m->b[i] = p->b[row] / (m->scaled ? p->diagonal[row] : 1);
        if (place)
            place[row] = i;
    }
#pragma omp parallel for reduction(max : farthest) if (m->slots >= PARALLEL_FROM)
    for (int s = 0; s < m->count; s++)
        farthest = (int)larger(farthest, fill_slice(p, m, place, s));
    if (m->tuned && farthest <= INT16_MAX)
        narrow_offsets(m);
    free(place);
}

const sliced_matrix *sliced_convert(wl_run *run, int width, bool tuned) {
    sparse_problem *p = wl_state(run);
    sliced_matrix *m = &p->sliced;
    if (m->slices && m->width == width && m->tuned == tuned)
        return m;
    sliced_free(m);
    double began = wl_now_us();
    *m = (sliced_matrix){width, tuned, .scaled = tuned && p->scalable};
    choose_order(p, m);
    if (!sparse_admit(run, m->slots))
        return NULL;
    m->slices = allocate(m->count, sizeof *m->slices);
    m->splits = allocate(m->split_count, sizeof *m->splits);
    cut(p, m);
    fill(p, m);
    m->convert_us = wl_now_us() - began;
    return m;
}

void sliced_free(sliced_matrix *m) {
    free(m->slices);
    free(m->splits);
    free(m->order);
    free(m->offset);
    free(m->value);
    free(m->b);
    free(m->diagonal);
    *m = (sliced_matrix){0};
}
