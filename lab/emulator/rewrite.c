#include "lab/emulator/rewrite.h"

#include "lab/base/text.h"
#include "lab/base/tokens.h"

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
} editor;

static void replace(editor *e, const char *start, const char *end, const char *text) {
    fwrite(e->copied, 1, (size_t)(start - e->copied), e->out);
    fputs(text, e->out);
    e->copied = end;
}

// In a function an array becomes a reference, since GCC ignores an assembler name in a template.
// Outside one it gets such a name, since a reference there would be the same for all blocks.
static token rewrite_declaration(editor *e, token t, bool in_function) {
    for (int brackets = 0; t.kind && !token_is(t, ";"); t = token_after(t)) {
        token next = token_after(t);
        brackets += token_is(t, "[") - token_is(t, "]");
        if (token_is(t, "extern") && in_function)
            replace(e, t.start, t.end, "");
        else if (token_is(t, "__shared__"))
            replace(e, t.start, t.end, in_function ? "" : "__thread");
        else if (in_function && !brackets && t.kind == TOKEN_WORD && token_is(next, "[")) {
            replace(e, t.start, t.start, "(&");
            replace(e, t.end, t.end, ")");
        } else if (!brackets && token_is(t, "]") && !token_is(next, "[")) {
            replace(e, t.end, t.end,
                    in_function ? " = emulator_dynamic_view()" : " EMULATOR_DYNAMIC_NAME");
            if (!token_is(next, ","))
                break;
        }
    }
    return t;
}

// A GPU's compiler refuses an initialiser, and the host's would run it once for all blocks.
static void forbid_initialiser(editor *e, token t) {
    for (int brackets = 0; t.kind && !token_among(t, ";{#"); t = token_after(t)) {
        brackets += token_is(t, "[") + token_is(t, "(") - token_is(t, "]") - token_is(t, ")");
        if (brackets == 0 && token_is(t, "=") && t.start >= e->copied) {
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
    for (token t = token_code_at(text); t.kind; t = token_after(t)) {
        if (declares_dynamic_shared(t)) {
            *found = true;
            t = rewrite_declaration(&e, t, depth > 0);
        } else if (token_is(t, "__shared__") && depth > 0) {
            forbid_initialiser(&e, t);
        }
        if (token_is(t, "{"))
            depth += depth > 0 || !opens_namespace;
        else if (token_is(t, "}"))
            depth -= depth > 0;
        if (token_is(t, "namespace") || (*t.start == '"' && token_is(token_after(t), "{")))
            opens_namespace = true;
        else if (token_is(t, "{") || token_is(t, ";"))
            opens_namespace = false;
    }
    fputs(e.copied, e.out);
    fclose(e.out);
    return result;
}
