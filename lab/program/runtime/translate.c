#include "lab/program/runtime/translate.h"

#include "lab/program/runtime/ptx.h"
#include "lab/program/runtime/spaces.h"
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

// Whether a call of the runtime starts here and is a whole statement.
static bool drops_result(const source *s, size_t i) {
    if (!text_starts(source_at(s, i).start, "cuda") || !among(s, i + 1, "(") ||
        !among(s, source_partner(s, i + 1) + 1, ";"))
        return false;
    bool after_condition =
        among(s, i - 1, ")") && word_among(s, source_partner(s, i - 1) - 1, "if,for,while");
    char *name = source_join(s, i, i + 1);
    bool ours = dlsym(RTLD_DEFAULT, name) && !text_starts(name, "cudaGetError");
    free(name);
    return ours && (among(s, i - 1, ";{}") || word_among(s, i - 1, "else,do") || after_condition);
}

// Tells the runtime the name in `cudaMalloc((void **)&name, ...)`, for its messages.
static void name_array(source *s, size_t open) {
    size_t first = open + 1, end = first, close = source_partner(s, open), name = 0;
    for (int depth = 0; end < close && (depth || !among(s, end, ",")); end++) {
        depth += among(s, end, "([<") - (among(s, end, ")]>") && !among(s, end - 1, "-"));
        name = !name && among(s, end, "&") ? end + 1 : name;
    }
    if (!name || end >= close)
        return;
    while (among(s, name, "("))
        name++;
    size_t last = name;
    while (last < end && !among(s, last, ")(") && source_at(s, last).kind != TOKEN_QUOTED)
        last++;
    char *text = source_join(s, name, last);
    insert(s, source_at(s, first).start, text_format("(emulator_name_array(\"%s\"), ", text));
    insert(s, source_at(s, end).start, text_copy(")"));
    free(text);
}

static void rename_in_device_code(source *s, size_t i, const declaration *d, bool traced) {
    static const char *const calls[][2] = {{"printf", "emulator_printf"},
                                           {"__assert_fail", "emulator_assert_fail"},
                                           {"clock", "clock64"},
                                           {"memcpy", "emulator_memcpy"},
                                           {"memset", "emulator_memset"}};
    bool in_std = source_is(s, i - 3, "std") && among(s, i - 1, ":");
    bool member = among(s, i - 1, ".") || text_starts(source_at(s, i - 2).start, "->");
    for (size_t k = 0; k < COUNT_OF(calls) - (traced ? 0 : 2); k++)
        if (source_is(s, i, calls[k][0]) && among(s, i + 1, "(") && !member) {
            replace(s, i, calls[k][1]);
            if (in_std)
                replace(s, i - 3, "");
        }
    if (d->kernel && source_is(s, i, "__PRETTY_FUNCTION__"))
        replace(s, i, "emulator_function");
    if (d->kernel && word_among(s, i, "__func__,__FUNCTION__")) {
        token name = source_at(s, d->name), t = source_at(s, i);
        source_replace(s, t.start, t.end, text_format("\"%.*s\"", token_length(name), name.start));
    }
}

// Old code counts on the lanes of a warp to pass values through a volatile array in lockstep, and
// on a card that mostly works. So in `array[i] += x;` all lanes read before any writes.
static void keep_lockstep(source *s, size_t name, const declaration *d) {
    size_t i = source_partner(s, name + 1) + 1;
    bool declared = false;
    for (size_t k = d->parameters; k < name && !declared; k++)
        for (size_t j = k; source_is(s, k, "volatile") && j < name && !among(s, j, ";=[(),"); j++)
            declared |= syntax_same(source_at(s, j), source_at(s, name));
    while (among(s, i, "["))
        i = source_partner(s, i) + 1;
    i += among(s, i, "+-*/|&^");
    size_t end = i;
    for (; end < d->end && !among(s, end, ";)"); end++)
        end = among(s, end, "([{") ? source_partner(s, end) : end;
    if (!declared || !among(s, i, "=") || among(s, i + 1, "={") || !among(s, end, ";"))
        return;
    insert(s, source_at(s, i).end, text_copy("emulator_in_step(("));
    insert(s, source_at(s, end).start, text_copy(")), emulator_in_step(0)"));
}

static bool is_extern(const source *s, size_t i) {
    while (is_word(s, i - 1))
        i--;
    while (is_word(s, i) && !source_is(s, i, "extern"))
        i++;
    return is_word(s, i);
}

// The bracket of an asm statement with some text, or 0.
static size_t ptx_bracket(const source *s, size_t i) {
    size_t open = i + 1 + is_word(s, i + 1);
    bool ptx = word_among(s, i, "asm,__asm,__asm__") &&
               source_at(s, open + 1).kind == TOKEN_QUOTED &&
               token_length(source_at(s, open + 1)) > 2 && source_partner(s, open) < s->count;
    return ptx ? open : 0;
}

// The strings from `*i` on, which then is the token after them. The caller frees it.
static char *read_strings(const source *s, size_t *i) {
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    for (token t; (t = source_at(s, *i)).kind == TOKEN_QUOTED; ++*i)
        for (const char *at = t.start + 1; at < t.end - 1; at++)
            fputc(*at != '\\' ? *at : *++at == 'n' ? '\n' : ' ', out);
    fclose(out);
    return text;
}

// It becomes the call of a lambda, with the operands where they were. What stays unused may have
// any PTX, so one that cannot run is an error only where the compiler keeps the call.
static void rewrite_ptx(source *s, size_t start, size_t open) {
    size_t close = source_partner(s, open), after = open + 1;
    failure lack = {0};
    char *ptx = read_strings(s, &after), *code = ptx_translate(ptx, &lack);
    text_list parameters = {0};
    for (size_t i = start + 1, colons = 0; i < close; i++) {
        colons += among(s, i, ":");
        if (!code || i < after || !among(s, i, "(")) {
            replace(s, i, "");
            continue;
        }
        if (parameters.count)
            insert(s, source_at(s, i).start, text_copy(","));
        char *parameter =
            text_format("auto %semulator_%zu", colons == 1 ? "&" : "", parameters.count);
        text_list_add(&parameters, parameter);
        free(parameter);
        i = source_partner(s, i);
    }
    char *list = text_list_join(&parameters, ",");
    token word = source_at(s, start);
    source_replace(
        s, word.start, word.end,
        code ? text_format("[](%s) {%s}(", list, code)
             : text_format("({void emulator_inline_ptx_%zu() __attribute__((error(\"%s\")));"
                           "emulator_inline_ptx_%zu();}",
                           start, lack.text, start));
    text_list_free(&parameters);
    free(list);
    free(code);
    free(ptx);
}

static void edit_device_code(source *s, size_t i, const declaration *d, bool traced) {
    bool starts_statement = among(s, i - 1, ";{})") || source_is(s, i - 1, "else");
    rename_in_device_code(s, i, d, traced);
    if (!d->also_host && ptx_bracket(s, i))
        rewrite_ptx(s, i, ptx_bracket(s, i));
    if (!d->also_host && !traced && starts_statement && is_word(s, i) && among(s, i + 1, "["))
        keep_lockstep(s, i, d);
}

static void edit_declaration(source *s, size_t mark, const declaration *d, translation how) {
    if (d->kernel && d->end > d->body && d->end < s->count)
        wrap_kernel(s, d, how.unit);
    else if (!d->parameters)
        replace(s, mark, "EMULATOR_VARIABLE");
    else if (how.traced && !how.sole && is_word(s, d->parameters - 1))
        replace(s, mark, "__attribute__((externally_visible))");
}

static void edit_host_code(source *s, size_t i, bool traced) {
    if (word_among(s, i, "__constant__,__managed__") && is_extern(s, i))
        replace(s, i, ""); // only the definition may name a section
    if (!among(s, i + 1, "("))
        return;
    // The compiler then drops all of the host's code.
    if (traced && source_is(s, i, "main") && among(s, find_body(s, i + 1), "{"))
        insert(s, source_at(s, find_body(s, i + 1)).end, text_copy("__builtin_trap();"));
    if (drops_result(s, i))
        insert(s, source_at(s, i).start, text_copy("emulator_unchecked(), "));
    if (word_among(s, i,
                   "cudaMalloc,cudaMallocAsync,cudaMallocPitch,cudaMalloc3D,cudaMallocManaged,"
                   "cudaMallocHost,cudaHostAlloc"))
        name_array(s, i + 1);
}

char *translate(const char *text, const char *host, translation how, failure *why) {
    char *rewritten = rewrite_bodies(text, host, how.traced);
    source s = source_read(rewritten);
    bool good = spaces_check(&s, why);
    declaration inside = {0};
    for (size_t i = 0; i < s.count; i++) {
        if (marks_device(&s, i) && i >= inside.end) {
            inside = read_declaration(&s, i);
            edit_declaration(&s, i, &inside, how);
        } else if (thrice(&s, i, "<") && !source_is(&s, i - 1, "operator")) {
            i = rewrite_launch(&s, i);
        } else if (i > inside.body && i < inside.end) {
            edit_device_code(&s, i, &inside, how.traced);
        } else {
            edit_host_code(&s, i, how.traced);
        }
    }
    char *result = good ? source_edited(&s) : NULL;
    source_free(&s);
    free(rewritten);
    return result;
}
