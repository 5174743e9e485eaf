// CUDA source as lines to draw, with keywords, literals and comments in colour.
#pragma once
#include "views/canvas.h"

typedef struct {
    char *text;           // with tabs expanded, and no blanks at the end
    unsigned char *roles; // of each byte
} code_line;

typedef struct {
    code_line *lines;
    int count;
} code_text;

code_text code_split(const char *text);
void code_free(code_text *code);

int code_indent(const code_line *line);
// False for a line that is blank or only a comment.
bool code_does_something(const code_line *line);
// Draws a line along the top of `c` from its cell `skip`. A line that does not fit ends in ….
void code_draw(const code_line *line, const canvas *c, int skip);
