#include "lab/program/arithmetic.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { DEEPEST = 32 };

typedef struct {
    token t;
    const char *limit, *end;
    constant *constant;
    int depth;
    bool failed;
} reader;

// Long double holds every 64-bit integer.
typedef struct {
    long double value;
    bool real;
} number;

static bool at(const reader *r, const char *marks) {
    return !r->failed && r->t.start < r->limit && token_among(r->t, marks);
}

static void advance(reader *r) {
    r->end = r->t.end;
    do
        r->t = token_after(r->t);
    while (token_among(r->t, "\\"));
}

static number read_literal(reader *r) {
    char digits[64] = "", *end = digits;
    r->failed |= r->t.kind != TOKEN_NUMBER || r->t.start >= r->limit ||
                 token_length(r->t) >= (int)sizeof digits;
    for (const char *c = r->t.start; !r->failed && c < r->t.end; c++)
        if (*c != '\'')
            *end++ = *c;
    bool hexadecimal = strpbrk(digits, "xX"), binary = !hexadecimal && strpbrk(digits, "bB");
    number n = {.real = strpbrk(digits, hexadecimal ? ".pP" : ".eE")};
    errno = 0;
    n.value = n.real ? (long double)strtod(digits, &end)
                     : (long double)strtoull(binary ? digits + 2 : digits, &end, binary ? 2 : 0);
    size_t length = strlen(end);
    r->failed |=
        errno || length > (n.real ? 1 : 3) || strspn(end, n.real ? "fFlL" : "uUlL") < length;
    constant *c = r->constant;
    if (!r->failed && (n.real > c->real || (n.real == c->real && length > strlen(c->suffix))))
        COPY_TEXT(c->suffix, end);
    c->real |= n.real;
    advance(r);
    return n;
}

static number read_level(reader *r, int level);

static number read_operand(reader *r) {
    if (!at(r, "(+-"))
        return read_literal(r);
    char mark = *r->t.start;
    r->failed |= ++r->depth > DEEPEST;
    advance(r);
    number n = mark == '(' ? read_level(r, 0) : read_operand(r);
    r->depth--;
    r->failed |= mark == '(' && !at(r, ")");
    if (mark == '(')
        advance(r);
    n.value = mark == '-' ? -n.value : n.value;
    return n;
}

static number combine(reader *r, char mark, number a, number b) {
    number n = {.real = a.real || b.real};
    bool shift = mark == '<' || mark == '>';
    r->failed |=
        (mark == '/' && b.value == 0) || (shift && (n.real || b.value < 0 || b.value > 62));
    if (r->failed)
        return n;
    n.value = mark == '+'   ? a.value + b.value
              : mark == '-' ? a.value - b.value
              : mark == '*' ? a.value * b.value
              : mark == '/' ? a.value / b.value
                            : floorl(ldexpl(a.value, (int)(mark == '<' ? b.value : -b.value)));
    n.value = n.real ? n.value : truncl(n.value);
    r->failed |= !(fabsl(n.value) < (n.real ? 1e300L : 0x1p63L));
    return n;
}

static number read_level(reader *r, int level) {
    static const char *const operators[] = {"<>", "+-", "*/"};
    if (level == (int)COUNT_OF(operators))
        return read_operand(r);
    number n = read_level(r, level + 1);
    while (at(r, operators[level]) && (level > 0 || r->t.start[1] == *r->t.start)) {
        char mark = *r->t.start;
        for (int i = level == 0 ? 2 : 1; i > 0; i--)
            advance(r);
        n = combine(r, mark, n, read_level(r, level + 1));
    }
    return n;
}

const char *arithmetic_read(token *t, const char *limit, constant *c) {
    reader r = {*t, limit, .constant = c};
    number n = read_level(&r, 0);
    if (r.failed || !(fabsl(n.value) < (n.real ? 1e300L : 0x1p63L)))
        return NULL;
    *t = r.t;
    if (!n.real)
        snprintf(c->value, sizeof c->value, "%lld", (long long)n.value);
    double real = (double)n.value + 0.0; // no -0
    for (int digits = 15; n.real && digits <= 17; digits++) {
        snprintf(c->value, sizeof c->value, "%.*g", digits, real);
        if (strtod(c->value, NULL) == real)
            break;
    }
    return r.end;
}
