// A question over the panes, or the help. One at a time; runs go on behind it, and Esc closes it.
#pragma once
#include "tui/console.h"

// Asks for a line, or for a path, which Tab completes and where ~ is the home folder.
void dialog_ask(console *c, dialog_kind kind, const char *title, const char *text,
                const char *offer, dialog_answer *answer);
// Asks for one of `letters`, which `hint` explains; both outlive the dialog.
void dialog_choose(console *c, const char *title, const char *text, const char *letters,
                   const char *hint, dialog_answer *answer);
// Shows a text in lines with no frame at their sides, so that it can be selected and copied.
void dialog_show(console *c, const char *title, const char *text);
action dialog_help;
void dialog_close(console *c);

void dialog_input(console *c, input in);
void dialog_draw(console *c, const canvas *screen);
