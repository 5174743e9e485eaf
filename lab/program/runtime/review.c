#include "lab/program/runtime/review.h"

#include "lab/base/files.h"
#include "lab/emulator/syntax.h"
#include "lab/emulator/warnings.h"
#include <stdlib.h>
#include <string.h>

typedef struct {
    token name, open;
    const char *end;
    int first_line, last_line;
    bool used;
} function;

typedef struct {
    function *items;
    size_t count;
} function_list;

// A body follows the bracket of a name, and perhaps `const`.
static function_list find_functions(const char *text) {
    function_list all = {0};
    token name = {0}, counted = {.start = text};
    int line = 1;
    for (token before = {0}, t = token_code_at(text); t.kind; before = t, t = token_after(t)) {
        if (token_is(t, "#"))
            t.end = syntax_line_end(t.start);
        if (token_among(t, "#;}") || syntax_among(t, "struct,class,namespace"))
            name = (token){0};
        if (token_is(t, "(") && before.kind == TOKEN_WORD)
            name = before;
        if (!token_among(t, "({") || (token_is(t, "{") && !name.kind))
            continue;
        token after = syntax_after_group(t);
        if (!after.kind)
            after.start = strchr(t.start, '\0');
        if (token_is(t, "{")) {
            int first = line += syntax_line_number(counted.start, t) - 1;
            all.items = reallocate(all.items, all.count + 1, sizeof *all.items);
            const char *end = memrchr(t.start, '}', (size_t)(after.start - t.start)) ?: after.start;
            all.items[all.count++] =
                (function){name, t, end, first,
                           first + syntax_line_number(t.start, (token){.start = end}) - 1};
            counted = t;
            name = (token){0};
        }
        t = (token){TOKEN_MARK, t.start, after.start};
    }
    return all;
}

static void mark_used(const function_list *all, token name) {
    for (function *f = all->items; f < all->items + all->count; f++) {
        if (f->used || !syntax_same(f->name, name))
            continue;
        f->used = true;
        for (token t = f->open; t.kind && t.start < f->end; t = token_after(t))
            if (t.kind == TOKEN_WORD && token_among(token_after(t), "(<"))
                mark_used(all, t);
    }
}

static bool is_about_unused(const function_list *all, const char *path, const char *message) {
    const char *at = strstr(message, path);
    long line = at && at[strlen(path)] == ':' ? strtol(at + strlen(path) + 1, NULL, 10) : 0;
    for (const function *f = all->items; f < all->items + all->count; f++)
        if (line >= f->first_line && line <= f->last_line)
            return !f->used;
    return false;
}

// The name in "space::sum<64>".
static token bare_name(const char *kernel) {
    token t = token_at(kernel);
    while (text_starts(t.end, "::"))
        t = token_at(t.end + 2);
    return t;
}

// The other functions are made blank, and the messages about them are dropped.
void review_kernel(const char *path, const char *kernel, const char *log, finding_list *findings) {
    char *text = read_text_file(path, SOURCE_LIMIT, NULL);
    if (!text)
        return;
    function_list all = find_functions(text);
    mark_used(&all, bare_name(kernel));
    for (const function *f = all.items; f < all.items + all.count; f++)
        for (char *at = text + (f->open.end - text); !f->used && at < f->end; at++)
            *at = *at == '\n' ? '\n' : ' ';
    text_list lines = {0};
    text_list_split(&lines, log, "\n");
    for (size_t i = 0; i < lines.count; i++)
        if (is_about_unused(&all, path, lines.items[i]))
            lines.items[i][0] = '\0';
    char *kept = text_list_join(&lines, "\n");
    warnings_find(&(kernel_source){.path = path, .text = text}, kept, findings);
    free(kept);
    text_list_free(&lines);
    free(all.items);
    free(text);
}
