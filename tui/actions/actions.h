// What keys and clicks do. Only these and the console itself may touch several panes.
#pragma once
#include "tui/console.h"

typedef void action(console *c);
// For several keys or things; `which` tells one from the others.
typedef void action_on(console *c, int which);
// Where the keys alternate between back and forth: -1 or 1.
static inline int direction_of(int which) { return which % 2 ? 1 : -1; }

// navigate.c: between experiments, panes and views, and within the pane that has the focus.
void navigate_show(console *c, view v);
void navigate_focus(console *c, pane p);
void navigate_within(console *c, pane p, int right, int down);
action_on navigate_pick_tab, navigate_next_tab, navigate_next_focus, navigate_next_view;
action navigate_explain, navigate_difference, navigate_enlarge;
// With the focus on the form, the page keys still scroll the view beside it.
action_on navigate_line, navigate_page, navigate_end, navigate_sideways;

// settings.c: on the selected parameter.
action_on setting_step;
action setting_type, setting_reset, setting_toggle_zero_copy;

// paste.c: pasted text is never keys. It goes into an open text field. Elsewhere, settings such as
// "threads=64" are applied, also as part of a `warplab run` command.
void paste_text(console *c, const char *pasted);

// runs.c: starting and stopping them, and working with the selected one.
action runs_start, runs_toggle_live, runs_escape, runs_restore, runs_pin, runs_command,
    runs_reverse;
action_on runs_sort;

// columns.c: which of them the table of runs shows.
action columns_ask;

// sweep.c
action sweep_ask, sweep_variants, sweep_tune;
// Sweeps `ranges` ("threads=32:1024:x2") on top of the form, and shows the plot that suits them.
bool sweep_start(console *c, const text_list *ranges, failure *why);
// The same for a typed line, where a range with no name is the selected parameter's.
dialog_answer sweep_typed;

// plots.c
action_on plots_next_kind, plots_next_axis;
action plots_next_column, plots_next_scale;
// Shows each of the experiment's recorded sets in turn, and then the user's own runs again.
action plots_next_recording, plots_leave_recording;

// files.c: nothing is overwritten unasked, and no run is added twice. Quitting asks first if some
// runs are in neither the journal nor an export.
action files_export, files_open, files_quit;

// editing.c: the user's own kernels. It watches the files of --source and the folders of --load,
// and runs every save.
action editing_open, editing_close, editing_update;
// Edits the variant's file if it is the user's, and else offers to copy it to one that is.
action editing_edit;
char *editing_path(const console *c); // for REQUEST_EDITOR; the caller frees it

// player.c: each step of a lesson sets the form, runs, and picks a view. The lesson has passed
// lesson_check, and outlives the console.
void player_start(console *c, const lesson *l);
action_on player_turn, player_scroll;

// course.c: the menus of the course.
action course_ask;
// False if the program on show is not the course's own, which cannot be edited.
bool course_offer_copy(console *c);
