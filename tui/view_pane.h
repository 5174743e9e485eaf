// The pane of the five views: its tabs, the Result view, and the progress of what is running.
#pragma once
#include "tui/console.h"

void view_draw_side(console *c, const canvas *area); // the source, beside the result
void view_draw(console *c, const canvas *area);
// On the bottom line of a frame. False if nothing is running.
bool view_draw_progress(const console *c, const canvas *area);
