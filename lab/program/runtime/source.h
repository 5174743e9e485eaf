// The preprocessor's output for one file, as the tokens of the user's own code, and edits to it.
#pragma once
#include "lab/base/text.h"
#include "lab/base/tokens.h"

typedef struct {
    token token;
    const char *file; // in its line marker, with the quotes
    int line;
} source_token;

typedef struct {
    const char *start, *end;
    char *text;
    size_t order;
} source_edit;

typedef struct {
    const char *text;
    source_token *tokens; // none of a system header or a directive
    size_t count;
    source_edit *edits;
    size_t edit_count;
} source;

source source_read(const char *text); // the text outlives it
void source_free(source *s);

// An index that is out of range gives no token, so a search may run off either end.
token source_at(const source *s, size_t i);
static inline bool source_is(const source *s, size_t i, const char *text) {
    return token_is(source_at(s, i), text);
}
// The partner of a bracket, forwards or backwards; `count` if it has none. Angle brackets count
// only when the search starts at one.
size_t source_partner(const source *s, size_t i);
// The tokens from `first` up to but without `end`, on one line. The caller frees it.
char *source_join(const source *s, size_t first, size_t end);
char *source_file(const source *s, size_t i); // the caller frees it

// Takes `text`. Edits must not overlap, and those at one place keep their order.
void source_replace(source *s, const char *start, const char *end, char *text);
char *source_edited(source *s); // the caller frees it

text_list source_files(const char *text); // all of the user's that went into it
