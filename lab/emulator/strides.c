#include "lab/emulator/strides.h"

#include "lab/base/text.h"
#include "lab/emulator/purity.h"
#include <stdlib.h>
#include <string.h>

// `for (start; test; index += step) body`, or `while (test) { body index += step; }`
typedef struct {
    token keyword, index, after;
    span start, test, step, body;
} loop;

static token after_statement(token t) {
    while (syntax_among(t, "if,for"))
        t = syntax_after_group(token_after(t));
    return token_is(t, "{") ? syntax_after_group(t) : token_after(find_mark(t, ";"));
}

// It can be copied without moving a line.
static bool is_on_one_line(span s) {
    return !memchr(s.first.start, '\n', (size_t)(s.end.start - s.first.start));
}

// Reads `index += step`, which ends at `end`.
static bool read_step(loop *l, token first, token end) {
    token plus = token_after(first);
    l->index = first;
    l->step = (span){token_after(token_after(plus)), end};
    return first.kind == TOKEN_WORD && text_starts(plus.start, "+=") && is_pure(l->step) &&
           find_mark(l->step.first, ",;").start == end.start && is_on_one_line(l->step);
}

static bool read_loop(loop *l, token keyword) {
    token open = token_after(keyword), first = token_after(open), close = find_mark(first, "");
    token body = token_after(close);
    if (!token_is(open, "(") || !token_is(close, ")"))
        return false;
    *l = (loop){keyword, .after = after_statement(body), {first, first}, {first, close}};
    if (token_is(keyword, "for")) {
        l->start.end = l->test.first = token_after(find_mark(first, ";"));
        l->test.end = find_mark(l->test.first, ";");
        l->body = (span){body, l->after};
        return token_is(l->test.end, ";") && read_step(l, token_after(l->test.end), close);
    }
    if (!token_is(body, "{"))
        return false;
    token last = token_after(body);
    for (token t = last; t.kind && !token_among(t, ")]}"); t = after_statement(t))
        last = t;
    l->body = (span){token_after(body), last};
    return read_step(l, last, find_mark(last, ";"));
}

// Whether the expression has one of these words, or a name that `earlier` has set from one.
static bool comes_from(span expression, const char *words, span earlier, int depth) {
    FOR_TOKENS(t, expression) {
        if (syntax_among(t, words))
            return true;
        if (t.kind != TOKEN_WORD || depth == 0)
            continue;
        FOR_TOKENS(name, earlier) {
            token sign = token_after(name);
            if (syntax_same(name, t) && token_is(sign, "=") &&
                comes_from((span){sign, find_mark(sign, ",;")}, words, earlier, depth - 1))
                return true;
        }
    }
    return false;
}

// It is `index < limit` or `index <= limit`, and so stays false once it is.
static bool tests_limit(const loop *l) {
    token sign = token_after(l->test.first);
    span limit = {token_after(sign), l->test.end};
    FOR_TOKENS(t, limit) {
        if (token_among(t, "?|&,") || syntax_same(t, l->index))
            return false;
    }
    FOR_TOKENS(t, l->step) {
        if (syntax_same(t, l->index))
            return false;
    }
    return syntax_same(l->test.first, l->index) && token_is(sign, "<") && sign.start[1] != '<' &&
           is_pure(l->test) && is_on_one_line(l->test);
}

static bool starts_purely(const loop *l) {
    token first = l->start.first, sign = token_after(first);
    if (syntax_same(first, l->index) && token_is(sign, "="))
        return is_pure((span){token_after(sign), find_mark(sign, ";")});
    return token_is(first, ";") || is_pure_start(l->start);
}

// The kernel is nothing but this loop, and a thread takes only the index from round to round.
static bool can_run_in_rounds(const loop *l, span kernel) {
    span earlier = {kernel.first, l->keyword};
    return l->after.start == kernel.end.start && tests_limit(l) && starts_purely(l) &&
           is_pure_start(earlier) && keeps_to_itself(l->body) &&
           comes_from(l->step, "gridDim,blockDim", earlier, 2);
}

typedef struct {
    FILE *out;
    const char *copied; // the text before this is in `out`
} editor;

// Takes the text.
static void insert(editor *e, token before, char *text) {
    fprintf(e->out, "%.*s%s", (int)(before.start - e->copied), e->copied, text);
    e->copied = before.start;
    free(text);
}

#define SPAN_TEXT(s) (int)((s).end.start - (s).first.start), (s).first.start

static void rewrite_kernel(editor *e, span kernel) {
    FOR_TOKENS(t, kernel) {
        loop l;
        if (t.start < e->copied || !syntax_among(t, "for,while") || !read_loop(&l, t))
            continue;
        char *both =
            text_format("%.*s, %.*s", token_length(l.index), l.index.start, SPAN_TEXT(l.step));
        if (can_run_in_rounds(&l, kernel)) {
            insert(e, l.test.first, text_format("emulator_begin_round(%s), ", both));
            insert(e, l.step.end,
                   text_format(", ({ if (emulator_end_round(%s, %.*s)) return; })", both,
                               SPAN_TEXT(l.test)));
        } else if (comes_from(l.step, "gridDim", (span){kernel.first, t}, 2)) {
            insert(e, l.step.end, text_format(", emulator_stride(%s)", both));
        }
        free(both);
    }
}

char *rewrite_strides(const char *text) {
    char *result;
    size_t size;
    editor e = {open_memstream(&result, &size), text};
    for (token t = token_code_at(text); t.kind; t = token_after(t)) {
        if (token_is(t, "__global__"))
            t = find_mark(t, "{;");
        else if (t.start != text)
            continue;
        if (token_is(t, "{"))
            rewrite_kernel(&e, (span){token_after(t), find_mark(token_after(t), "")});
    }
    fputs(e.copied, e.out);
    fclose(e.out);
    return result;
}
