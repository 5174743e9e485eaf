// The one table of keys, which drives what a key does, the bar at the bottom and the help.
#pragma once
#include "tui/console.h"

void keys_dispatch(console *c, uint32_t code);
// The keys that matter most just now, as many as fit.
void keys_draw_bar(console *c, const canvas *line);
void keys_click(console *c, int entry); // on the bar
// All keys, in as many columns as fit, from line `top`. Returns the lines that they need.
int keys_draw_help(const console *c, const canvas *area, int top);
