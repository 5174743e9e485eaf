#include "lab/emulator/rewrite.h"

#include "lab/base/text.h"
#include <ctype.h>
#include <string.h>

typedef struct {
    const char *start, *end;
} token;

static const char *skip_blanks(const char *at) {
    for (;;) {
        const char *close;
        if (isspace((unsigned char)*at))
            at++;
        else if (text_starts(at, "//"))
            at += strcspn(at, "\n");
        else if (text_starts(at, "/*") && (close = strstr(at + 2, "*/")))
            at = close + 2;
        else
            return at;
    }
}

static bool in_word(char c) { return isalnum((unsigned char)c) || c == '_'; }

// A word, a number, a quoted text or a single mark. It is empty at the end of the text.
static token token_after(token previous) {
    const char *start = skip_blanks(previous.end), *at = start;
    if (*at == '"' || *at == '\'') {
        for (at++; *at && *at != *start && *at != '\n'; at++)
            at += at[0] == '\\' && at[1];
        return (token){start, at + (*at == *start)};
    }
    while (in_word(*at) || (*at == '\'' && isdigit((unsigned char)*start)))
        at++;
    return (token){start, at + (at == start && *at)};
}

static bool is(token t, const char *text) {
    return (size_t)(t.end - t.start) == strlen(text) && text_starts(t.start, text);
}

// Whether the declaration that goes on at `t` has both words before its first bracket.
static bool declares_dynamic_shared(token t) {
    if (!is(t, "extern") && !is(t, "__shared__"))
        return false;
    const char *other = is(t, "extern") ? "__shared__" : "extern";
    for (int near = 0; near < 16 && !strchr(";{[=", *t.start); near++, t = token_after(t))
        if (is(t, other))
            return true;
    return false;
}

typedef struct {
    FILE *out;
    const char *copied; // the text before this is in `out`
} editor;

static void replace(editor *e, const char *start, const char *end, const char *text) {
    fwrite(e->copied, 1, (size_t)(start - e->copied), e->out);
    fputs(text, e->out);
    e->copied = end;
}

// In a function an array becomes a reference, since GCC ignores an assembler name in a template.
// Outside one it gets such a name, since a reference there would be the same for all blocks.
static token rewrite_declaration(editor *e, token t, bool in_function) {
    for (int brackets = 0; *t.start && !is(t, ";"); t = token_after(t)) {
        token next = token_after(t);
        brackets += is(t, "[") - is(t, "]");
        if (is(t, "extern") && in_function)
            replace(e, t.start, t.end, "");
        else if (is(t, "__shared__"))
            replace(e, t.start, t.end, in_function ? "" : "__thread");
        else if (in_function && !brackets && in_word(*t.start) && is(next, "[")) {
            replace(e, t.start, t.start, "(&");
            replace(e, t.end, t.end, ")");
        } else if (!brackets && is(t, "]") && !is(next, "[")) {
            replace(e, t.end, t.end,
                    in_function ? " = emulator_dynamic_view()" : " EMULATOR_DYNAMIC_NAME");
            if (!is(next, ","))
                break;
        }
    }
    return t;
}

// A GPU's compiler refuses an initialiser, and the host's would run it once for all blocks.
static void forbid_initialiser(editor *e, token t) {
    for (int brackets = 0; *t.start && !strchr(";{#", *t.start); t = token_after(t)) {
        brackets += is(t, "[") + is(t, "(") - is(t, "]") - is(t, ")");
        if (brackets == 0 && is(t, "=") && t.start >= e->copied) {
            replace(e, t.end, t.end, " emulator_shared_initialiser +");
            return;
        }
    }
}

char *rewrite_shared(const char *text, bool *found) {
    char *result;
    size_t size;
    editor e = {open_memstream(&result, &size), text};
    int depth = 0; // of braces, but for those of namespaces and extern "C"
    bool opens_namespace = false;
    for (token t = token_after((token){text, text}); *t.start; t = token_after(t)) {
        if (declares_dynamic_shared(t)) {
            *found = true;
            t = rewrite_declaration(&e, t, depth > 0);
        } else if (is(t, "__shared__") && depth > 0) {
            forbid_initialiser(&e, t);
        }
        if (is(t, "{"))
            depth += depth > 0 || !opens_namespace;
        else if (is(t, "}"))
            depth -= depth > 0;
        if (is(t, "namespace") || (*t.start == '"' && is(token_after(t), "{")))
            opens_namespace = true;
        else if (is(t, "{") || is(t, ";"))
            opens_namespace = false;
    }
    fputs(e.copied, e.out);
    fclose(e.out);
    return result;
}
