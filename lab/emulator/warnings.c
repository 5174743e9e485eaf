#include "lab/emulator/warnings.h"

#include "lab/emulator/syntax.h"
#include "lab/emulator/unset.h"
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const kernel_source *source;
    finding_list *findings;
    text_list reported; // names of locals
} review;

static fault_finding *add(review *r, int line, fault_kind kind, bool warning) {
    finding f = {FINDING_FAULT, line, .fault = {.kind = kind, .warning = warning}};
    return &findings_add(r->findings, f)->fault;
}

static void add_unset(review *r, int line, const char *name, bool sure) {
    if (text_list_find(&r->reported, name) < r->reported.count)
        return;
    text_list_add(&r->reported, name);
    fault_finding *f = add(r, line, FAULT_UNINITIALISED, !sure);
    snprintf(f->detail, sizeof f->detail, "the local variable %s %s used before it is set", name,
             sure ? "is" : "may be");
}

static void on_unset_update(void *context, token declared, token used) {
    review *r = context;
    char *name = text_format("%.*s", token_length(declared), declared.start);
    add_unset(r, syntax_line_number(r->source->text, used), name, true);
    free(name);
}

// The line that a message of GCC's names in the kernel's file, or 0.
static int line_in(const char *message, const char *path) {
    size_t length = strlen(path);
    for (const char *at = message; (at = strstr(at, path)); at++)
        if ((at == message || at[-1] == ' ') && at[length] == ':' &&
            isdigit((unsigned char)at[length + 1]))
            return (int)strtol(at + length + 1, NULL, 10);
    return 0;
}

// The variable of a message that ends in `option`, as acc in "'acc.float2::x' is used ...".
static char *variable_in(const char *message, const char *option) {
    const char *quote = strstr(message, "warning: '");
    if (!quote || !text_ends(message, option))
        return NULL;
    token t = token_at(strchr(quote, '\'') + 1);
    return t.kind == TOKEN_WORD ? text_format("%.*s", token_length(t), t.start) : NULL;
}

// A use in a header counts for the line that calls it, which GCC names just before.
static void add_logged_unset(review *r, const text_list *log, const char *option, bool sure) {
    int line = 0;
    for (size_t i = 0; i < log->count; i++) {
        const char *message = log->items[i];
        if (!strstr(message, "In file included from"))
            line = line_in(message, r->source->path) ?: line;
        char *name = variable_in(message, option);
        if (name && line)
            add_unset(r, line, name, sure);
        if (strstr(message, ": warning: ") || strstr(message, ": note: "))
            line = 0;
        free(name);
    }
}

static void find_unset_locals(review *r, const text_list *log) {
    text_list suspects = {0};
    for (size_t i = 0; i < log->count; i++) {
        char *name = variable_in(log->items[i], "[-Wmaybe-uninitialized]");
        if (name)
            text_list_add(&suspects, name);
        free(name);
    }
    unset_find(r->source->text, &suspects, on_unset_update, r);
    add_logged_unset(r, log, "[-Wuninitialized]", true);
    add_logged_unset(r, log, "[-Wmaybe-uninitialized]", false);
    text_list_free(&suspects);
}

// The one kind of conversion that emulator_casts.h cannot reach.
static void find_unsigned_conversions(review *r, const text_list *log) {
    int last = 0;
    for (size_t i = 0; i < log->count; i++) {
        const char *target = strstr(log->items[i], " to '");
        int line = line_in(log->items[i], r->source->path);
        if (!target || !strstr(target, "unsigned") || !text_ends(target, "[-Wfloat-conversion]") ||
            !line || line == last)
            continue;
        last = line;
        COPY_TEXT(
            add(r, line, FAULT_PORTABILITY, true)->detail,
            "a floating-point number becomes unsigned without a cast: if it is negative or too "
            "large, a GPU clamps it, and the emulator does so only in a cast");
    }
}

static token emulator_test_in(const char *text) {
    token t = token_code_at(text);
    while (t.kind && !token_is(t, "WARPLAB_EMULATED"))
        t = token_after(t);
    return t;
}

// The line that includes a header, or else the first.
static int line_of_header(const char *text, const char *path) {
    const char *named = strstr(text, basename(path));
    return named ? syntax_line_number(text, (token){.start = named}) : 1;
}

static void find_emulator_test(review *r) {
    const kernel_source *s = r->source;
    token t = emulator_test_in(s->text);
    int line = t.kind ? syntax_line_number(s->text, t) : 0;
    const char *where = "this file";
    for (size_t i = 0; !line && i < s->header_count; i++)
        if (emulator_test_in(s->headers[i].text).kind) {
            where = s->headers[i].path;
            line = line_of_header(s->text, where);
        }
    if (!line)
        return;
    fault_finding *f = add(r, line, FAULT_PORTABILITY, true);
    snprintf(f->detail, sizeof f->detail,
             "%s tests WARPLAB_EMULATED, so a GPU may run other code than was checked", where);
}

void warnings_find(const kernel_source *source, const char *log, finding_list *findings) {
    review r = {source, findings};
    text_list lines = {0};
    text_list_split(&lines, log, "\n");
    find_unset_locals(&r, &lines);
    find_unsigned_conversions(&r, &lines);
    find_emulator_test(&r);
    text_list_free(&lines);
    text_list_free(&r.reported);
}
