#include "lab/matrix/scanner.h"

#include "lab/matrix/element.h"
#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char DIGITS[] = "0123456789";

static bool take(FILE *file, int wanted) {
    int next = getc_unlocked(file);
    if (next != wanted)
        ungetc(next, file);
    return next == wanted;
}

// A carriage return, a no-break space as copied from a web page, or the end.
static void translate_ahead(scanner *s) {
    if (s->ahead == '\r') {
        take(s->file, '\n');
        s->ahead = '\n';
    }
    if (s->ahead == 0xc2 && take(s->file, 0xa0))
        s->ahead = ' ';
    if (s->ahead == EOF && ferror(s->file))
        failure_set(s->why, WL_BAD_INPUT, "cannot read %s: %s", s->path, strerror(errno));
}

static inline void advance(scanner *s) {
    if (s->ahead == '\n')
        s->ahead_line++;
    s->ahead = getc_unlocked(s->file);
    if (s->ahead == '\r' || s->ahead == 0xc2 || s->ahead == EOF)
        translate_ahead(s);
}

bool scanner_open(scanner *s, const char *path, failure *why) {
    *s = (scanner){.path = path, .why = why, .line = 1, .ahead_line = 1};
    struct stat about;
    bool exists = stat(path, &about) == 0;
    // Opening a pipe could block, a device could go on for ever, and neither can be read twice.
    if (exists && !S_ISREG(about.st_mode))
        return failure_set(why, WL_BAD_INPUT, "cannot read %s: it is %s", path,
                           S_ISDIR(about.st_mode) ? "a folder" : "a pipe or a device, not a file");
    s->file = exists ? fopen(path, "rbe") : NULL;
    if (!s->file)
        return failure_set(why, WL_BAD_INPUT, "cannot read %s: %s", path, strerror(errno));
    s->bytes = about.st_size;
    char start[3];
    if (fread(start, 1, 3, s->file) != 3 || memcmp(start, "\xef\xbb\xbf", 3) != 0)
        rewind(s->file);
    advance(s);
    return true;
}

bool scanner_fail(scanner *s, const char *format, ...) {
    char cause[400];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return failure_set(s->why, WL_BAD_INPUT, "%s, line %ld: %s", s->path, s->line, cause);
}

static bool is_blank(int c) { return c == ' ' || c == '\t' || c == '\f' || c == '\v'; }
static bool starts_comment(int c) { return c == '%' || c == '#'; }

static bool read_word(scanner *s) {
    size_t length = 0;
    bool comment = starts_comment(s->ahead);
    for (; s->ahead != EOF && s->ahead != '\n' && !is_blank(s->ahead); advance(s)) {
        s->line = s->ahead_line;
        if (s->ahead < ' ' && !comment)
            return scanner_fail(s, "this is not plain text; unpack the file, or save it as UTF-8");
        // No number has other characters, and the word may be shown in a message.
        if (length < sizeof s->word - 1)
            s->word[length++] = (char)(s->ahead >= ' ' && s->ahead <= '~' ? s->ahead : '?');
        else if (!comment)
            return scanner_fail(s, "'%.20s...' is too long for a number", s->word);
    }
    s->word[length] = '\0';
    return length > 0 && s->why->status == WL_OK;
}

bool scanner_next_raw(scanner *s) {
    while (is_blank(s->ahead) || s->ahead == '\n')
        advance(s);
    return read_word(s);
}

bool scanner_next_in_line(scanner *s) {
    while (is_blank(s->ahead))
        advance(s);
    return !starts_comment(s->ahead) && read_word(s);
}

void scanner_skip_line(scanner *s) {
    while (s->ahead != EOF && s->ahead != '\n')
        advance(s);
}

bool scanner_is_comment(const scanner *s) { return starts_comment(s->word[0]); }

bool scanner_next(scanner *s) {
    while (scanner_next_raw(s)) {
        if (!scanner_is_comment(s))
            return true;
        scanner_skip_line(s);
    }
    return false;
}

// Fortran marks an exponent with D or Q, and drops the letter when the exponent has three digits.
static void respell_for_c(const char *word, char *text, size_t size) {
    int mantissa = (int)strspn(word, "+-");
    mantissa += (int)strspn(word + mantissa, "0123456789.");
    const char *rest = word + mantissa;
    bool lettered = *rest && strchr("dDqQ", *rest);
    bool unlettered = (*rest == '+' || *rest == '-') && strlen(rest) == 4 && strchr(word, '.');
    if (lettered || unlettered)
        snprintf(text, size, "%.*se%s", mantissa, word, rest + lettered);
    else
        memcpy(text, word, strlen(word) + 1);
}

// Appends the digits at *text to *number, as far as 18 in all, and returns how many they were.
static int take_digits(const char **text, int64_t *number) {
    const char *start = *text;
    for (; **text >= '0' && **text <= '9' && *number < 100000000000000000; ++*text)
        *number = 10 * *number + (**text - '0');
    return (int)(*text - start);
}

// The usual float, several times as fast as strtof and with the same result. False leaves it to
// that: an unusual spelling, a far exponent, or a value almost halfway between two floats.
static bool read_float_quickly(const char *word, long double *value) {
    static const double tens[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,
                                  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17,
                                  1e18, 1e19, 1e20, 1e21, 1e22, 1e23, 1e24, 1e25, 1e26,
                                  1e27, 1e28, 1e29, 1e30, 1e31, 1e32, 1e33, 1e34, 1e35};
    const char *at = word + (*word == '-');
    int64_t digits = 0, exponent = 0;
    int whole = take_digits(&at, &digits), decimals = 0;
    if (*at == '.') {
        at++;
        decimals = take_digits(&at, &digits);
    }
    if (*at == 'e' || *at == 'E') {
        bool negative = *++at == '-';
        at += negative || *at == '+';
        if (!take_digits(&at, &exponent))
            return false;
        exponent = negative ? -exponent : exponent;
    }
    exponent -= decimals;
    if (*at || whole + decimals == 0 || exponent < -35 || exponent > 20)
        return false;
    union {
        double value;
        uint64_t bits;
    } near = {exponent < 0 ? (double)digits / tens[-exponent] : (double)digits * tens[exponent]};
    *value = (float)(*word == '-' ? -near.value : near.value);
    // A float drops the last 29 bits, and three roundings have moved them by less than 4.
    return labs((int64_t)(near.bits & 0x1fffffff) - 0x10000000) > 4;
}

bool scanner_number(scanner *s, wl_type type, long double *value) {
    if (type == WL_FLOAT && read_float_quickly(s->word, value))
        return true;
    char text[sizeof s->word + 1], *end;
    respell_for_c(s->word, text, sizeof text);
    // Each is read in its own precision, since rounding twice can give another value.
    if (type == WL_FLOAT)
        *value = strtof(text, &end);
    else if (type == WL_DOUBLE || type == WL_COMPLEX)
        *value = strtod(text, &end);
    else
        *value = strtold(text, &end);
    // These also take "nan", "inf" and hexadecimal.
    if (*end || text[strspn(text, "0123456789+-.eE")])
        return scanner_fail(s, "'%.40s' is not a number%s", s->word,
                            strpbrk(s->word, ",;")
                                ? "; write decimals with a point, and spaces between numbers"
                                : "");
    const char *misfit = type == WL_FLOAT && isfinite(*value) ? NULL : element_misfit(type, *value);
    return !misfit || scanner_fail(s, "%.40s %s %s", s->word, misfit, element_type_of(type)->name);
}

bool scanner_count(scanner *s, const char *what, int64_t *value) {
    const char *at = s->word;
    *value = 0;
    if (take_digits(&at, value) < 16 && !*at)
        return true;
    // Numerical programs often print every column as a real: 3.0, or 3.000e+00.
    char *end;
    double number = strtod(s->word, &end);
    if (*end || !strchr(DIGITS, s->word[s->word[0] == '+']) || strpbrk(s->word, "xX") ||
        number != floor(number))
        return scanner_fail(s, "%s must be a whole number, not '%.40s'", what, s->word);
    if (number > 0x1p53)
        return scanner_fail(s, "%s, %.40s, is too large", what, s->word);
    *value = (int64_t)number;
    return true;
}
