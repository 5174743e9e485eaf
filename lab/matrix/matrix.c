#include "lab/matrix/matrix.h"

#include "lab/base/text.h"
#include "lab/matrix/element.h"
#include "lab/matrix/npy.h"
#include "lab/matrix/scanner.h"
#include <complex.h>
#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>

typedef enum { GENERAL, SYMMETRIC, SKEW, HERMITIAN } symmetry;

typedef struct {
    wl_type type; // that the values are wanted in
    matrix_size size;
    bool coordinate, pattern, two_parts; // a complex value has two
    symmetry symmetry;
    int64_t entries; // lines of data
} header;

// ---- The header ----

// Reads the banner's next word, and returns its position in `choices`, or -1.
static int read_keyword(scanner *s, const char *choices) {
    if (!scanner_next_in_line(s)) {
        scanner_fail(s, "the header is cut short; a whole one is "
                        "'%%%%MatrixMarket matrix coordinate real general'");
        return -1;
    }
    for (char *c = s->word; *c; c++)
        *c = (char)tolower(*c);
    int position = text_position(choices, s->word);
    if (position < 0)
        scanner_fail(s, "the header has '%.40s' where it needs one of: %s", s->word, choices);
    return position;
}

static bool read_banner(scanner *s, header *h) {
    // Only the first failure is kept, so there is no need to stop at it.
    read_keyword(s, "matrix");
    h->coordinate = read_keyword(s, "coordinate,array") == 0;
    int field = read_keyword(s, "pattern,complex,real,double,integer,unsigned-integer");
    h->pattern = field == 0;
    h->two_parts = field == 1;
    int kind = read_keyword(s, "general,symmetric,skew-symmetric,hermitian");
    h->symmetry = kind < 0 ? GENERAL : (symmetry)kind;
    if (h->two_parts && h->type != WL_COMPLEX)
        scanner_fail(s, "the matrix is complex, and this experiment takes real numbers only");
    if (h->pattern && !h->coordinate)
        scanner_fail(s, "a pattern must be in coordinate format, not array");
    scanner_skip_line(s);
    return s->why->status == WL_OK;
}

// Reads a word that must be on this line, or checks that there is no other.
static bool expect_word(scanner *s, const char *form) {
    return scanner_next_in_line(s) || scanner_fail(s, "too few numbers; expected %s", form);
}
static bool expect_end(scanner *s, const char *form) {
    if (scanner_next_in_line(s))
        scanner_fail(s, "'%.40s' is one word too many; expected %s", s->word, form);
    return s->why->status == WL_OK;
}

static bool check_size(scanner *s, header *h) {
    int64_t rows = h->size.rows, cols = h->size.cols;
    if (rows == 0 || cols == 0)
        return scanner_fail(s, "the matrix is empty (%ld by %ld)", rows, cols);
    if (rows > MATRIX_ELEMENT_LIMIT / cols)
        return scanner_fail(
            s, "%ld by %ld is too large; the limit is 2^32 elements, zeros included", rows, cols);
    if (h->symmetry != GENERAL && rows != cols)
        return scanner_fail(s, "a symmetric matrix must be square, not %ld by %ld", rows, cols);
    if (!h->coordinate)
        h->entries = h->symmetry == GENERAL ? rows * cols
                     : h->symmetry == SKEW  ? rows * (rows - 1) / 2
                                            : rows * (rows + 1) / 2;
    if (h->entries > s->bytes)
        return scanner_fail(s, "%ld entries are promised, but the file has only %ld bytes",
                            h->entries, s->bytes);
    return true;
}

static bool read_size_line(scanner *s, header *h) {
    const char *form = h->coordinate ? "rows, columns and entries" : "rows and columns";
    if (!scanner_next(s))
        return scanner_fail(s, "the file ends before the line that gives %s", form);
    return scanner_count(s, "the number of rows", &h->size.rows) && expect_word(s, form) &&
           scanner_count(s, "the number of columns", &h->size.cols) &&
           (!h->coordinate ||
            (expect_word(s, form) && scanner_count(s, "the number of entries", &h->entries))) &&
           expect_end(s, form) && check_size(s, h);
}

// For a bare list, this leaves the first number as the scanner's word, and the size unknown.
static bool read_header(scanner *s, wl_type type, header *h) {
    *h = (header){type};
    int64_t suspect = 0; // without its banner, Matrix Market could pass for a list
    while (scanner_next_raw(s)) {
        if (!scanner_is_comment(s)) {
            h->size.bare = true;
            s->line = suspect ? suspect : s->line;
            return !suspect || scanner_fail(s, "a header must start with '%%%%MatrixMarket'");
        }
        if (!suspect && text_starts(s->word, "%%"))
            suspect = s->line;
        if (strcasecmp(s->word + strspn(s->word, "%"), "MatrixMarket") == 0)
            return read_banner(s, h) && read_size_line(s, h);
        scanner_skip_line(s);
    }
    return failure_set(s->why, WL_BAD_INPUT, "%s has no numbers in it", s->path);
}

// ---- Matrix Market's entries ----

typedef struct {
    void *values;
    int64_t row_step, col_step;
    bool seen_above, seen_below; // the diagonal
} dense;

static bool add_entry(scanner *s, const header *h, dense *m, int64_t row, int64_t col,
                      element_value value) {
    int64_t at = row * m->row_step + col * m->col_step;
    if (!h->coordinate && h->symmetry == GENERAL) { // each element comes once
        element_set(h->type, m->values, at, value);
        return true;
    }
    element_value before = element_get(h->type, m->values, at), sum = before + value;
    if (h->symmetry == SKEW && row == col && value != 0)
        return scanner_fail(s, "a skew-symmetric matrix has only zeros on its diagonal");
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

// Starts at the scanner's word.
static bool read_value(scanner *s, const header *h, element_value *value) {
    long double real = 0, imaginary = 0;
    bool good = scanner_number(s, h->type, &real) &&
                (!h->two_parts || (expect_word(s, "a real and an imaginary part") &&
                                   scanner_number(s, h->type, &imaginary)));
    *value = __builtin_complex(real, imaginary);
    return good;
}

static bool read_index(scanner *s, const char *what, int64_t limit, int64_t *index) {
    if (!scanner_count(s, what, index))
        return false;
    if (*index < 1 || *index > limit)
        return scanner_fail(s, "%s is %ld, but must be from 1 to %ld", what, *index, limit);
    --*index;
    return true;
}

static bool read_coordinate_entry(scanner *s, const header *h, dense *m) {
    const char *form = h->pattern ? "a row and a column" : "a row, a column and a value";
    int64_t row, col;
    element_value value = 1;
    return read_index(s, "the row", h->size.rows, &row) && expect_word(s, form) &&
           read_index(s, "the column", h->size.cols, &col) &&
           (h->pattern || (expect_word(s, form) && read_value(s, h, &value))) &&
           expect_end(s, form) && add_entry(s, h, m, row, col, value);
}

// An array goes down each column in turn, from this row.
static int64_t first_row(const header *h, int64_t col) {
    return h->symmetry == GENERAL ? 0 : h->symmetry == SKEW ? col + 1 : col;
}

static bool read_entries(scanner *s, const header *h, dense *m) {
    int64_t row = first_row(h, 0), col = 0;
    for (int64_t done = 0; done < h->entries; done++) {
        if (!scanner_next(s))
            return scanner_fail(s, "the file ends after %ld of its %ld entries", done, h->entries);
        if (h->coordinate) {
            if (!read_coordinate_entry(s, h, m))
                return false;
            continue;
        }
        // Several values on a line may be meant as a row, which would be read as a column.
        element_value value;
        if (!read_value(s, h, &value) || !expect_end(s, "one value a line, column by column") ||
            !add_entry(s, h, m, row, col, value))
            return false;
        if (++row == h->size.rows)
            row = first_row(h, ++col);
    }
    if (scanner_next(s))
        scanner_fail(s, "the file goes on after the %ld entries that it promised", h->entries);
    return s->why->status == WL_OK;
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
    header h = {0};
    npy_header npy = {0};
    bool ok;
    if (npy_starts(s.file)) {
        ok = npy_read_header(&s, &npy);
        h.size = npy.size;
    } else {
        ok = read_header(&s, WL_COMPLEX, &h) &&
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
    header h;
    if (!read_header(s, to.type, &h))
        return false;
    if (h.size.bare)
        return read_list(s, to, &h.size) && check_unchanged(s, h.size, size);
    if (!check_unchanged(s, h.size, size))
        return false;
    memset(to.head, 0, (size_t)to.count * element_type_of(to.type)->size);
    bool by_rows = order == MATRIX_ROW_MAJOR;
    dense m = {to.head, by_rows ? size.cols : 1, by_rows ? 1 : size.rows};
    return read_entries(s, &h, &m);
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
