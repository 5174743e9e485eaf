// What the panes share while console_draw puts the screen together.
#pragma once
#include "tui/console.h"

// A pane's frame, which shows the focus by weight as well as colour. Returns the inside.
canvas screen_box(const canvas *area, bool focused, const char *title);
// Text at the right of a frame's bottom line.
void screen_caption(const canvas *area, style s, const char *text);
// Makes a click within `r` of `area`, a part of the screen, call `act`. The later of two wins.
void screen_hotspot(console *c, const canvas *area, rect r, action *act, int which);
