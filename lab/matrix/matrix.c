#include "lab/matrix/matrix.h"

#include "lab/matrix/market.h"
#include "lab/matrix/npy.h"
#include <complex.h>
#include <string.h>

// ---- Matrix Market's entries ----

typedef struct {
    void *values;
    int64_t row_step, col_step;
    bool seen_above, seen_below; // the diagonal
} dense;

static bool add_entry(scanner *s, const market_header *h, void *context, int64_t row, int64_t col,
                      element_value value) {
    dense *m = context;
    int64_t at = row * m->row_step + col * m->col_step;
    if (!h->coordinate && h->symmetry == GENERAL) { // each element comes once
        element_set(h->type, m->values, at, value);
        return true;
    }
    element_value before = element_get(h->type, m->values, at), sum = before + value;
    bool mirrored = h->symmetry != GENERAL && row != col;
    m->seen_above |= row < col;
    m->seen_below |= row > col;
    // Adding both halves would silently double the matrix.
    if (mirrored && m->seen_above && m->seen_below && before != 0)
        return scanner_fail(s,
                            "row %ld, column %ld is given twice; list one triangle, or change "
                            "the header to 'general'",
                            row + 1, col + 1);
    element_value mirror = h->symmetry == SKEW ? -sum : h->symmetry == HERMITIAN ? conjl(sum) : sum;
    if (element_misfit(h->type, sum) || (mirrored && element_misfit(h->type, mirror)))
        return scanner_fail(s, "the entries for row %ld, column %ld add up beyond the range of %s",
                            row + 1, col + 1, element_type_of(h->type)->name);
    element_set(h->type, m->values, at, sum);
    if (mirrored)
        element_set(h->type, m->values, col * m->row_step + row * m->col_step, mirror);
    return true;
}

// ---- Bare lists ----

typedef struct {
    wl_type type;
    void *head, *tail;
    int64_t head_count, count; // numbers beyond `count` are checked but not kept
} destination;

static bool read_list(scanner *s, destination to, matrix_size *size) {
    int64_t count = 0;
    do {
        long double value;
        if (!scanner_number(s, to.type, &value))
            return false;
        if (count < to.head_count)
            element_set(to.type, to.head, count, value);
        else if (count < to.count)
            element_set(to.type, to.tail, count - to.head_count, value);
        if (++count > MATRIX_ELEMENT_LIMIT)
            return scanner_fail(s, "too many numbers; the limit is 2^32");
    } while (scanner_next(s));
    *size = (matrix_size){count, 1, true};
    return s->why->status == WL_OK;
}

// ---- Whole files ----

bool matrix_read_size(const char *path, matrix_size *size, failure *why) {
    scanner s;
    if (!scanner_open(&s, path, why))
        return false;
    // The widest type, since the values are judged when they are read.
    market_header h = {WL_COMPLEX};
    npy_header npy = {0};
    bool ok;
    if (npy_starts(s.file)) {
        ok = npy_read_header(&s, &npy);
        h.size = npy.size;
    } else {
        ok = market_read_header(&s, &h) &&
             (!h.size.bare || read_list(&s, (destination){WL_COMPLEX}, &h.size));
    }
    fclose(s.file);
    *size = h.size;
    return ok;
}

static bool check_unchanged(scanner *s, matrix_size now, matrix_size before) {
    return (now.rows == before.rows && now.cols == before.cols && now.bare == before.bare) ||
           failure_set(s->why, WL_BAD_INPUT, "%s changed while it was being read", s->path);
}

static bool read_body(scanner *s, matrix_size size, matrix_order order, destination to) {
    npy_header npy;
    if (npy_starts(s->file))
        return npy_read_header(s, &npy) && check_unchanged(s, npy.size, size) &&
               npy_read_values(s, &npy, order, to.type, to.head);
    market_header h = {to.type};
    if (!market_read_header(s, &h))
        return false;
    if (h.size.bare)
        return read_list(s, to, &h.size) && check_unchanged(s, h.size, size);
    if (!check_unchanged(s, h.size, size))
        return false;
    memset(to.head, 0, (size_t)to.count * element_type_of(to.type)->size);
    bool by_rows = order == MATRIX_ROW_MAJOR;
    dense m = {to.head, by_rows ? size.cols : 1, by_rows ? 1 : size.rows};
    return market_read_entries(s, &h, (entry_sink){add_entry, &m});
}

static bool read_values(const char *path, matrix_size size, matrix_order order, destination to,
                        failure *why) {
    scanner s;
    if (!scanner_open(&s, path, why))
        return false;
    bool ok = read_body(&s, size, order, to);
    fclose(s.file);
    return ok;
}

bool matrix_read(const char *path, matrix_size size, matrix_order order, wl_type type, void *values,
                 failure *why) {
    int64_t count = size.rows * size.cols;
    return read_values(path, size, order, (destination){type, values, NULL, count, count}, why);
}

bool matrix_read_split(const char *path, matrix_size size, float *head, int64_t head_count,
                       float *tail, failure *why) {
    size.bare = true;
    destination to = {WL_FLOAT, head, tail, head_count, size.rows};
    return read_values(path, size, MATRIX_ROW_MAJOR, to, why);
}
