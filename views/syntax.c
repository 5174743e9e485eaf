#include "views/syntax.h"

#include "lab/base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { TAB_WIDTH = 4 };

static const char KEYWORDS[] =
    "auto,bool,break,case,char,class,const,constexpr,continue,default,do,double,else,enum,extern,"
    "false,float,for,goto,if,inline,int,long,namespace,return,short,signed,size_t,sizeof,static,"
    "struct,switch,template,true,typedef,typename,union,unsigned,using,void,volatile,while,"
    "float2,float4,double2,int2,int4,threadIdx,blockIdx,blockDim,gridDim,warpSize";

static char *expanded(const char *text, size_t length) {
    while (length > 0 && strchr(" \t\r", text[length - 1]))
        length--;
    size_t tabs = 0, used = 0;
    for (size_t i = 0; i < length; i++)
        tabs += text[i] == '\t';
    char *line = allocate(length + tabs * TAB_WIDTH + 1, 1);
    for (size_t i = 0; i < length; i++)
        do
            line[used++] = text[i] == '\t' ? ' ' : text[i];
        while (text[i] == '\t' && used % TAB_WIDTH != 0);
    return line;
}

static size_t word_length(const char *text, bool number) {
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_' ||
           (number && text[length] == '.'))
        length++;
    return length;
}

static size_t quoted_length(const char *text) {
    size_t length = 1;
    while (text[length] && text[length] != text[0])
        length += text[length] == '\\' && text[length + 1] ? 2 : 1;
    return length + (text[length] != '\0');
}

// CUDA's own words all begin with two underscores.
static bool is_keyword(const char *text, size_t length) {
    char word[16];
    snprintf(word, sizeof word, "%.*s", (int)length, text);
    return text_starts(word, "__") || text_position(KEYWORDS, word) >= 0;
}

// The length of the token at the start of `text`, which is not empty.
static size_t next_token(const char *text, bool *in_comment, unsigned char *role) {
    *role = ROLE_COMMENT;
    if (*in_comment || text_starts(text, "/*")) {
        const char *end = strstr(*in_comment ? text : text + 2, "*/");
        *in_comment = !end;
        return end ? (size_t)(end + 2 - text) : strlen(text);
    }
    if (text_starts(text, "//"))
        return strlen(text);
    *role = ROLE_LITERAL;
    if (*text == '"' || *text == '\'')
        return quoted_length(text);
    if (isdigit((unsigned char)*text))
        return word_length(text, true);
    size_t length = (*text == '#') + word_length(text + (*text == '#'), false);
    *role = *text == '#' || (length > 0 && is_keyword(text, length)) ? ROLE_KEYWORD : ROLE_PLAIN;
    return length > 0 ? length : 1;
}

static code_line coloured(char *text, bool *in_comment) {
    code_line line = {text, allocate(strlen(text) + 1, 1)};
    for (size_t at = 0; text[at];) {
        unsigned char role = ROLE_PLAIN;
        size_t length = next_token(text + at, in_comment, &role);
        memset(line.roles + at, role, length);
        at += length;
    }
    return line;
}

code_text code_split(const char *text) {
    size_t most = 1;
    for (const char *at = text; *at; at++)
        most += *at == '\n';
    code_text code = {allocate(most, sizeof(code_line)), 0};
    bool in_comment = false;
    do {
        size_t length = strcspn(text, "\n");
        code.lines[code.count++] = coloured(expanded(text, length), &in_comment);
        text += length + (text[length] == '\n');
    } while (*text);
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
