// Plays a lesson in the console: each step sets the form, runs, and picks a view.
#pragma once
#include "tui/console.h"

// The lesson has passed lesson_check, and outlives the console.
void player_start(console *c, const lesson *l);
action player_turn, player_scroll;

// The lines that the step's text takes on a screen so wide, before and after its answer alike.
int player_lines(const console *c, const canvas *screen);
void player_draw(console *c, const canvas *area);
