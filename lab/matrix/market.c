#include "lab/matrix/market.h"

#include "lab/base/text.h"
#include <ctype.h>
#include <string.h>
#include <strings.h>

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

static bool read_banner(scanner *s, market_header *h) {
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

static bool check_size(scanner *s, market_header *h) {
    int64_t rows = h->size.rows, cols = h->size.cols;
    if (rows == 0 || cols == 0)
        return scanner_fail(s, "the matrix is empty (%ld by %ld)", rows, cols);
    if (rows > MATRIX_ELEMENT_LIMIT / cols && !(h->coordinate && h->stays_sparse))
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

static bool read_size_line(scanner *s, market_header *h) {
    const char *form = h->coordinate ? "rows, columns and entries" : "rows and columns";
    if (!scanner_next(s))
        return scanner_fail(s, "the file ends before the line that gives %s", form);
    return scanner_count(s, "the number of rows", &h->size.rows) && expect_word(s, form) &&
           scanner_count(s, "the number of columns", &h->size.cols) &&
           (!h->coordinate ||
            (expect_word(s, form) && scanner_count(s, "the number of entries", &h->entries))) &&
           expect_end(s, form) && check_size(s, h);
}

bool market_read_header(scanner *s, market_header *h) {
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

// ---- The entries ----

static bool give(scanner *s, const market_header *h, entry_sink to, int64_t row, int64_t col,
                 element_value value) {
    if (h->symmetry == SKEW && row == col && value != 0)
        return scanner_fail(s, "a skew-symmetric matrix has only zeros on its diagonal");
    return to.add(s, h, to.context, row, col, value);
}

// Starts at the scanner's word.
static bool read_value(scanner *s, const market_header *h, element_value *value) {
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

static bool read_coordinate_entry(scanner *s, const market_header *h, entry_sink to) {
    const char *form = h->pattern ? "a row and a column" : "a row, a column and a value";
    int64_t row, col;
    element_value value = 1;
    return read_index(s, "the row", h->size.rows, &row) && expect_word(s, form) &&
           read_index(s, "the column", h->size.cols, &col) &&
           (h->pattern || (expect_word(s, form) && read_value(s, h, &value))) &&
           expect_end(s, form) && give(s, h, to, row, col, value);
}

// An array goes down each column in turn, from this row.
static int64_t first_row(const market_header *h, int64_t col) {
    return h->symmetry == GENERAL ? 0 : h->symmetry == SKEW ? col + 1 : col;
}

bool market_read_entries(scanner *s, const market_header *h, entry_sink to) {
    int64_t row = first_row(h, 0), col = 0;
    for (int64_t done = 0; done < h->entries; done++) {
        if (!scanner_next(s))
            return scanner_fail(s, "the file ends after %ld of its %ld entries", done, h->entries);
        if (h->coordinate) {
            if (!read_coordinate_entry(s, h, to))
                return false;
            continue;
        }
        // Several values on a line may be meant as a row, which would be read as a column.
        element_value value;
        if (!read_value(s, h, &value) || !expect_end(s, "one value a line, column by column") ||
            !give(s, h, to, row, col, value))
            return false;
        if (++row == h->size.rows)
            row = first_row(h, ++col);
    }
    if (scanner_next(s))
        scanner_fail(s, "the file goes on after the %ld entries that it promised", h->entries);
    return s->why->status == WL_OK;
}
