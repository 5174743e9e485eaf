#include "lab/emulator/rewrite.h"

#include "lab/base/text.h"
#include "lab/base/tokens.h"
#include "lab/emulator/syntax.h"
#include <stdlib.h>
#include <string.h>

// Whether the declaration that goes on at `t` has both words before its first bracket.
static bool declares_dynamic_shared(token t) {
    if (!token_is(t, "extern") && !token_is(t, "__shared__"))
        return false;
    const char *other = token_is(t, "extern") ? "__shared__" : "extern";
    for (int near = 0; near < 16 && t.kind && !token_among(t, ";{[="); near++, t = token_after(t))
        if (token_is(t, other))
            return true;
    return false;
}

typedef struct {
    FILE *out;
    const char *copied; // the text before this is in `out`
    token views[8];     // the dynamic arrays of this function that became references
    size_t view_count;
} editor;

static void replace(editor *e, const char *start, const char *end, const char *text) {
    fwrite(e->copied, 1, (size_t)(start - e->copied), e->out);
    fputs(text, e->out);
    e->copied = end;
}

static void insert(editor *e, const char *place, char *text) {
    replace(e, place, place, text);
    free(text);
}

// GCC takes `alignas` only first, and every shared variable is aligned more strictly anyway.
static token drop_alignment(editor *e, token t) {
    token after = syntax_after_group(token_after(t));
    for (; t.start < after.start; t = token_after(t))
        replace(e, t.start, t.end, "");
    return after;
}

// In a function an array becomes a reference, since GCC ignores an assembler name in a template.
// Outside one it gets such a name, since a reference there would be the same for all blocks.
static token rewrite_dynamic(editor *e, token t, bool in_function) {
    for (int brackets = 0; t.kind && !token_is(t, ";"); t = token_after(t)) {
        if (token_is(t, "alignas"))
            t = drop_alignment(e, t);
        token next = token_after(t);
        brackets += token_is(t, "[") - token_is(t, "]");
        if (token_is(t, "extern") && in_function)
            replace(e, t.start, t.end, "");
        else if (token_is(t, "__shared__"))
            replace(e, t.start, t.end, in_function ? "" : "__thread");
        else if (in_function && !brackets && t.kind == TOKEN_WORD && token_is(next, "[")) {
            replace(e, t.start, t.start, "(&");
            replace(e, t.end, t.end, ")");
            if (e->view_count < COUNT_OF(e->views))
                e->views[e->view_count++] = t;
        } else if (!brackets && token_is(t, "]") && !token_is(next, "[")) {
            replace(e, t.end, t.end,
                    in_function ? " = emulator_dynamic_view()" : " EMULATOR_DYNAMIC_NAME");
            if (!token_is(next, ","))
                break;
        }
    }
    return t;
}

static token after_specifiers(token t) {
    for (;;)
        if (syntax_among(t, "static,volatile,const,__device__,__shared__"))
            t = token_after(t);
        else if (syntax_among(t, "alignas,__align__,__attribute__"))
            t = syntax_after_group(token_after(t));
        else
            return t;
}

// The next token of a declaration, past any brackets, also those of a template.
static token next_part(token t) {
    if (token_among(t, "([{"))
        return syntax_after_group(t);
    for (int angles = token_is(t, "<"); angles > 0 && t.kind && !token_is(t, ";");) {
        t = token_among(t, "([") ? syntax_after_group(t) : token_after(t);
        angles += token_is(t, "<") - token_is(t, ">");
    }
    return token_is(t, ";") ? t : token_after(t);
}

// The semicolon that ends a declaration, or no token if a directive or `limit` comes first.
static token end_of_declaration(token t, const char *limit) {
    while (t.kind && !token_among(t, ";#}"))
        t = next_part(t);
    return token_is(t, ";") && (!limit || t.start < limit) ? t : (token){0};
}

// A GPU's compiler refuses an initialiser, and the host's would run it once for all blocks.
static bool forbid_initialiser(editor *e, token shared, token end) {
    token type = after_specifiers(shared);
    bool built_in = syntax_is_built_in_type(type);
    for (token t = type; t.start < end.start; t = next_part(t))
        if (token_is(t, "=") || (built_in && token_is(t, "{"))) {
            replace(e, t.end, t.end, " emulator_shared_initialiser +");
            return true;
        }
    return false;
}

typedef struct {
    int depth; // of braces, but for those of namespaces and extern "C"
    bool opens_namespace;
    token before;
    const char *directive_end; // NULL outside a directive
} position;

static void rewrite_static(editor *e, const position *p, token shared) {
    token end = end_of_declaration(shared, p->directive_end);
    if (!end.kind || forbid_initialiser(e, shared, end))
        return;
    for (token t = shared; t.start < end.start; t = token_after(t))
        if (token_is(t, "alignas"))
            t = drop_alignment(e, t);
}

// Forgets those that were declared in the block that ends here.
static void drop_views(editor *e, token close) {
    while (e->view_count) {
        token t = e->views[e->view_count - 1];
        while (t.kind && !token_is(t, "}"))
            t = token_is(t, "{") ? syntax_after_group(t) : token_after(t);
        if (t.start > close.start)
            return;
        e->view_count--;
    }
}

// A lambda need not capture a shared array, but must capture a reference, and not by value.
static void capture_views(editor *e, token open) {
    token first = token_after(open), close = first, body = syntax_after_group(open);
    if (token_is(first, "&") && token_among(token_after(first), ",]"))
        return;
    while (close.kind && token_after(close).start < body.start)
        close = token_after(close);
    while (body.kind && !token_among(body, "{;"))
        body = token_is(body, "(") ? syntax_after_group(body) : token_after(body);
    const char *end = syntax_after_group(body).start, *comma = token_is(first, "]") ? "" : ", ";
    for (const token *view = e->views; view < e->views + e->view_count; view++) {
        token t = body;
        while (t.start < end && !syntax_same(t, *view))
            t = token_after(t);
        if (t.start < end) {
            insert(e, close.start, text_format("%s&%.*s", comma, token_length(t), t.start));
            comma = ", ";
        }
    }
}

// The token after an unsigned integer type that starts at `t`, or no token.
static token after_unsigned_type(token t) {
    if (token_is(t, "std") && text_starts(t.end, "::"))
        t = token_code_at(t.end + 2);
    if (!syntax_among(t,
                      "unsigned,uint,uchar,ushort,ulong,size_t,uint8_t,uint16_t,uint32_t,uint64_t"))
        return (token){0};
    do
        t = token_after(t);
    while (syntax_among(t, "char,short,int,long"));
    return t;
}

static bool starts_value(token t) {
    if (t.kind == TOKEN_WORD)
        return !syntax_among(
            t, "const,volatile,mutable,constexpr,noexcept,override,final,__attribute__");
    return t.kind == TOKEN_NUMBER || (token_among(t, "(*+-") && !text_starts(t.start, "->"));
}

// Whether `unsigned(`, with this token before it, is a cast and not part of a function's type.
static bool is_functional_cast(token before, token open) {
    token inside = token_after(open);
    if (!token_is(open, "(") || !starts_value(inside) || token_is(inside, "*") ||
        syntax_is_built_in_type(inside) || token_is(syntax_after_group(open), ">"))
        return false;
    return token_among(before, "=+-*/%[(,?&|^!<>") || token_is(before, "return") ||
           (token_is(before, ":") && before.start[-1] != ':');
}

// Passes the operand of a cast to an unsigned type through emulator_casts.h, in each of its forms.
static void rewrite_cast(editor *e, const position *p, token t) {
    bool named = token_is(t, "static_cast"), bracketed = token_is(t, "(");
    token type = named ? token_after(token_after(t)) : bracketed ? token_after(t) : t;
    token end = after_unsigned_type(type);
    if (!end.kind || memchr(type.start, '\n', (size_t)(end.start - type.start)))
        return;
    if (named) {
        if (token_is(end, ">"))
            replace(e, t.start, t.start, "emulator_");
    } else if (bracketed) {
        if (token_is(end, ")") && starts_value(token_after(end)) &&
            (p->before.kind == TOKEN_MARK || token_is(p->before, "return")))
            insert(e, end.end,
                   text_format("(emulator_cast<%.*s>)", (int)(end.start - type.start), type.start));
    } else if (p->depth > 0 && is_functional_cast(p->before, end)) {
        replace(e, type.start, type.start, "emulator_convert<");
        replace(e, end.start, end.start, ">");
    }
}

static void advance(position *p, token t) {
    token next = token_after(t);
    if (token_is(t, "#") && !p->directive_end)
        p->directive_end = syntax_line_end(t.start);
    if (token_is(t, "{"))
        p->depth += p->depth > 0 || !p->opens_namespace;
    else if (token_is(t, "}"))
        p->depth -= p->depth > 0;
    if (token_is(t, "namespace") || (*t.start == '"' && token_is(next, "{")))
        p->opens_namespace = true;
    else if (token_among(t, "{;"))
        p->opens_namespace = false;
    if (p->directive_end && next.start > p->directive_end)
        p->directive_end = NULL;
    p->before = t;
}

char *rewrite_cuda(const char *text, bool *dynamic_shared) {
    char *result;
    size_t size;
    editor e = {open_memstream(&result, &size), text};
    position p = {0};
    const char *done = text; // the end of the last dynamic declaration
    for (token t = token_code_at(text); t.kind; advance(&p, t), t = token_after(t)) {
        if (token_is(t, "}"))
            drop_views(&e, t);
        if (t.start < e.copied || t.start < done)
            continue;
        if (declares_dynamic_shared(t)) {
            *dynamic_shared = true;
            done = rewrite_dynamic(&e, t, p.depth > 0).end;
        } else if (token_is(t, "__shared__")) {
            rewrite_static(&e, &p, t);
        } else if (token_is(t, "[") && e.view_count && token_among(p.before, "=(,") &&
                   !token_is(token_after(t), "[")) {
            capture_views(&e, t);
        } else {
            rewrite_cast(&e, &p, t);
        }
    }
    fputs(e.copied, e.out);
    fclose(e.out);
    return result;
}
