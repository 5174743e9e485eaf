// A list to pick one item from, or to tick several in.
#pragma once
#include "tui/panes/input.h"
#include "tui/panes/pane.h"

// Starts as zeros.
typedef struct {
    text_list names, descriptions;
    bool several;
    text_list ticked; // in the order of their ticking
    int selected, top;
    rect list; // on the screen, in the latest drawing
} menu;

// `items` has a description for each name. `ticked` lists names with commas; with NULL, one is
// picked.
void menu_open(menu *m, const record *items, const char *ticked);
void menu_free(menu *m);

// True if that settles it.
bool menu_input(menu *m, input in);
char *menu_answer(const menu *m); // the name, or the ticked ones with commas; the caller frees it
// In the middle of the screen. `problem` may be "".
void menu_draw(menu *m, const canvas *screen, const char *title, const char *problem);
