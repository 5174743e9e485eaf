#include "lab/base/tokens.h"

#include "lab/base/text.h"
#include <ctype.h>
#include <string.h>

static bool in_word(char c) { return isalnum((unsigned char)c) || c == '_'; }

// A quote that is not closed ends with its line.
static const char *end_of_quoted(const char *start) {
    const char *at = start + 1;
    for (; *at && *at != *start && *at != '\n'; at++)
        at += at[0] == '\\' && at[1];
    return at + (*at == *start);
}

// 1'000, 0x1p-3f and 1.5e+3 are each one number.
static const char *end_of_number(const char *at) {
    while (in_word(*at) || *at == '.' || (*at == '\'' && in_word(at[1])) ||
           ((*at == '+' || *at == '-') && strchr("eEpP", at[-1])))
        at++;
    return at;
}

token token_at(const char *text) {
    while (isspace((unsigned char)*text))
        text++;
    const char *end = text;
    if (!*text)
        return (token){TOKEN_END, text, text};
    if (text_starts(text, "//"))
        return (token){TOKEN_COMMENT, text, strchrnul(text, '\n')};
    if (text_starts(text, "/*")) {
        end = strstr(text + 2, "*/");
        return (token){TOKEN_COMMENT, text, end ? end + 2 : text + strlen(text)};
    }
    if (*text == '"' || *text == '\'')
        return (token){TOKEN_QUOTED, text, end_of_quoted(text)};
    if (isdigit((unsigned char)text[*text == '.']))
        return (token){TOKEN_NUMBER, text, end_of_number(text)};
    while (in_word(*end))
        end++;
    return end > text ? (token){TOKEN_WORD, text, end} : (token){TOKEN_MARK, text, text + 1};
}

token token_code_at(const char *text) {
    token t = token_at(text);
    while (t.kind == TOKEN_COMMENT)
        t = token_at(t.end);
    return t;
}

bool token_is(token t, const char *text) {
    return (size_t)token_length(t) == strlen(text) && text_starts(t.start, text);
}

bool token_among(token t, const char *marks) {
    return t.kind == TOKEN_MARK && strchr(marks, *t.start);
}

char *tokens_without_comments(const char *text) {
    char *code = text_copy(text);
    for (token t = token_at(text); t.kind; t = token_at(t.end))
        for (const char *at = t.start; t.kind == TOKEN_COMMENT && at < t.end; at++)
            code[at - text] = *at == '\n' ? '\n' : ' ';
    return code;
}
