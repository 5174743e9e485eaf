// A question over the panes, or the help. One at a time; runs go on behind it, and Esc closes it.
#pragma once
#include "tui/panes/line.h"
#include "tui/panes/menu.h"

typedef struct console console; // only passed on

// An answer that is refused keeps the dialog open, with the reason.
typedef bool dialog_answer(console *c, const char *answer, failure *why);
typedef enum {
    DIALOG_NONE,
    DIALOG_LINE,
    DIALOG_PATH,
    DIALOG_CHOICE,
    DIALOG_MENU,
    DIALOG_HELP
} dialog_kind;
typedef struct {
    dialog_kind kind;
    char *title, *text;
    const char *letters, *hint;
    line_editor line;
    menu menu;
    dialog_answer *answer;
    failure problem;
    int scroll, page; // of the help
} dialog;

// Asks for a line, or for a path, which Tab completes and where ~ is the home folder.
void dialog_ask(dialog *d, dialog_kind kind, const char *title, const char *text, const char *offer,
                dialog_answer *answer);
// Asks for one of `letters`, which `hint` explains; both outlive the dialog.
void dialog_choose(dialog *d, const char *title, const char *text, const char *letters,
                   const char *hint, dialog_answer *answer);
// Asks for one of a list's names or, unless `ticked` is NULL, for several; see menu_open.
void dialog_pick(dialog *d, const char *title, const record *items, const char *ticked,
                 dialog_answer *answer);
// Shows a text in lines with no frame at their sides, so that it can be selected and copied.
void dialog_show(dialog *d, const char *title, const char *text);
void dialog_close(dialog *d);

void dialog_input(dialog *d, input in, console *c);
void dialog_draw(dialog *d, const canvas *screen);
// The help's text is drawn by `draw` from line `top`; it returns the lines that it needs.
typedef int help_text(const console *c, const canvas *area, int top);
void dialog_draw_help(dialog *d, const canvas *screen, help_text *draw, const console *c);
