// The little of CUDA's grammar that the translation needs, and short names for reading tokens.
#pragma once
#include "lab/emulator/syntax.h"
#include "lab/program/runtime/source.h"

// A declaration with __global__ or __device__ in it. Indices are those of tokens.
typedef struct {
    size_t name, parameters; // 0 for a variable
    size_t body, end;        // its braces; for a variable or a prototype both are its end
    size_t bounds;           // the bracket after __launch_bounds__, or 0
    bool kernel, also_host;
} declaration;

bool marks_device(const source *s, size_t i); // it is __global__ or __device__
declaration read_declaration(const source *s, size_t mark);
// The brace or semicolon that follows a function's parameters, which start at `i`.
size_t find_body(const source *s, size_t i);

static inline bool among(const source *s, size_t i, const char *marks) {
    return token_among(source_at(s, i), marks);
}
static inline bool word_among(const source *s, size_t i, const char *words) {
    return syntax_among(source_at(s, i), words);
}
static inline bool is_word(const source *s, size_t i) { return source_at(s, i).kind == TOKEN_WORD; }

static inline void replace(source *s, size_t i, const char *text) {
    if (i < s->count)
        source_replace(s, source_at(s, i).start, source_at(s, i).end, text_copy(text));
}
static inline void insert(source *s, const char *place, char *text) {
    source_replace(s, place, place, text);
}
