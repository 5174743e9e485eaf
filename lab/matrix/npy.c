#include "lab/matrix/npy.h"

#include "lab/base/text.h"
#include "lab/matrix/element.h"
#include <complex.h>
#include <ctype.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char MAGIC[] = "\x93NUMPY", ZIP[] = "PK\3\4";

enum { MAGIC_BYTES = 6, HEADER_LIMIT = 1 << 16, WORD_BYTES = 24, BLOCK_BYTES = 1 << 16 };

#define REFUSE(s, format, ...)                                                                     \
    failure_set((s)->why, WL_BAD_INPUT, "%s" format, (s)->path, ##__VA_ARGS__)

bool npy_starts(FILE *file) {
    char start[MAGIC_BYTES];
    return pread(fileno(file), start, sizeof start, 0) == sizeof start &&
           (memcmp(start, MAGIC, MAGIC_BYTES) == 0 || memcmp(start, ZIP, strlen(ZIP)) == 0);
}

static uint64_t unsigned_from(const unsigned char *bytes, int count, bool big_endian) {
    uint64_t value = 0;
    for (int i = 0; i < count; i++)
        value = value << 8 | bytes[big_endian ? i : count - 1 - i];
    return value;
}

// ---- The header: {'descr': '<f4', 'fortran_order': False, 'shape': (3, 4), } ----

// Passes over white space, and over `word` if that is next.
static bool take(const char **text, const char *word) {
    *text += strspn(*text, " \t\r\n");
    bool found = text_starts(*text, word);
    *text += found ? strlen(word) : 0;
    return found;
}

static bool take_string(const char **text, char word[WORD_BYTES]) {
    const char *quote = take(text, "'") ? "'" : take(text, "\"") ? "\"" : NULL;
    size_t length = quote ? strcspn(*text, quote) : 0;
    if (!quote || length >= WORD_BYTES)
        return false;
    for (size_t i = 0; i < length; i++) // it may be shown in a message
        word[i] = (char)((*text)[i] >= ' ' && (*text)[i] <= '~' ? (*text)[i] : '?');
    word[length] = '\0';
    *text += length;
    return take(text, quote);
}

static bool take_type(scanner *s, const char **text, npy_header *h) {
    char word[WORD_BYTES];
    if (take(text, "["))
        return REFUSE(s, " holds records; save one of their fields");
    if (!take_string(text, word))
        return false;
    const char *code = word + (*word && strchr("<>|=", *word));
    if (*code == 'O')
        return REFUSE(s, " holds Python objects; save an array of numbers, or a sparse matrix with "
                         "scipy.io.mmwrite");
    if (!*code || text_position("b1,i1,i2,i4,i8,u1,u2,u4,u8,f2,f4,f8,c8,c16", code) < 0)
        return REFUSE(s,
                      " has the type '%s'; save it as integers, float16 to float64, complex64 "
                      "or complex128",
                      word);
    h->kind = *code;
    h->bytes = (int)strtol(code + 1, NULL, 10);
    h->big_endian = *word == '>';
    return true;
}

static bool take_shape(const char **text, npy_header *h) {
    h->size = (matrix_size){1, 1};
    h->dimensions = 0;
    if (!take(text, "("))
        return false;
    for (bool more = true; !take(text, ")"); more = take(text, ",")) {
        if (!more || !isdigit((unsigned char)**text))
            return false;
        char *end;
        *(h->dimensions++ ? &h->size.cols : &h->size.rows) = strtoll(*text, &end, 10);
        *text = end + (*end == 'L'); // as Python 2 wrote it
    }
    return true;
}

static bool take_dictionary(scanner *s, const char *text, npy_header *h) {
    bool has_order = false, has_shape = false;
    if (!take(&text, "{"))
        return false;
    for (bool more = true; !take(&text, "}"); more = take(&text, ",")) {
        char key[WORD_BYTES];
        bool good = more && take_string(&text, key) && take(&text, ":");
        if (good && text_equal(key, "shape")) {
            good = has_shape = take_shape(&text, h);
        } else if (good && text_equal(key, "fortran_order")) {
            h->fortran_order = take(&text, "True");
            good = has_order = h->fortran_order || take(&text, "False");
        } else {
            good = good && text_equal(key, "descr") && take_type(s, &text, h);
        }
        if (!good)
            return false;
    }
    return h->kind && has_order && has_shape;
}

static bool check_size(scanner *s, const npy_header *h) {
    int64_t rows = h->size.rows, cols = h->size.cols, present = s->bytes - ftell(s->file);
    if (h->dimensions > 2)
        return REFUSE(s, " has %d dimensions; reshape it to a vector or a matrix", h->dimensions);
    if (rows == 0 || cols == 0)
        return REFUSE(s, " is empty (%ld by %ld)", rows, cols);
    if (rows > MATRIX_ELEMENT_LIMIT / cols)
        return REFUSE(s, ": %ld by %ld is too large; the limit is 2^32 elements", rows, cols);
    if (present < rows * cols * h->bytes)
        return REFUSE(s, " ends after %ld of its %ld elements", present / h->bytes, rows * cols);
    if (present > rows * cols * h->bytes)
        return REFUSE(s, " goes on after its %ld elements; save one array a file", rows * cols);
    return true;
}

bool npy_read_header(scanner *s, npy_header *h) {
    *h = (npy_header){0};
    unsigned char start[MAGIC_BYTES + 2] = {0}, field[4] = {0};
    bool whole = fseek(s->file, 0, SEEK_SET) == 0 && fread(start, sizeof start, 1, s->file) == 1;
    int version = start[MAGIC_BYTES];
    if (memcmp(start, ZIP, strlen(ZIP)) == 0)
        return REFUSE(s, " is a zip archive, as an .npz is; unpack it, or save one array with "
                         "numpy.save");
    if (whole && (version < 1 || version > 3))
        return REFUSE(s, " is in version %d of the .npy format; 1 to 3 are read", version);
    whole = whole && fread(field, version == 1 ? 2 : 4, 1, s->file) == 1;
    size_t length = unsigned_from(field, 4, false);
    if (length > HEADER_LIMIT)
        return REFUSE(s, " has a header of %zu bytes; the limit is %d", length, HEADER_LIMIT);
    char *text = allocate(length + 1, 1);
    whole = whole && fread(text, 1, length, s->file) == length;
    bool understood = whole && take_dictionary(s, text, h);
    free(text);
    if (!whole)
        return REFUSE(s, " ends inside its header");
    if (!understood) // a more exact failure, if there was one, is kept
        return REFUSE(s, " has a damaged header: it must give descr, fortran_order and shape");
    return check_size(s, h);
}

// ---- The values ----

static inline double float_from(const unsigned char *bytes, int count, bool big_endian) {
    uint64_t bits = unsigned_from(bytes, count, big_endian);
    union {
        uint32_t bits;
        float value;
    } narrow = {(uint32_t)bits};
    union {
        uint64_t bits;
        double value;
    } wide = {bits};
    return count == 2 ? wl_from_half((uint16_t)bits) : count == 4 ? narrow.value : wide.value;
}

static element_value element_from(const npy_header *h, const unsigned char *bytes) {
    int part = h->bytes / 2, unused = 64 - 8 * h->bytes;
    switch (h->kind) {
    case 'b':
        return *bytes != 0;
    case 'u':
        return unsigned_from(bytes, h->bytes, h->big_endian);
    case 'i': // the shifts spread the sign
        return (int64_t)(unsigned_from(bytes, h->bytes, h->big_endian) << unused) >> unused;
    case 'f':
        return float_from(bytes, h->bytes, h->big_endian);
    default:
        return __builtin_complex(float_from(bytes, part, h->big_endian),
                                 float_from(bytes + part, part, h->big_endian));
    }
}

// The usual case, with no long double, which is several times as slow. False leaves it undone.
static bool store_quickly(const npy_header *h, const unsigned char *bytes, wl_type type,
                          void *values, int64_t index) {
    if (h->kind != 'f' || type != WL_FLOAT)
        return false;
    double value = float_from(bytes, h->bytes, h->big_endian);
    bool fits = fabs(value) <= FLT_MAX;
    if (fits)
        ((float *)values)[index] = (float)value;
    return fits;
}

// The element is named as NumPy would index it.
static bool refuse_value(scanner *s, const npy_header *h, int64_t row, int64_t col, wl_type type,
                         element_value value) {
    char index[48];
    if (h->dimensions == 2)
        snprintf(index, sizeof index, "%ld, %ld", row, col);
    else
        snprintf(index, sizeof index, "%ld", row);
    long double part = element_misfit(type, creall(value)) ? creall(value) : cimagl(value);
    return REFUSE(s, ", element [%s]: %.9Lg %s %s", index, part, element_misfit(type, value),
                  element_type_of(type)->name);
}

bool npy_read_values(scanner *s, const npy_header *h, matrix_order order, wl_type type,
                     void *values) {
    if (h->kind == 'c' && type != WL_COMPLEX)
        return REFUSE(s, " is complex, and this experiment takes real numbers only");
    int64_t rows = h->size.rows, cols = h->size.cols, row = 0, col = 0;
    unsigned char block[BLOCK_BYTES];
    for (int64_t left = rows * cols * h->bytes; left > 0; left -= BLOCK_BYTES) {
        size_t bytes = left < BLOCK_BYTES ? (size_t)left : BLOCK_BYTES;
        if (fread(block, 1, bytes, s->file) != bytes)
            return REFUSE(s, " could not be read to its end");
        for (size_t at = 0; at < bytes; at += h->bytes) {
            int64_t index = order == MATRIX_ROW_MAJOR ? row * cols + col : col * rows + row;
            if (!store_quickly(h, block + at, type, values, index)) {
                element_value value = element_from(h, block + at);
                if (element_misfit(type, value))
                    return refuse_value(s, h, row, col, type, value);
                element_set(type, values, index, value);
            }
            if (h->fortran_order && ++row == rows) {
                row = 0;
                col++;
            } else if (!h->fortran_order && ++col == cols) {
                col = 0;
                row++;
            }
        }
    }
    return true;
}
