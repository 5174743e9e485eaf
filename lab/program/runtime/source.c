#include "lab/program/runtime/source.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

// R"tag( ... )tag" is one token, whatever it holds.
static token with_raw_string(token t) {
    const char *open =
        t.kind == TOKEN_WORD && t.end[-1] == 'R' && *t.end == '"' ? strchr(t.end, '(') : NULL;
    if (!open)
        return t;
    char *close = text_format(")%.*s\"", (int)(open - t.end - 1), t.end + 1);
    const char *end = strstr(open, close);
    t = end ? (token){TOKEN_QUOTED, t.start, end + strlen(close)} : t;
    free(close);
    return t;
}

// Returns the end of the last line that it has read, which a raw string may have moved on.
static const char *read_line(source *s, const char *at, source_token *place) {
    while (*(at += strspn(at, " \t\r\f\v")) && *at != '\n') {
        place->token = with_raw_string(token_at(at));
        if (s->count % 1024 == 0)
            s->tokens = reallocate(s->tokens, s->count + 1024, sizeof *s->tokens);
        s->tokens[s->count++] = *place;
        for (; at < place->token.end; at++)
            place->line += *at == '\n';
    }
    return at;
}

static bool is_marker(const char *line) {
    return text_starts(line, "# ") && isdigit((unsigned char)line[2]);
}
static token marked_file(const char *marker) { return token_at(token_at(marker + 1).end); }

static bool marks_system(const char *marker) {
    const char *flags = marked_file(marker).end;
    return memchr(flags, '3', strcspn(flags, "\n"));
}

source source_read(const char *text) {
    source s = {text};
    source_token place = {.file = "\"\""};
    bool system = false;
    for (const char *at = text; *at; at += *at == '\n', place.line++) {
        const char *end = strchrnul(at, '\n');
        if (is_marker(at)) {
            place.line = (int)strtol(at + 1, NULL, 10) - 1;
            place.file = marked_file(at).start;
            system = marks_system(at);
        }
        at = system || *at == '#' ? end : read_line(&s, at, &place);
    }
    return s;
}

void source_free(source *s) {
    for (size_t i = 0; i < s->edit_count; i++)
        free(s->edits[i].text);
    free(s->edits);
    free(s->tokens);
}

token source_at(const source *s, size_t i) {
    return i < s->count ? s->tokens[i].token : (token){TOKEN_END, "", ""};
}

size_t source_partner(const source *s, size_t i) {
    bool angle = token_among(source_at(s, i), "<>");
    size_t step = token_among(source_at(s, i), "([{<") ? 1 : SIZE_MAX;
    for (int depth = 0, angles = 0; i < s->count; i += step) {
        token t = source_at(s, i);
        depth += token_among(t, "([{") - token_among(t, ")]}");
        if (angle && !depth && token_is(t, ";"))
            break;
        if (angle && !depth)
            angles += token_is(t, "<") - (token_is(t, ">") && t.start[-1] != '-');
        if (!depth && !angles)
            return i;
    }
    return s->count;
}

char *source_join(const source *s, size_t first, size_t end) {
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    for (size_t i = first; i < end && i < s->count; i++) {
        token t = source_at(s, i);
        bool apart = i > first && source_at(s, i - 1).end != t.start;
        fprintf(out, "%s%.*s", apart ? " " : "", token_length(t), t.start);
    }
    fclose(out);
    return text;
}

static char *unquoted(token quoted) {
    char *name = allocate((size_t)token_length(quoted) + 1, 1), *next = name;
    for (const char *at = quoted.start + 1; at < quoted.end - 1; at++)
        *next++ = *(at += *at == '\\');
    return name;
}

char *source_file(const source *s, size_t i) { return unquoted(token_at(s->tokens[i].file)); }

text_list source_files(const char *text) {
    text_list files = {0};
    for (const char *at = text; *at; at = strchrnul(at, '\n'), at += *at == '\n') {
        char *name = is_marker(at) && !marks_system(at) ? unquoted(marked_file(at)) : NULL;
        if (name && *name == '/' && text_list_find(&files, name) == files.count)
            text_list_add(&files, name);
        free(name);
    }
    return files;
}

void source_replace(source *s, const char *start, const char *end, char *text) {
    if (s->edit_count % 256 == 0)
        s->edits = reallocate(s->edits, s->edit_count + 256, sizeof *s->edits);
    s->edits[s->edit_count] = (source_edit){start, end, text, s->edit_count};
    s->edit_count++;
}

static int by_place(const void *left, const void *right) {
    const source_edit *a = left, *b = right;
    return (a->start > b->start) - (a->start < b->start)
               ?: (a->end > b->end) - (a->end < b->end) ?: (a->order > b->order) - (a->order < b->order);
}

char *source_edited(source *s) {
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (s->edits)
        qsort(s->edits, s->edit_count, sizeof *s->edits, by_place);
    const char *copied = s->text;
    for (const source_edit *e = s->edits; e < s->edits + s->edit_count; e++) {
        if (e->start < copied)
            continue;
        fwrite(copied, 1, (size_t)(e->start - copied), out);
        fputs(e->text, out);
        copied = e->end;
    }
    fputs(copied, out);
    fclose(out);
    return text;
}
