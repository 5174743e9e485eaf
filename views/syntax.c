#include "views/syntax.h"

#include "lab/base/text.h"
#include "lab/base/tokens.h"

#include <stdlib.h>
#include <string.h>

enum { TAB_WIDTH = 4 };

static const char KEYWORDS[] =
    "auto,bool,break,case,char,class,const,constexpr,continue,default,do,double,else,enum,extern,"
    "false,float,for,goto,if,inline,int,long,namespace,return,short,signed,size_t,sizeof,static,"
    "struct,switch,template,true,typedef,typename,union,unsigned,using,void,volatile,while,"
    "float2,float4,double2,int2,int4,threadIdx,blockIdx,blockDim,gridDim,warpSize";

// CUDA's own words all begin with two underscores.
static bool is_keyword(token t) {
    char word[16];
    snprintf(word, sizeof word, "%.*s", token_length(t), t.start);
    return text_starts(word, "__") || text_position(KEYWORDS, word) >= 0;
}

static unsigned char role_of_token(token t, token before) {
    if (t.kind == TOKEN_COMMENT)
        return ROLE_COMMENT;
    if (t.kind == TOKEN_QUOTED || t.kind == TOKEN_NUMBER)
        return ROLE_LITERAL;
    bool directive = token_is(t, "#") || (token_is(before, "#") && before.end == t.start);
    return directive || is_keyword(t) ? ROLE_KEYWORD : ROLE_PLAIN;
}

// One line with its tabs expanded, and no blanks at its end.
static code_line expanded(const char *text, const unsigned char *roles, size_t length) {
    while (length > 0 && strchr(" \t\r", text[length - 1]))
        length--;
    size_t room = length + 1, used = 0;
    for (size_t i = 0; i < length; i++)
        room += text[i] == '\t' ? TAB_WIDTH : 0;
    code_line line = {allocate(room, 1), allocate(room, 1)};
    for (size_t i = 0; i < length; i++)
        do {
            line.roles[used] = roles[i];
            line.text[used++] = text[i] == '\t' ? ' ' : text[i];
        } while (text[i] == '\t' && used % TAB_WIDTH != 0);
    return line;
}

code_text code_split(const char *text) {
    unsigned char *roles = memset(allocate(strlen(text) + 1, 1), ROLE_PLAIN, strlen(text));
    for (token t = token_at(text), before = {0}; t.kind; before = t, t = token_at(t.end))
        memset(roles + (t.start - text), role_of_token(t, before), (size_t)token_length(t));
    size_t most = 1;
    for (const char *at = text; *at; at++)
        most += *at == '\n';
    code_text code = {allocate(most, sizeof(code_line)), 0};
    const char *at = text;
    do {
        size_t length = strcspn(at, "\n");
        code.lines[code.count++] = expanded(at, roles + (at - text), length);
        at += length + (at[length] == '\n');
    } while (*at);
    free(roles);
    return code;
}

void code_free(code_text *code) {
    for (int i = 0; i < code->count; i++) {
        free(code->lines[i].text);
        free(code->lines[i].roles);
    }
    free(code->lines);
    *code = (code_text){0};
}

int code_indent(const code_line *line) { return (int)strspn(line->text, " "); }

bool code_does_something(const code_line *line) {
    for (size_t i = 0; line->text[i]; i++)
        if (line->text[i] != ' ' && line->roles[i] != ROLE_COMMENT)
            return true;
    return false;
}

void code_draw(const code_line *line, const canvas *c, int skip) {
    int x = -skip;
    for (size_t at = 0, end = 0; line->text[at] && x <= c->width; at = end) {
        while (line->text[end] && line->roles[end] == line->roles[at])
            end++;
        char *run = text_format("%.*s", (int)(end - at), line->text + at);
        x = canvas_text(c, x, 0, line->roles[at], run);
        free(run);
    }
    if (x > c->width)
        canvas_text(c, c->width - 1, 0, ROLE_FAINT, "…");
}
