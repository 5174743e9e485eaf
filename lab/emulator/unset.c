#include "lab/emulator/unset.h"

#include "lab/emulator/syntax.h"
#include <stdlib.h>
#include <string.h>

// The token after a name's indices and members.
static token after_element(token name) {
    token t = token_after(name);
    while (token_among(t, "[."))
        t = token_is(t, "[") ? syntax_after_group(t) : token_after(token_after(t));
    return t;
}

// Whether `t` is the variable, and not a member of the same name.
static bool is_mention(token before, token t, token name) {
    bool member =
        syntax_selects_member(before) || (token_is(before, ":") && before.start[-1] == ':');
    return !member && syntax_same(t, name);
}

// `name = ...` where the right side surely reads the same element, as in `m = fmaxf(m, x)`.
static bool assigns_from_itself(token name, token equals) {
    const char *end = equals.start;
    while (end[-1] == ' ')
        end--;
    int depth = 0;
    for (token before = equals, t = token_after(equals); t.kind; before = t, t = token_after(t)) {
        depth += token_among(t, "([") - token_among(t, ")]");
        if (token_among(t, ";{?&|") || syntax_among(t, "sizeof,decltype") || depth < 0 ||
            (depth == 0 && token_is(t, ",")))
            return false;
        if (is_mention(before, t, name) &&
            !strncmp(t.start, name.start, (size_t)(end - name.start)))
            return true;
    }
    return false;
}

static bool is_update(token before, token name) {
    if (!token_among(before, ";{})") && !token_is(before, "else"))
        return false;
    token t = after_element(name);
    if (token_among(t, "+-*/|&^"))
        return t.start[1] == '=' || text_starts(t.start, "++") || text_starts(t.start, "--");
    return token_is(t, "=") && t.start[1] != '=' && assigns_from_itself(name, t);
}

static token end_of_statement(token t) {
    while (t.kind && !token_is(t, ";"))
        t = token_after(t);
    return t;
}

// The first update of the variable, if nothing else names it until the outermost statement around
// that update has ended. Otherwise no token.
static token first_update(token name) {
    token found = {0}, before = name;
    int depth = 0;
    for (token t = token_after(name); t.kind && depth >= 0; before = t, t = token_after(t)) {
        if (token_is(t, "goto") || (token_is(t, "#") && !token_is(token_after(t), "pragma")))
            return (token){0};
        if (is_mention(before, t, name)) {
            if (!is_update(before, t))
                return (token){0};
            found = found.kind ? found : t;
            t = end_of_statement(t);
        }
        depth += token_among(t, "({") - token_among(t, ")}");
        if (found.kind && depth == 0 && token_among(t, ";}") && !token_is(token_after(t), "else"))
            break;
    }
    return found;
}

// Such a macro may set the variable without its name in sight.
static bool named_in_a_macro(const char *text, token name) {
    const char *macro_end = text;
    for (token t = token_code_at(text); t.kind; t = token_after(t)) {
        if (token_is(t, "#") && token_is(token_after(t), "define"))
            macro_end = syntax_line_end(t.start);
        if (t.start < macro_end && syntax_same(t, name))
            return true;
    }
    return false;
}

typedef struct {
    const char *text;
    const text_list *suspects;
    unset_report *report;
    void *context;
} search;

static bool is_suspect(const search *s, token name) {
    for (size_t i = 0; i < s->suspects->count; i++)
        if (token_is(name, s->suspects->items[i]))
            return true;
    return false;
}

// `t` starts a statement, which may be a declaration.
static void check_statement(const search *s, token t) {
    bool built_in = syntax_is_built_in_type(t);
    if (t.kind != TOKEN_WORD || syntax_among(t, "return,else,do,case,goto"))
        return;
    do
        t = token_after(t);
    while (built_in && syntax_is_built_in_type(t));
    while (t.kind == TOKEN_WORD) {
        token name = t;
        t = after_element(name);
        if (!token_among(t, ",;=({"))
            return;
        token used = token_among(t, ",;") && (built_in || is_suspect(s, name)) ? first_update(name)
                                                                               : (token){0};
        if (used.kind && !named_in_a_macro(s->text, name))
            s->report(s->context, name, used);
        while (t.kind && !token_among(t, ",;<"))
            t = token_among(t, "([{") ? syntax_after_group(t) : token_after(t);
        if (!token_is(t, ","))
            return;
        t = token_after(t);
    }
}

void unset_find(const char *text, const text_list *suspects, unset_report *report, void *context) {
    search s = {text, suspects, report, context};
    int conditions = 0;          // what #if may keep out does not count
    unsigned long long code = 0; // a bit for each open brace, which is set if it holds statements
    token before = {0};
    for (token t = token_code_at(text); t.kind; t = token_after(t)) {
        if (token_is(t, "#")) {
            const char *directive = token_after(t).start;
            conditions += text_starts(directive, "if") - text_starts(directive, "endif");
            t.end = syntax_line_end(t.start);
            continue;
        }
        if (!conditions && code & 1 && token_among(before, ";{}"))
            check_statement(&s, t);
        if (token_is(t, "{"))
            code =
                code << 1 | (token_among(before, ");{}") || syntax_among(before, "else,do,const"));
        else if (token_is(t, "}"))
            code >>= 1;
        before = t;
    }
}
