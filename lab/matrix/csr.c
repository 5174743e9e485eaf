#include "lab/matrix/csr.h"

#include "lab/base/host_memory.h"
#include "lab/base/text.h"
#include "lab/matrix/market.h"
#include "lab/matrix/npy.h"
#include <complex.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool admit(int64_t rows, int64_t cols, int64_t entries, size_t entry_bytes, failure *why) {
    if (rows > CSR_LIMIT || cols > CSR_LIMIT || entries > CSR_LIMIT)
        return failure_set(why, WL_INVALID,
                           "%ld by %ld with %ld entries is too large; the limit of each is 2^30",
                           rows, cols, entries);
    return host_memory_admit((double)entries * (double)entry_bytes + 2.0 * rows * sizeof(int), why);
}

bool csr_allocate(csr_matrix *a, int64_t rows, int64_t cols, int64_t entries, failure *why) {
    *a = (csr_matrix){0};
    if (!admit(rows, cols, entries, sizeof(int) + sizeof(float), why))
        return false;
    *a = (csr_matrix){(int)rows, (int)cols, allocate(rows + 1, sizeof(int)),
                      allocate(entries + 1, sizeof(int)), allocate(entries + 1, sizeof(float))};
    return true;
}

void csr_free(csr_matrix *a) {
    free(a->start);
    free(a->column);
    free(a->value);
    *a = (csr_matrix){0};
}

// ---- Coordinate files ----

typedef struct {
    int row, column;
    float value;
} listed_entry;

// An entry in its row, before repeated ones are added up.
typedef struct {
    unsigned column : 31, mirrored : 1;
    float value;
} row_entry;

static bool list_entry(scanner *s, const market_header *h, void *context, int64_t row, int64_t col,
                       element_value value) {
    (void)s, (void)h;
    listed_entry **end = context;
    if (value != 0)
        *(*end)++ = (listed_entry){(int)row, (int)col, (float)creall(value)};
    return true;
}

// A counting sort, which fills `start` and keeps the file's order within a row.
static row_entry *sort_into_rows(const listed_entry *first, const listed_entry *end, symmetry kind,
                                 int rows, int *start) {
    for (const listed_entry *e = first; e < end; e++) {
        start[e->row]++;
        if (kind != GENERAL && e->row != e->column)
            start[e->column]++;
    }
    for (int row = 0; row < rows; row++)
        start[row + 1] += start[row];
    row_entry *sorted = allocate(start[rows] + 1, sizeof *sorted);
    for (const listed_entry *e = end; e > first;) {
        e--;
        sorted[--start[e->row]] = (row_entry){e->column, false, e->value};
        if (kind != GENERAL && e->row != e->column)
            sorted[--start[e->column]] =
                (row_entry){e->row, true, kind == SKEW ? -e->value : e->value};
    }
    return sorted;
}

static int by_column(const void *a, const void *b) {
    return (int)((const row_entry *)a)->column - (int)((const row_entry *)b)->column;
}

static void sort_row(row_entry *entries, int count) {
    for (int k = 1; k < count; k++)
        if (entries[k].column < entries[k - 1].column) {
            qsort(entries, count, sizeof *entries, by_column);
            return;
        }
}

// Fills the columns and values, and moves each row's start to where its entries are then.
static bool add_up_repeats(const char *path, row_entry *entries, csr_matrix *a, failure *why) {
    int kept = 0;
    for (int row = 0; row < a->rows; row++) {
        int k = a->start[row], end = a->start[row + 1];
        sort_row(entries + k, end - k);
        a->start[row] = kept;
        while (k < end) {
            row_entry first = entries[k];
            double sum = 0;
            for (; k < end && entries[k].column == first.column; k++) {
                // Adding both halves would silently double the matrix.
                if (entries[k].mirrored != first.mirrored)
                    return failure_set(why, WL_BAD_INPUT,
                                       "%s: row %d, column %d is given twice; list one triangle, "
                                       "or change the header to 'general'",
                                       path, row + 1, first.column + 1);
                sum += entries[k].value;
            }
            if (fabs(sum) > FLT_MAX)
                return failure_set(
                    why, WL_BAD_INPUT,
                    "%s: the entries for row %d, column %d add up beyond the range of a float",
                    path, row + 1, first.column + 1);
            a->column[kept] = first.column;
            a->value[kept] = (float)sum;
            kept += sum != 0;
        }
    }
    a->start[a->rows] = kept;
    return true;
}

static bool read_coordinates(scanner *s, const market_header *h, csr_matrix *a) {
    int64_t rows = h->size.rows, most = h->entries * (h->symmetry == GENERAL ? 1 : 2);
    if (!admit(rows, h->size.cols, most, sizeof(listed_entry) + sizeof(row_entry), s->why) ||
        !csr_allocate(a, rows, h->size.cols, most, s->why))
        return false;
    listed_entry *listed = allocate(h->entries + 1, sizeof *listed), *end = listed;
    row_entry *sorted = market_read_entries(s, h, (entry_sink){list_entry, &end})
                            ? sort_into_rows(listed, end, h->symmetry, a->rows, a->start)
                            : NULL;
    free(listed);
    bool good = sorted && add_up_repeats(s->path, sorted, a, s->why);
    free(sorted);
    return good;
}

// ---- Files that list their zeros too ----

static bool read_dense(const char *path, matrix_size size, csr_matrix *a, failure *why) {
    int64_t count = size.rows * size.cols, entries = 0;
    if (!host_memory_admit((double)count * sizeof(float), why))
        return false;
    float *values = allocate(count, sizeof *values);
    bool good = matrix_read(path, size, MATRIX_ROW_MAJOR, WL_FLOAT, values, why);
    for (int64_t i = 0; i < count; i++)
        entries += values[i] != 0;
    good = good && csr_allocate(a, size.rows, size.cols, entries, why);
    for (int row = 0, kept = 0; good && row < a->rows; a->start[++row] = kept)
        for (int col = 0; col < a->cols; col++) {
            a->column[kept] = col;
            a->value[kept] = values[row * size.cols + col];
            kept += a->value[kept] != 0;
        }
    free(values);
    return good;
}

// ---- Whole files ----

static bool read_any_header(scanner *s, market_header *h) {
    *h = (market_header){WL_FLOAT, .stays_sparse = true};
    npy_header npy = {0};
    if (!npy_starts(s->file))
        return market_read_header(s, h) &&
               (!h->size.bare || failure_set(s->why, WL_BAD_INPUT,
                                             "%s is a list of numbers with no header, and a sparse "
                                             "matrix needs a Matrix Market or .npy file",
                                             s->path));
    bool good = npy_read_header(s, &npy);
    h->size = npy.size;
    return good;
}

bool csr_read_size(const char *path, csr_size *size, failure *why) {
    scanner s;
    market_header h;
    if (!scanner_open(&s, path, why))
        return false;
    bool good = read_any_header(&s, &h);
    fclose(s.file);
    if (good)
        *size = (csr_size){h.size.rows, h.size.cols,
                           h.coordinate ? h.entries : h.size.rows * h.size.cols, h.coordinate};
    return good;
}

bool csr_read(const char *path, csr_matrix *a, failure *why) {
    scanner s;
    market_header h;
    *a = (csr_matrix){0};
    if (!scanner_open(&s, path, why))
        return false;
    bool good = read_any_header(&s, &h) &&
                (h.coordinate ? read_coordinates(&s, &h, a) : read_dense(path, h.size, a, why));
    fclose(s.file);
    if (!good)
        csr_free(a);
    return good;
}
