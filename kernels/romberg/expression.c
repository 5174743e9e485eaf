// The grammar, which leaves precedence to the compiler:
//   expression = operand {operator operand} ["?" expression ":" expression]
//   operand    = ("+" | "-" | "!") operand | number | "x" | constant | "(" expression ")"
//              | function "(" expression {"," expression} ")"
#include "kernels/romberg/expression.h"

#include "lab/base/text.h"
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *name;
    int arguments;        // 0 for a value
    const char *spelling; // for the compiler, if that is not the name
} known_name;

#define PI_DIGITS "3.141592653589793"
#define E_DIGITS "2.718281828459045"

// clang-format off
static const known_name names[] = {
    {"x"}, {"pi", 0, PI_DIGITS}, {"M_PI", 0, PI_DIGITS}, {"e", 0, E_DIGITS}, {"M_E", 0, E_DIGITS},
    {"sin", 1}, {"cos", 1}, {"tan", 1}, {"asin", 1}, {"acos", 1}, {"atan", 1}, {"atan2", 2},
    {"sinh", 1}, {"cosh", 1}, {"tanh", 1}, {"asinh", 1}, {"acosh", 1}, {"atanh", 1},
    {"exp", 1}, {"exp2", 1}, {"expm1", 1}, {"log", 1}, {"log2", 1}, {"log10", 1}, {"log1p", 1},
    {"sqrt", 1}, {"cbrt", 1}, {"pow", 2}, {"hypot", 2}, {"fma", 3},
    {"erf", 1}, {"erfc", 1}, {"tgamma", 1}, {"lgamma", 1},
    {"floor", 1}, {"ceil", 1}, {"round", 1}, {"trunc", 1}, {"rint", 1},
    {"fmod", 2}, {"remainder", 2}, {"fabs", 1}, {"fmin", 2}, {"fmax", 2}, {"fdim", 2},
    {"copysign", 2}, {"abs", 1, "fabs"}, {"min", 2, "fmin"}, {"max", 2, "fmax"}, {"ln", 1, "log"},
};
// clang-format on

typedef enum { ARITHMETIC, COMPARISON, CONNECTIVE } operator_kind;

static const struct {
    const char *spelling;
    operator_kind kind;
} operators[] = {
    {"+", ARITHMETIC},  {"-", ARITHMETIC},  {"*", ARITHMETIC},  {"/", ARITHMETIC},
    {"<=", COMPARISON}, {">=", COMPARISON}, {"<", COMPARISON},  {">", COMPARISON},
    {"==", COMPARISON}, {"!=", COMPARISON}, {"&&", CONNECTIVE}, {"||", CONNECTIVE},
};

typedef struct {
    const char *text, *at;
    int depth;
    char *output;
    size_t length;
    failure *why;
} parser;

static bool expression(parser *p);

static void insert(parser *p, size_t position, const char *piece) {
    char *longer = text_format("%.*s%s%s", (int)position, p->output, piece, p->output + position);
    free(p->output);
    p->output = longer;
    p->length += strlen(piece);
}

static bool emit(parser *p, const char *piece) {
    insert(p, p->length, piece);
    return true;
}

static bool refuse(const parser *p, const char *reason) {
    if (!*p->at)
        return failure_set(p->why, WL_BAD_INPUT, "f, at its end: %s", reason);
    return failure_set(p->why, WL_BAD_INPUT, "f, at character %d: %s", (int)(p->at - p->text) + 1,
                       reason);
}

static bool sees(parser *p, const char *token) {
    p->at += strspn(p->at, " \t\r\n");
    return text_starts(p->at, token);
}

static bool takes(parser *p, const char *token) {
    bool found = sees(p, token);
    if (found)
        p->at += strlen(token);
    return found;
}

static bool in_word(char c) { return (unsigned char)c < 128 && (isalnum(c) || c == '_'); }

// Says what was probably meant by a token that cannot follow a value.
static bool refuse_after_value(parser *p, const char *otherwise) {
    if (sees(p, "^") || sees(p, "**"))
        return refuse(p, "C has no power operator; write pow(x, 2)");
    if (sees(p, "%"))
        return refuse(p, "% is for integers; write fmod(x, 2)");
    if (sees(p, ","))
        return refuse(p, "a comma only separates arguments; decimals take a point, as in 1.5");
    if (sees(p, "="))
        return refuse(p, "give only the right-hand side, or compare with ==");
    if (sees(p, "(") || in_word(*p->at))
        return refuse(p, "an operator is missing; a product is written 2*x");
    return refuse(p, otherwise);
}

static bool number(parser *p) {
    char *end;
    double value = strtod(p->at, &end);
    if (end == p->at || *end == '.')
        return refuse(p, "this is not a number");
    if (!isfinite(value))
        return refuse(p, "this number is too large for a double");
    p->at = end;
    if (*end && strchr("fFlLuU", *end) && !in_word(end[1]))
        return refuse(p, "every number is a double here; leave out the suffix");
    char digits[32];
    snprintf(digits, sizeof digits, "%.17g", value);
    return emit(p, digits) && emit(p, strpbrk(digits, ".e") ? "" : ".0");
}

static bool refuse_name(const parser *p, const char *word) {
    const char *candidates[COUNT_OF(names)];
    for (size_t i = 0; i < COUNT_OF(names); i++)
        candidates[i] = names[i].name;
    const char *nearest = word[1] ? text_nearest(word, candidates, COUNT_OF(names)) : NULL;
    if (nearest)
        return failure_set(p->why, WL_BAD_INPUT, "f: %s is not known; did you mean %s?", word,
                           nearest);
    return failure_set(p->why, WL_BAD_INPUT, "f: %s is not x, pi, e or one of C's math functions",
                       word);
}

static bool call(parser *p, const known_name *function) {
    if (!takes(p, "("))
        return failure_set(p->why, WL_BAD_INPUT, "f: %s is a function, and needs parentheses",
                           function->name);
    int given = 0;
    if (!sees(p, ")"))
        do {
            if (!emit(p, given++ ? ", " : "(") || !expression(p))
                return false;
        } while (takes(p, ","));
    if (!takes(p, ")"))
        return refuse_after_value(p, "a ) is missing");
    if (given != function->arguments)
        return failure_set(p->why, WL_BAD_INPUT, "f: %s takes %d argument%s, not %d",
                           function->name, function->arguments, function->arguments == 1 ? "" : "s",
                           given);
    return emit(p, ")");
}

static bool name(parser *p) {
    const char *start = p->at;
    while (in_word(*p->at))
        p->at++;
    char word[32];
    snprintf(word, sizeof word, "%.*s", (int)(p->at - start), start);
    for (const known_name *known = names; known < names + COUNT_OF(names); known++)
        if (text_equal(known->name, word))
            return emit(p, known->spelling ? known->spelling : known->name) &&
                   (known->arguments == 0 || call(p, known));
    return refuse_name(p, word);
}

static bool operand(parser *p) {
    // The spaces keep two signs from becoming ++ or --.
    while (sees(p, "+") || sees(p, "-") || sees(p, "!")) {
        char sign = *p->at++;
        emit(p, sign == '!' ? "(double)!" : sign == '-' ? "- " : "+ ");
    }
    if (takes(p, "("))
        return emit(p, "(") && expression(p) &&
               (takes(p, ")") ? emit(p, ")") : refuse_after_value(p, "a ) is missing"));
    if (isdigit((unsigned char)*p->at) || *p->at == '.')
        return number(p);
    if (in_word(*p->at))
        return name(p);
    return refuse(p, "expected a number, x, pi, a function or (");
}

static int take_operator(parser *p) {
    for (size_t i = 0; i < COUNT_OF(operators) && !sees(p, "**"); i++)
        if (takes(p, operators[i].spelling))
            return (int)i;
    return -1;
}

static bool operands(parser *p) {
    size_t start = p->length;
    operator_kind latest = ARITHMETIC; // of the operators that yield an int
    while (operand(p)) {
        int found = take_operator(p);
        if (found < 0) {
            if (latest == ARITHMETIC)
                return true;
            insert(p, start, "(double)("); // or (x > 0) / (x > 1) would divide integers
            return emit(p, ")");
        }
        if (operators[found].kind == COMPARISON && latest == COMPARISON)
            return refuse(p, "comparisons do not chain in C; write 0 < x && x < 1");
        if (operators[found].kind != ARITHMETIC)
            latest = operators[found].kind;
        emit(p, " ");
        emit(p, operators[found].spelling);
        emit(p, " ");
    }
    return false;
}

static bool branches(parser *p) {
    if (!emit(p, " ? ") || !expression(p))
        return false;
    if (!takes(p, ":"))
        return refuse_after_value(p, "the : of a ?: is missing");
    return emit(p, " : ") && expression(p);
}

static bool expression(parser *p) {
    if (++p->depth > EXPRESSION_DEEPEST)
        return failure_set(p->why, WL_BAD_INPUT, "f is nested more than %d deep",
                           EXPRESSION_DEEPEST);
    bool ok = operands(p) && (!takes(p, "?") || branches(p));
    p->depth--;
    return ok;
}

static bool whole_text(parser *p) {
    if (strnlen(p->text, EXPRESSION_LONGEST + 1) > EXPRESSION_LONGEST)
        return failure_set(p->why, WL_BAD_INPUT, "f is longer than %d characters",
                           EXPRESSION_LONGEST);
    if (!p->text[strspn(p->text, " \t\r\n")])
        return failure_set(p->why, WL_BAD_INPUT,
                           "f is empty; give an expression of x, such as sin(x)");
    for (const char *c = p->text; *c; c++)
        if ((unsigned char)*c >= 128) {
            p->at = c;
            return refuse(p, "only ASCII is understood; type pi, sqrt, * and - plainly");
        }
    if (!expression(p))
        return false;
    if (sees(p, ")"))
        return refuse(p, "this ) closes nothing");
    return !*p->at || refuse_after_value(p, "this is not an operator");
}

char *expression_translate(const char *text, failure *why) {
    parser p = {.text = text, .at = text, .output = text_copy(""), .why = why};
    if (whole_text(&p))
        return p.output;
    free(p.output);
    return NULL;
}
