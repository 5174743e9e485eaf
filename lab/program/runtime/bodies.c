// The translation's first pass. Device code is rewritten as in a kernel file, and host code becomes
// what it is without __CUDA_ARCH__. A function for both sides gets both bodies.
#include "lab/emulator/rewrite.h"
#include "lab/emulator/strides.h"
#include "lab/program/runtime/translate.h"
#include <stdlib.h>
#include <string.h>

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

static void rewrite_device_code(source *s, size_t first, size_t last, const char *for_host,
                                bool strides) {
    bool dynamic_shared;
    char *text = text_between(s, first, last), *quicker = strides ? rewrite_strides(text) : NULL;
    char *rewritten = rewrite_cuda(quicker ?: text, &dynamic_shared);
    free(quicker);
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

static size_t rewrite_body_at(source *s, size_t i, const source *host, bool traced) {
    size_t end = i;
    char *for_host = NULL;
    if (marks_device(s, i)) {
        declaration d = read_declaration(s, i);
        if (d.end == d.body || d.end >= s->count)
            return i;
        for_host = d.also_host ? host_body(s, d.body, host) : NULL;
        rewrite_device_code(s, d.body, end = d.end, for_host, d.kernel && !traced);
    } else if (word_among(s, i, "extern,__shared__")) {
        bool shared = false;
        for (; end < s->count - 1 && !among(s, end, ";{"); end++)
            shared |= source_is(s, end, "__shared__");
        if (!shared)
            return i;
        rewrite_device_code(s, i, end, NULL, false);
    } else if (among(s, i, "{") && (among(s, i - 1, ")") || source_is(s, i - 1, "const")) &&
               source_partner(s, i) < s->count && (for_host = host_body(s, i, host))) {
        end = source_partner(s, i);
        source_replace(s, source_at(s, i).start, source_at(s, end).end, text_copy(for_host));
    }
    free(for_host);
    return end;
}

char *rewrite_bodies(const char *text, const char *host_text, bool traced) {
    source s = source_read(text), host = source_read(host_text ? host_text : "");
    for (size_t i = 0; i < s.count; i++)
        i = rewrite_body_at(&s, i, &host, traced);
    char *edited = source_edited(&s);
    source_free(&s);
    source_free(&host);
    return edited;
}
