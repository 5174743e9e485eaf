// The Plot view: a picture of the runs on show, with a cursor. Its state is in their run_table.
#pragma once
#include "tui/panes/pane.h"

// The choice of plot, focused on the selected row. It points into `s`.
plot_choice plot_pane_choice(const run_table *s);
plot *plot_pane_plot(const workspace *w); // built again if it is out of date
void plot_pane_draw(const workspace *w, hotspots *spots, const canvas *area, bool cursor);
// Selects the row that the plot's cursor is on.
void plot_pane_follow_cursor(const workspace *w);
