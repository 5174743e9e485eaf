// Moving about: between experiments, panes and views, and within the pane that has the focus.
#pragma once
#include "tui/console.h"

void panes_show(console *c, view v);
void panes_focus(console *c, pane p);
void panes_click(console *c, int x, int y);
void panes_wheel(console *c, int x, int y, int direction);

action panes_pick_tab, panes_next_tab, panes_next_focus, panes_pick_view, panes_next_view,
    panes_explain, panes_enlarge;
// With the focus on the form, the page keys still scroll the view beside it.
action panes_line, panes_page, panes_end, panes_sideways;
// On the row that is shown.
action panes_restore, panes_pin, panes_command, panes_sort, panes_reverse;
