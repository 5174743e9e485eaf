// Decides what the worker does next, and files what it answers. In order: a sweep or search, the
// trace that the Explain view shows, the run that the settings want, and last the baseline.
#pragma once
#include "tui/console.h"

void runner_update(console *c);
// Takes over `s`, and ends what was running.
void runner_start_series(console *c, series *s, bool tuning);
// Ends whatever runs; the rows that have finished stay.
void runner_cancel(console *c);
action runner_run, runner_escape, runner_toggle_live;
// To be called after a change to the settings of the tab on show.
void runner_settings_changed(console *c);

// The row to compare `row` with: the pinned one, or else the baseline rung's with its own defaults.
// Always of the same problem and device. NULL if there is none.
const record *baseline_of(const console *c, const record *row);
