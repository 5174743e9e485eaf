#include "lab/program/outline.h"

#include "lab/base/arithmetic.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *text, *end;
    constant_list *constants;
    int depth;      // of braces, without those of namespaces
    int unused;     // how deep in an `#if 0`
    bool in_main;   // from its name to the end of its body
    bool namespace; // the next brace opens one
} walk;

static bool is_one_of(token t, const char *words) {
    char word[32];
    snprintf(word, sizeof word, "%.*s", token_length(t), t.start);
    return t.kind == TOKEN_WORD && text_position(words, word) >= 0;
}

// The end of the directive that `t` is in, after any continued lines and comments.
static const char *directive_end(token t) {
    for (;;) {
        token next = token_at(t.end);
        const char *feed = memchr(t.end, '\n', (size_t)(next.start - t.end));
        if (feed && token_among(t, "\\"))
            feed = memchr(feed + 1, '\n', (size_t)(next.start - feed - 1));
        if (feed || !next.kind)
            return feed ? feed : next.start;
        t = next;
    }
}

static void add(walk *w, token name, constant c, token first, const char *end) {
    constant_list *list = w->constants;
    if (list->count == CONSTANT_LIMIT || token_length(name) > CONSTANT_NAME_LIMIT ||
        *name.start == '_')
        return;
    snprintf(c.name, sizeof c.name, "%.*s", token_length(name), name.start);
    c.line = 1;
    for (const char *at = w->text; (at = memchr(at, '\n', (size_t)(name.start - at))); at++)
        c.line++;
    c.start = (size_t)(first.start - w->text);
    c.end = (size_t)(end - w->text);
    list->items = reallocate(list->items, list->count + 1, sizeof c);
    list->items[list->count++] = c;
}

// As arithmetic_read, into the constant's value, suffix and `real`.
static const char *read_value(token *t, const char *limit, constant *c) {
    arithmetic a = {0};
    const char *end = arithmetic_read(t, limit, &a);
    if (!end || isnan(a.result.value) || a.logical)
        return NULL;
    COPY_TEXT(c->suffix, a.suffix);
    c->real = a.result.real;
    char *value = number_text(a.result);
    COPY_TEXT(c->value, value);
    free(value);
    return end;
}

// A macro that is no number is listed too, since it may be another definition of one that is.
static void read_define(walk *w, token name, const char *limit) {
    token first = token_after(name);
    while (token_among(first, "\\"))
        first = token_after(first);
    if (name.kind != TOKEN_WORD || *name.end == '(' || first.start >= limit)
        return;
    constant c = {0};
    token t = first;
    const char *end = read_value(&t, limit, &c);
    if (end && t.start >= limit)
        add(w, name, c, first, end);
    else
        add(w, name, (constant){0}, first, first.start);
}

// Returns the first token after the directive.
static token read_directive(walk *w, token hash) {
    const char *end = directive_end(hash);
    token word = token_after(hash), next = token_after(word);
    if (word.start >= end)
        return word;
    if (w->unused)
        w->unused += is_one_of(word, "if,ifdef,ifndef") - token_is(word, "endif") -
                     (w->unused == 1 && is_one_of(word, "else,elif"));
    else if (token_is(word, "if") && token_is(next, "0") && token_after(next).start >= end)
        w->unused = 1;
    else if (token_is(word, "define"))
        read_define(w, next, end);
    return token_code_at(end);
}

static bool begins_assignment(const char *at) {
    return (at[0] == '=' && at[1] != '=') || text_starts(at, "++") || text_starts(at, "--") ||
           text_starts(at, "<<=") || text_starts(at, ">>=") ||
           (*at && strchr("+-*/%&|^", *at) && at[1] == '=');
}

// Whether later code assigns to the variable, or takes its address.
static bool is_changed(token name) {
    token before = name, t = token_after(name);
    for (char earlier = 0; t.kind; earlier = *before.start, before = t, t = token_after(t)) {
        if (token_length(t) != token_length(name) ||
            memcmp(t.start, name.start, (size_t)token_length(t)) != 0)
            continue;
        bool other = before.kind == TOKEN_WORD && !is_one_of(before, "else,do"); // declared anew
        if ((begins_assignment(token_after(t).start) && !other && !token_among(before, ".")) ||
            (token_among(before, "+-") && earlier == *before.start) ||
            (token_among(before, "&") && strchr("(,=", earlier)))
            return true;
    }
    return false;
}

// The comma or semicolon after a declarator, or whatever ends the list too soon.
static token skip_declarator(token t) {
    for (int depth = 0; t.kind && !token_among(t, depth ? "#;" : "#,;)]}"); t = token_after(t))
        depth += token_among(t, "([{") - token_among(t, ")]}");
    return t;
}

static void read_declarators(walk *w, token t, constant type, bool fixed) {
    for (; t.kind == TOKEN_WORD && w->constants->count < CONSTANT_LIMIT; t = token_after(t)) {
        token name = t, sign = token_after(name), first = token_after(sign), after = first;
        constant c = type;
        if (token_among(sign, "("))
            return; // a function
        const char *end = token_among(sign, "={") ? read_value(&after, w->end, &c) : NULL;
        if (end && !c.real && token_among(after, ",;}"))
            add(w, name, fixed || (!text_equal(c.value, "0") && !is_changed(name)) ? c : type,
                first, end);
        t = skip_declarator(sign);
        if (!token_among(t, ","))
            return;
    }
}

// `t` begins a statement.
static void read_declaration(walk *w, token t) {
    if (token_is(t, "enum") && token_among(token_after(t), "{")) {
        read_declarators(w, token_after(token_after(t)), (constant){0}, true);
        return;
    }
    bool fixed = false, integer = false, wide = false, positive = false;
    for (;; t = token_after(t)) {
        bool whole = is_one_of(t, "int,unsigned,signed,long,short,size_t,ptrdiff_t,uint,int32_t,"
                                  "uint32_t,int64_t,uint64_t");
        if (!whole && !is_one_of(t, "const,constexpr,static,inline,auto,std") &&
            !token_among(t, ":"))
            break;
        integer |= whole || token_is(t, "auto");
        fixed |= is_one_of(t, "const,constexpr");
        wide |= is_one_of(t, "long,size_t,ptrdiff_t,int64_t,uint64_t,auto");
        positive |= *t.start == 'u' || token_is(t, "size_t");
    }
    constant type = {.min = positive ? 0 : INT32_MIN, .max = positive ? UINT32_MAX : INT32_MAX};
    if (wide)
        type = (constant){.max = positive ? 0x1p63 : 0};
    if (integer)
        read_declarators(w, t, type, fixed);
}

static void follow_scope(walk *w, token t, token before) {
    if (token_among(t, "{"))
        w->depth += !w->namespace && !(w->depth == 0 && before.kind == TOKEN_QUOTED);
    else if (token_among(t, "}") && w->depth > 0)
        w->depth--;
    if (token_among(t, "{;") || token_is(t, "namespace"))
        w->namespace = t.kind == TOKEN_WORD;
    if (w->depth == 0 && (token_among(t, "};") || token_is(t, "main")))
        w->in_main = t.kind == TOKEN_WORD;
}

void outline_constants(const char *text, constant_list *constants) {
    walk w = {text, text + strlen(text), constants};
    token before = {TOKEN_END, text, text};
    int parentheses = 0;
    for (token t = token_code_at(text); t.kind;) {
        if (token_among(t, "#")) {
            t = read_directive(&w, t);
            continue;
        }
        if (!w.unused) {
            if ((!before.kind || token_among(before, ";{}")) && parentheses <= 0 &&
                w.depth == (int)w.in_main && t.kind == TOKEN_WORD)
                read_declaration(&w, t);
            follow_scope(&w, t, before);
            parentheses += token_among(t, "(") - token_among(t, ")");
            before = t;
        }
        t = token_after(t);
    }
}

void outline_kernels(const char *text, text_list *names) {
    bool wanted = false;
    for (token t = token_code_at(text); t.kind && names->count < CONSTANT_LIMIT;) {
        token next = token_among(t, "#") ? token_code_at(directive_end(t)) : token_after(t);
        if (wanted && t.kind == TOKEN_WORD && !text_starts(t.start, "__") && !token_is(t, "void") &&
            token_among(next, "(<")) {
            char *name = text_format("%.*s", token_length(t), t.start);
            if (text_list_find(names, name) == names->count)
                text_list_add(names, name);
            free(name);
            wanted = false;
        }
        for (int depth = wanted && token_among(t, "("); depth > 0 && next.kind;
             next = token_after(next))
            depth += token_among(next, "(") - token_among(next, ")"); // __launch_bounds__
        wanted = token_is(t, "__global__") || (wanted && !token_among(t, ";{"));
        t = next;
    }
}

static void write_value(FILE *out, const constant *c, const char *value) {
    const char *point = c->real && !strpbrk(value, ".e") ? ".0" : "";
    fprintf(out, *value == '-' ? "(%s%s%s)" : "%s%s%s", value, point, c->suffix);
}

char *outline_change(const char *text, const char *name, const char *value) {
    constant_list all = {0};
    outline_constants(text, &all);
    char *changed;
    size_t size, done = 0;
    FILE *out = open_memstream(&changed, &size);
    for (const constant *c = all.items; c < all.items + all.count; c++) {
        if (!text_equal(c->name, name) || !*c->value || c->start < done)
            continue;
        fwrite(text + done, 1, c->start - done, out);
        if (!strchr(" \t={", text[c->start - 1]))
            fputc(' ', out); // `#define N-5`
        write_value(out, c, value);
        for (done = c->start; done < c->end; done++)
            if (text[done] == '\n')
                fputs(" \\\n", out);
    }
    fputs(text + done, out);
    fclose(out);
    free(all.items);
    return changed;
}
