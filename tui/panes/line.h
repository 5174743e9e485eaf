// One line of text being typed.
#pragma once
#include "tui/panes/input.h"
#include "views/canvas.h"

enum { LINE_CAPACITY = 4096 }; // characters

typedef struct {
    uint32_t codes[LINE_CAPACITY];
    int length, cursor;
    bool offered; // the text is a suggestion: typing replaces it, and a move or a space keeps it
} line_editor;

void line_set(line_editor *l, const char *text, bool offered);
void line_input(line_editor *l, uint32_t code);
void line_paste(line_editor *l, const char *text); // which has no control characters
char *line_text(const line_editor *l); // in UTF-8, without outer spaces; the caller frees it
// Draws it on the first line, scrolled to its cursor.
void line_draw(const line_editor *l, const canvas *c);
