// The one owner of the terminal and of curses. A process opens it at most once at a time.
#pragma once
#include "lab/base/failure.h"
#include "tui/panes/input.h"
#include "views/canvas.h"

typedef struct terminal terminal;

// False for a pipe, or a terminal that cannot move its cursor. Changes nothing.
bool terminal_usable(failure *why);
terminal *terminal_open(failure *why);
void terminal_close(terminal *t); // restores every mode

// A blank canvas of the terminal's present size, and then its showing.
const canvas *terminal_canvas(terminal *t);
void terminal_show(terminal *t);
void terminal_repaint(terminal *t); // the next showing sends every cell
void terminal_set_mouse(terminal *t, bool on);

// Never blocks. False when no input is left. A paste comes whole, as one input.
bool terminal_read(terminal *t, input *in);

// Hands the terminal back to the shell's modes, as for an editor, and takes it again.
void terminal_release(terminal *t);
void terminal_reclaim(terminal *t);
