#include "lab/base/arithmetic.h"

#include "lab/base/text.h"
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { DEEPEST = 32 };

typedef struct {
    token t;
    const char *limit, *end;
    arithmetic *owner;
    int depth;
    bool failed, any_real;
} reader;

static bool at(const reader *r, const char *marks) {
    return !r->failed && r->t.start < r->limit && token_among(r->t, marks);
}

static void advance(reader *r) {
    if (r->failed)
        return;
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
    n.real |= r->owner->all_real;
    n.value = n.real ? (long double)strtod(digits, &end)
                     : (long double)strtoull(binary ? digits + 2 : digits, &end, binary ? 2 : 0);
    size_t length = strlen(end);
    r->failed |=
        errno || length > (n.real ? 1 : 3) || strspn(end, n.real ? "fFlL" : "uUlL") < length;
    if (!r->failed &&
        (n.real > r->any_real || (n.real == r->any_real && length > strlen(r->owner->suffix))))
        COPY_TEXT(r->owner->suffix, end);
    r->any_real |= n.real;
    advance(r);
    return n;
}

static number read_name(reader *r) {
    number n = {0};
    r->failed |= !r->owner->look_up || !r->owner->look_up(r->owner->context, r->t, &n);
    advance(r);
    return n;
}

static number read_level(reader *r, int level);

static number read_operand(reader *r) {
    if (r->t.kind == TOKEN_WORD || r->t.kind == TOKEN_QUOTED)
        return read_name(r);
    if (!at(r, "(+-!"))
        return read_literal(r);
    char mark = *r->t.start;
    r->failed |= ++r->depth > DEEPEST;
    advance(r);
    number n = mark == '(' ? read_level(r, 0) : read_operand(r);
    r->depth--;
    r->failed |= mark == '(' && !at(r, ")");
    if (mark == '(')
        advance(r);
    r->owner->logical |= mark == '!';
    if (mark == '!')
        return (number){isnan(n.value) ? NAN : n.value == 0};
    n.value = mark == '-' ? -n.value : n.value;
    return n;
}

typedef enum {
    OR,
    AND,
    EQUAL,
    UNEQUAL,
    AT_MOST,
    AT_LEAST,
    SHIFT_LEFT,
    SHIFT_RIGHT, // of two marks
    BIT_OR,
    BIT_AND,
    LESS,
    MORE,
    PLUS,
    MINUS,
    TIMES,
    OVER,
    MODULO,
    OPERATORS
} binary_operator;

enum { LEVELS = 9 }; // of precedence
static const struct {
    const char *text;
    int level;
} operators[OPERATORS] = {{"||", 0}, {"&&", 1}, {"==", 4}, {"!=", 4}, {"<=", 5}, {">=", 5},
                          {"<<", 6}, {">>", 6}, {"|", 2},  {"&", 3},  {"<", 5},  {">", 5},
                          {"+", 7},  {"-", 7},  {"*", 8},  {"/", 8},  {"%", 8}};

static binary_operator operator_at(const reader *r) {
    binary_operator o = at(r, "|&=!<>+-*/%") ? 0 : OPERATORS;
    while (o < OPERATORS && !text_starts(r->t.start, operators[o].text))
        o++;
    return o;
}

static long double apply(binary_operator o, long double a, long double b) {
    switch (o) {
    case OR:
    case AND:
        return b != 0;
    case EQUAL:
        return a == b;
    case UNEQUAL:
        return a != b;
    case AT_MOST:
        return a <= b;
    case AT_LEAST:
        return a >= b;
    case LESS:
        return a < b;
    case MORE:
        return a > b;
    case SHIFT_LEFT:
    case SHIFT_RIGHT:
        return b < 0 || b > 62 ? NAN : floorl(ldexpl(a, (int)(o == SHIFT_LEFT ? b : -b)));
    case BIT_OR:
        return (long long)a | (long long)b;
    case BIT_AND:
        return (long long)a & (long long)b;
    case PLUS:
        return a + b;
    case MINUS:
        return a - b;
    case TIMES:
        return a * b;
    case OVER:
        return a / b;
    default:
        return fmodl(a, b);
    }
}

static bool in_range(number n) { return fabsl(n.value) < (n.real ? 1e300L : 0x1p63L); }

static number combine(reader *r, binary_operator o, number a, number b) {
    bool real = a.real || b.real;
    r->owner->logical |= o <= AT_LEAST || o == LESS || o == MORE;
    r->failed |=
        real && (o == SHIFT_LEFT || o == SHIFT_RIGHT || o == BIT_OR || o == BIT_AND || o == MODULO);
    // As in C, the left side of || or && may guard a division on the right.
    if (o <= AND && in_range(a) && (a.value != 0) == (o == OR))
        return (number){o == OR};
    if (r->failed || !in_range(a) || !in_range(b))
        return (number){NAN};
    number n = {apply(o, a.value, b.value), real && o >= PLUS};
    n.value = n.real ? n.value : truncl(n.value);
    return n;
}

static number read_level(reader *r, int level) {
    if (level == LEVELS)
        return read_operand(r);
    number n = read_level(r, level + 1);
    for (binary_operator o; (o = operator_at(r)) < OPERATORS && operators[o].level == level;) {
        for (size_t i = strlen(operators[o].text); i > 0; i--)
            advance(r);
        n = combine(r, o, n, read_level(r, level + 1));
    }
    return n;
}

const char *arithmetic_read(token *t, const char *limit, arithmetic *a) {
    reader r = {*t, limit, .owner = a};
    a->result = read_level(&r, 0);
    if (!in_range(a->result))
        a->result.value = NAN;
    *t = r.t;
    return r.failed ? NULL : r.end;
}

char *number_text(number n) {
    if (!n.real)
        return text_format("%lld", (long long)n.value);
    double real = (double)n.value + 0.0; // no -0
    char text[32];
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, real);
        if (strtod(text, NULL) == real)
            break;
    }
    return text_copy(text);
}
