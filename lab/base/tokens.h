// Splits C and CUDA text into tokens. It never fails: any text is a series of tokens.
#pragma once
#include <stdbool.h>
#include <stddef.h>

typedef enum {
    TOKEN_END,
    TOKEN_WORD,
    TOKEN_NUMBER,
    TOKEN_QUOTED, // a string or a character
    TOKEN_COMMENT,
    TOKEN_MARK, // any other single byte
} token_kind;

typedef struct {
    token_kind kind;
    const char *start, *end;
} token;

// The first token at or after `text`: for (token t = token_at(text); t.kind; t = token_at(t.end))
token token_at(const char *text);
token token_code_at(const char *text); // the same, but it passes over comments
static inline token token_after(token t) { return token_code_at(t.end); }

static inline int token_length(token t) { return (int)(t.end - t.start); }
bool token_is(token t, const char *text);
bool token_among(token t, const char *marks); // it is one of these marks

// A copy with blanks for its comments, and every line where it was. The caller frees it.
char *tokens_without_comments(const char *text);
