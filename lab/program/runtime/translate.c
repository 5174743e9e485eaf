#include "lab/program/runtime/translate.h"

#include "lab/emulator/rewrite.h"
#include "lab/emulator/syntax.h"
#include "lab/program/runtime/source.h"
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

// A declaration with __global__ or __device__ in it. Indices are those of tokens.
typedef struct {
    size_t name, parameters; // 0 for a variable
    size_t body, end;        // its braces; for a variable or a prototype both are its end
    size_t bounds;           // the bracket after __launch_bounds__, or 0
    bool kernel, also_host;
} declaration;

static bool among(const source *s, size_t i, const char *marks) {
    return token_among(source_at(s, i), marks);
}
static bool word_among(const source *s, size_t i, const char *words) {
    return syntax_among(source_at(s, i), words);
}
static bool is_word(const source *s, size_t i) { return source_at(s, i).kind == TOKEN_WORD; }

static void replace(source *s, size_t i, const char *text) {
    if (i < s->count)
        source_replace(s, source_at(s, i).start, source_at(s, i).end, text_copy(text));
}
static void insert(source *s, const char *place, char *text) {
    source_replace(s, place, place, text);
}

// From the end of a function's parameters, past a constructor's `: x{0}`.
static size_t find_body(const source *s, size_t i) {
    for (bool initialisers = false; i < s->count && !among(s, i, ";}"); i++) {
        initialisers |= among(s, i, ":") && !among(s, i - 1, ":") && !among(s, i + 1, ":");
        if (among(s, i, "{") && !(initialisers && (is_word(s, i - 1) || among(s, i - 1, ">"))))
            break;
        if (among(s, i, "({"))
            i = source_partner(s, i);
    }
    return i;
}

static declaration read_declaration(const source *s, size_t i) {
    declaration d = {0};
    while (is_word(s, i - 1) || (among(s, i - 1, ")") &&
                                 word_among(s, source_partner(s, i - 1) - 1, "__launch_bounds__")))
        i = is_word(s, i - 1) ? i - 1 : source_partner(s, i - 1);
    for (; i < s->count && !among(s, i, "=[;{("); i++) {
        d.kernel |= source_is(s, i, "__global__");
        d.also_host |= source_is(s, i, "__host__");
        d.bounds = source_is(s, i, "__launch_bounds__") ? i + 1 : d.bounds;
        if (word_among(s, i, "__attribute__,__launch_bounds__,alignas,decltype"))
            i = source_partner(s, i + 1);
        else if (among(s, i, "<"))
            i = source_partner(s, i);
        else if (is_word(s, i))
            d.name = i;
        if (source_is(s, i, "operator"))
            while (i < s->count && !among(s, i + 1, "("))
                i++;
    }
    d.body = d.end = i;
    if (!among(s, i, "(") || (among(s, i + 1, "*") && is_word(s, i + 2)))
        return d;
    d.parameters = i;
    d.body = find_body(s, i);
    d.end = among(s, d.body, "{") ? source_partner(s, d.body) : d.body;
    return d;
}

static bool marks_device(const source *s, size_t i) {
    return word_among(s, i, "__global__,__device__");
}

// ---- The first pass: whole bodies ----

static char *text_between(const source *s, size_t first, size_t last) {
    const char *start = source_at(s, first).start;
    return strndup(start, (size_t)(source_at(s, last).end - start));
}

static bool same_line(const source_token *a, const source_token *b) {
    return a->line == b->line && syntax_same(token_at(a->file), token_at(b->file));
}

// The body as the host's compiler sees it, or NULL if that is no different.
static char *host_body(const source *s, size_t body, const source *host) {
    int earlier = 0;
    for (size_t i = body - 1; i < s->count && same_line(&s->tokens[i], &s->tokens[body]); i--)
        earlier += among(s, i, "{");
    for (size_t i = 0; i < host->count; i++) {
        if (!same_line(&host->tokens[i], &s->tokens[body]) || !among(host, i, "{") || earlier-- > 0)
            continue;
        size_t end = source_partner(host, i);
        char *own = source_join(s, body, source_partner(s, body)), *its = source_join(host, i, end);
        bool differs = end < host->count && !text_equal(own, its);
        free(own);
        free(its);
        return differs ? text_between(host, i, end) : NULL;
    }
    return NULL;
}

static void rewrite_device_code(source *s, size_t first, size_t last, const char *for_host) {
    bool dynamic_shared;
    char *text = text_between(s, first, last), *rewritten = rewrite_cuda(text, &dynamic_shared);
    free(text);
    token file = token_at(s->tokens[first].file);
    text = for_host ? text_format("{if (!__builtin_is_constant_evaluated() && emulator_in_kernel())"
                                  "%s else\n# %d %.*s\n%s}",
                                  rewritten, s->tokens[first].line, token_length(file), file.start,
                                  for_host)
                    : text_copy(rewritten);
    source_replace(s, source_at(s, first).start, source_at(s, last).end, text);
    free(rewritten);
}

static size_t rewrite_body_at(source *s, size_t i, const source *host) {
    size_t end = i;
    char *for_host = NULL;
    if (marks_device(s, i)) {
        declaration d = read_declaration(s, i);
        if (d.end == d.body || d.end >= s->count)
            return i;
        for_host = d.also_host ? host_body(s, d.body, host) : NULL;
        rewrite_device_code(s, d.body, end = d.end, for_host);
    } else if (word_among(s, i, "extern,__shared__")) {
        bool shared = false;
        for (; end < s->count - 1 && !among(s, end, ";{"); end++)
            shared |= source_is(s, end, "__shared__");
        if (!shared)
            return i;
        rewrite_device_code(s, i, end, NULL);
    } else if (among(s, i, "{") && (among(s, i - 1, ")") || source_is(s, i - 1, "const")) &&
               source_partner(s, i) < s->count && (for_host = host_body(s, i, host))) {
        end = source_partner(s, i);
        source_replace(s, source_at(s, i).start, source_at(s, end).end, text_copy(for_host));
    }
    free(for_host);
    return end;
}

static char *rewrite_bodies(const char *text, const char *host_text) {
    source s = source_read(text), host = source_read(host_text ? host_text : "");
    for (size_t i = 0; i < s.count; i++)
        i = rewrite_body_at(&s, i, &host);
    char *edited = source_edited(&s);
    source_free(&s);
    source_free(&host);
    return edited;
}

// ---- The second pass: kernels, launches and calls ----

// Of the parameter from `first` up to `end`; 0 if it has none.
static size_t parameter_name(const source *s, size_t first, size_t end) {
    size_t name = 0;
    bool typed = false;
    for (size_t i = first; i < end && !among(s, i, "[)"); i++) {
        if (among(s, i, "<") || word_among(s, i, "__attribute__,decltype")) {
            typed |= !source_is(s, i, "__attribute__");
            i = source_partner(s, i + is_word(s, i));
        } else if (is_word(s, i) &&
                   !word_among(s, i,
                               "const,volatile,struct,class,enum,union,typename,register,"
                               "__restrict__,__restrict")) {
            bool keyword = word_among(s, i, "char,short,int,long,signed,unsigned,float,double");
            name = typed && !keyword && !among(s, i - 1, ":") ? i : 0;
            typed = true;
        }
    }
    return name;
}

// The kernel's parameters as the arguments of a call. One that has no name gets one.
static char *pass_parameters(source *s, size_t open) {
    text_list names = {0};
    size_t close = source_partner(s, open);
    if (close == open + 2 && source_is(s, open + 1, "void"))
        close = open;
    for (size_t first = open + 1, next; first < close; first = next + 1) {
        size_t end = 0;
        bool pack = false;
        for (next = first; next < close && !among(s, next, ","); next++) {
            end = !end && among(s, next, "=") ? next : end;
            pack |= !end && among(s, next, ".");
            if (among(s, next, end ? "([{" : "([{<"))
                next = source_partner(s, next);
        }
        end = end ? end : next;
        size_t name = parameter_name(s, first, end);
        char *word = name ? source_join(s, name, name + 1)
                          : text_format(" emulator_unnamed_%zu", names.count);
        if (!name)
            insert(s, source_at(s, end - 1).end, text_copy(word));
        char *passed = text_format("%s%s", word, pack ? "..." : "");
        text_list_add(&names, passed);
        free(passed);
        free(word);
    }
    char *joined = text_list_join(&names, ",");
    text_list_free(&names);
    return joined;
}

static void wrap_kernel(source *s, const declaration *d, int unit) {
    char *parameters = source_join(s, d->parameters, source_partner(s, d->parameters) + 1);
    char *bounds = d->bounds ? source_join(s, d->bounds + 1, source_partner(s, d->bounds)) : NULL;
    char *arguments = pass_parameters(s, d->parameters);
    insert(s, source_at(s, d->body).start,
           text_format("{static constexpr const char *emulator_function = __PRETTY_FUNCTION__;"
                       "struct warplab_body%d {"
                       "static constexpr const char *emulator_file() { return __FILE__; }"
                       "static constexpr int emulator_most_threads() { return emulator_first(%s); }"
                       "static EMULATOR_BODY void warplab_run%s",
                       unit, bounds ? bounds : "", parameters));
    insert(s, source_at(s, d->end).end,
           text_format("}; emulator_stub<warplab_body%d>::launch(%s);}", unit, arguments));
    free(parameters);
    free(bounds);
    free(arguments);
}

// Where the expression before `<<<` starts, as in `space::kernel<T>` or `(*table[i])`.
static size_t start_of_callee(const source *s, size_t i) {
    for (;;) {
        while (among(s, i - 1, "]>") && source_partner(s, i - 1) < s->count)
            i = source_partner(s, i - 1);
        if (among(s, i - 1, ")")) {
            i = source_partner(s, i - 1);
            if (among(s, i - 1, ">]") ||
                (is_word(s, i - 1) && !word_among(s, i - 1, "else,do,return")))
                continue;
            return i;
        }
        i -= 1 + source_is(s, i - 2, "template");
        size_t joint = among(s, i - 1, ".")                             ? 1
                       : among(s, i - 1, ":>") && among(s, i - 2, ":-") ? 2
                                                                        : 0;
        i -= joint;
        if (!joint || word_among(s, i - 1, "else,do,return") ||
            !(is_word(s, i - 1) || among(s, i - 1, ">]")))
            return i;
    }
}

static bool thrice(const source *s, size_t i, const char *mark) {
    return among(s, i, mark) && among(s, i + 1, mark) && among(s, i + 2, mark);
}

// Returns the last `>`.
static size_t rewrite_launch(source *s, size_t open) {
    size_t close = open + 3, callee = start_of_callee(s, open);
    for (; close < s->count && !(thrice(s, close, ">") && among(s, close + 3, "(")); close++)
        if (among(s, close, ";"))
            return open + 2;
        else if (among(s, close, "([{"))
            close = source_partner(s, close);
    size_t end = source_partner(s, close + 3);
    if (callee >= s->count || end >= s->count)
        return open + 2;
    char *shape = source_join(s, open + 3, close);
    insert(s, source_at(s, callee).start, text_format("(emulator_configure(%s), ", shape));
    free(shape);
    for (size_t i = open; i < close + 3; i++)
        replace(s, i, "");
    insert(s, source_at(s, end).end, text_copy(")"));
    return close + 2;
}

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

static bool is_ptx(const source *s, size_t i) {
    size_t text = i + 2 + is_word(s, i + 1);
    return word_among(s, i, "asm,__asm,__asm__") && source_at(s, text).kind == TOKEN_QUOTED &&
           token_length(source_at(s, text)) > 2;
}

char *translate(const char *text, const char *host, translation how, failure *why) {
    char *rewritten = rewrite_bodies(text, host), *result = NULL;
    source s = source_read(rewritten);
    declaration inside = {0};
    size_t i = 0;
    for (; i < s.count; i++) {
        bool device_code = i > inside.body && i < inside.end;
        if (device_code && !inside.also_host && is_ptx(&s, i))
            break;
        if (device_code)
            rename_in_device_code(&s, i, &inside, how.traced);
        if (device_code && !how.traced && !inside.also_host && is_word(&s, i) &&
            among(&s, i + 1, "[") && (among(&s, i - 1, ";{})") || source_is(&s, i - 1, "else")))
            keep_lockstep(&s, i, &inside);
        if (marks_device(&s, i) && i >= inside.end) {
            inside = read_declaration(&s, i);
            if (inside.kernel && inside.end > inside.body && inside.end < s.count)
                wrap_kernel(&s, &inside, how.unit);
            else if (!inside.parameters)
                replace(&s, i, "EMULATOR_VARIABLE");
            else if (how.traced && !how.sole && is_word(&s, inside.parameters - 1))
                replace(&s, i, "__attribute__((externally_visible))");
        } else if (thrice(&s, i, "<") && !source_is(&s, i - 1, "operator")) {
            i = rewrite_launch(&s, i);
        } else if (how.traced && source_is(&s, i, "main") && among(&s, i + 1, "(")) {
            size_t body = find_body(&s, i + 1); // the compiler then drops all of the host's code
            if (among(&s, body, "{"))
                insert(&s, source_at(&s, body).end, text_copy("__builtin_trap();"));
        } else if (!device_code && drops_result(&s, i)) {
            insert(&s, source_at(&s, i).start, text_copy("emulator_unchecked(), "));
        }
        if (word_among(&s, i,
                       "cudaMalloc,cudaMallocAsync,cudaMallocPitch,cudaMalloc3D,"
                       "cudaMallocManaged,cudaMallocHost,cudaHostAlloc") &&
            among(&s, i + 1, "("))
            name_array(&s, i + 1);
    }
    if (i < s.count) {
        char *file = source_file(&s, i);
        failure_set(why, WL_COMPILE_ERROR, "%s:%d: the emulator cannot run inline PTX", file,
                    s.tokens[i].line);
        free(file);
    } else {
        result = source_edited(&s);
    }
    source_free(&s);
    free(rewritten);
    return result;
}
