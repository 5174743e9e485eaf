#include "export/cell.h"

#include "lab/base/text.h"

#include <ctype.h>
#include <string.h>

static const char *after_digits(const char *at) {
    while (*at >= '0' && *at <= '9')
        at++;
    return at;
}

bool cell_is_number(const char *text) {
    const char *start = text + (*text == '-'), *at = after_digits(start);
    if (at == start)
        return text_equal(start, "nan") || text_equal(start, "inf");
    if (*at == '.')
        at = after_digits(at + 1);
    if (*at == 'e') {
        start = at + 1 + (at[1] == '-' || at[1] == '+');
        if ((at = after_digits(start)) == start)
            return false;
    }
    return *at == 0;
}

// The bytes of a space at `at`, or 0.
static size_t space_length(const char *at) {
    const char *const spaces[] = {" ",      "\t",     "\u00a0", "\u2007",
                                  "\u2009", "\u202f", "\u200b", "\ufeff"};
    for (size_t i = 0; i < COUNT_OF(spaces); i++)
        if (text_starts(at, spaces[i]))
            return strlen(spaces[i]);
    return 0;
}

static void trim(char *text, bool has_quotes) {
    char *out = text, *end = text;
    bool quoted = false;
    for (const char *at = text; *at;) {
        size_t space = quoted ? 0 : space_length(at);
        if (!space) {
            quoted ^= has_quotes && *at == '\'' && (quoted || out == text || out[-1] != '\\');
            *out++ = *at++;
            end = out;
        } else if (out > text) {
            *out++ = ' ';
        }
        at += space;
    }
    *end = '\0';
}

void cell_trim(char *text) { trim(text, false); }
void cell_trim_words(char *text) { trim(text, true); }

bool cell_needs_guard(const char *text) {
    const char *first = text + strspn(text, "' \n");
    bool negative_number =
        text[0] == '-' && isdigit((unsigned char)text[1]) && cell_is_number(text);
    return *first && strchr("=+-@\t\r", *first) && !negative_number;
}

const char *cell_unguarded(const char *text) {
    return text[0] == '\'' && cell_needs_guard(text) ? text + 1 : text;
}

// The bytes of a thousands separator at `at`, where `mark` is the decimal mark; or 0.
static size_t separator_length(const char *at, char mark) {
    const char *const separators[] = {mark == '.' ? "," : ".", " ", "'", "\u00a0", "\u202f", "’"};
    for (size_t i = 0; i < COUNT_OF(separators); i++)
        if (text_starts(at, separators[i]))
            return strlen(separators[i]);
    return 0;
}

// Reads the number on the assumption that `mark` is its decimal mark.
static bool respell_with(const char *text, char mark, char *plain) {
    char *out = plain;
    if (strlen(text) + 2 > NUMBER_ROOM)
        return false;
    if (*text == '-' || text_starts(text, "−"))
        *out++ = '-';
    text += text_starts(text, "−") ? strlen("−") : *text == '-' || *text == '+';
    size_t digits = (size_t)(after_digits(text) - text);
    bool may_group = digits >= 1 && digits <= 3 && *text != '0';
    if (*text == mark && isdigit((unsigned char)text[1]))
        *out++ = '0';
    out = mempcpy(out, text, digits);
    text += digits;
    for (size_t gap; may_group && *text != mark && (gap = separator_length(text, mark));) {
        if (after_digits(text + gap) != text + gap + 3)
            return false;
        out = mempcpy(out, text + gap, 3);
        text += gap + 3;
    }
    if (mark == ',' && strchr(text, '.'))
        return false;
    for (; *text; text++)
        *out++ = (char)(*text == mark ? '.' : tolower((unsigned char)*text));
    *out = 0;
    return cell_is_number(plain);
}

decimal_mark cell_decimal_mark(const char *text) {
    char plain[NUMBER_ROOM];
    if (!strpbrk(text, ".,"))
        return MARK_UNKNOWN;
    bool point = respell_with(text, '.', plain), comma = respell_with(text, ',', plain);
    return point == comma ? MARK_UNKNOWN : point ? MARK_POINT : MARK_COMMA;
}

number_verdict cell_respell(const char *text, decimal_mark of_file, char plain[NUMBER_ROOM]) {
    char likely = of_file == MARK_COMMA ? ',' : '.', other = likely == ',' ? '.' : ',';
    if (!respell_with(text, likely, plain))
        return respell_with(text, other, plain) ? NUMBER_READ : NUMBER_NOT;
    char second[NUMBER_ROOM];
    bool undecided = of_file == MARK_UNKNOWN || of_file == MARK_BOTH;
    bool differs = undecided && respell_with(text, other, second) && !text_equal(plain, second);
    return differs ? NUMBER_AMBIGUOUS : NUMBER_READ;
}
