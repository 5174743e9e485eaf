// The Plot view: choosing a picture of the runs on show, and reading it with a cursor.
#pragma once
#include "tui/console.h"

void plot_pane_draw(console *c, const canvas *area, bool cursor);
void plot_pane_move(console *c, int right, int down);
// The tab's choice, focused on the row that is shown. It points into the tab.
plot_choice plot_pane_choice(const tab *t);

action plot_pane_next_kind, plot_pane_next_column, plot_pane_next_axis, plot_pane_next_scale;
// Shows each of the experiment's recorded sets in turn, and then the user's own runs again.
action plot_pane_next_recording;
void plot_pane_leave_recording(console *c);
bool plot_pane_has_recordings(const tab *t);
