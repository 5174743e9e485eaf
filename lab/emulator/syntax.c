#include "lab/emulator/syntax.h"

#include "lab/base/text.h"
#include <string.h>

bool syntax_among(token t, const char *words) {
    char word[32];
    snprintf(word, sizeof word, "%.*s", token_length(t), t.kind ? t.start : "");
    return t.kind == TOKEN_WORD && text_position(words, word) >= 0;
}

bool syntax_same(token a, token b) {
    return token_length(a) == token_length(b) && !memcmp(a.start, b.start, (size_t)token_length(a));
}

bool syntax_is_built_in_type(token t) {
    if (t.kind == TOKEN_WORD && strchr("1234", t.end[-1]) &&
        syntax_among((token){t.kind, t.start, t.end - 1},
                     "char,uchar,short,ushort,int,uint,long,ulong,longlong,ulonglong,float,double"))
        return true;
    return syntax_among(t,
                        "bool,char,short,int,long,signed,unsigned,float,double,size_t,uint,int8_t,"
                        "int16_t,int32_t,int64_t,uint8_t,uint16_t,uint32_t,uint64_t,cuComplex,"
                        "cuFloatComplex,cuDoubleComplex");
}

token syntax_after_group(token open) {
    int depth = 0;
    do {
        depth += token_among(open, "([{") - token_among(open, ")]}");
        open = token_after(open);
    } while (open.kind && depth > 0);
    return open;
}

const char *syntax_line_end(const char *at) {
    for (; *at && *at != '\n'; at++)
        if (*at == '\\')
            at += text_starts(at + 1, "\r\n") ? 2 : at[1] == '\n';
    return at;
}

int syntax_line_number(const char *text, token t) {
    int line = 1;
    for (; text < t.start; text++)
        line += *text == '\n';
    return line;
}

bool syntax_selects_member(token t) {
    return t.kind == TOKEN_MARK && (*t.start == '.' || (*t.start == '>' && t.start[-1] == '-'));
}
