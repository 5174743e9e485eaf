// The rows of a lesson's step. With no GPU a step runs live, on estimates. Once one of its runs
// lacks the figure that the step shows, all of them are replaced by their recordings, so that
// estimates and measured times are not ranked together.
#pragma once
#include "tui/model/workspace.h"

// A row that makes the job needless: a recording, or an earlier run. NULL if there is none.
const record *replay_known_row(const workspace *w, const tab *t, const job *j, bool earlier_runs);
// Turns the step to recordings if a job's provisional row already shows that it will have to, which
// saves the wait for the check. Returns true if it did.
bool replay_early(const workspace *w, tab *t, const job *j, const record *provisional);
// The row to show in the step for `row`, which answers the job: itself, or its recording.
const record *replay_choose_row(const workspace *w, tab *t, const job *j, const record *row);
