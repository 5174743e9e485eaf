#include "tui/model/replay.h"

#include "export/recorded.h"
#include <math.h>

// Only a GPU's timeline has true lengths.
static bool has_figure(const record *row, const run_table *step, const job *j) {
    return j->timeline ? !row_emulated(row) && record_has(row, "timeline")
                       : row_ok(row) && !isnan(row_figure(row, run_table_column(step)));
}

// A recording must not hide a run that went wrong here.
static bool may_replace(const record *row) {
    return row_ok(row) || row_status(row) == WL_UNAVAILABLE;
}

// Several sets may have the same settings, and only some of them the figure.
static const record *find_recording(const workspace *w, const run_table *step, const job *j) {
    for (record_list rest = w->recorded;;) {
        const record *row = recorded_find_request(&rest, j->request, workspace_catalogue(w));
        if (!row || has_figure(row, step, j))
            return row;
        size_t passed = (size_t)(row - rest.items) + 1;
        rest.items += passed;
        rest.count -= passed;
    }
}

const record *replay_known_row(const workspace *w, const tab *t, const job *j, bool earlier_runs) {
    const run_table *step = t->temporary;
    const record *row = step->replayed || j->timeline ? find_recording(w, step, j) : NULL;
    if (row || !earlier_runs)
        return row;
    row = run_table_row(t->own, run_table_find(t->own, j->request, &w->device));
    bool lacking = row && ((j->timeline && !record_has(row, "timeline")) ||
                           (j->counts && !has_figure(row, step, j)));
    return lacking ? NULL : row;
}

static void replay_step(const workspace *w, tab *t) {
    const run_table *live = t->temporary;
    run_table *step = run_table_new("Recorded runs of this step", workspace_catalogue(w));
    step->replayed = true;
    step->choice = record_copy(&live->choice);
    step->plot_start = live->plot_start;
    for (const record *row = live->rows.items; row < live->rows.items + live->rows.count; row++) {
        job j = {.request = record_get(row, "request")};
        const record *recording = may_replace(row) ? find_recording(w, step, &j) : NULL;
        record copy = record_copy(recording ? recording : row);
        record_set(&copy, "request", j.request);
        run_table_take(step, &copy, true);
    }
    tab_set_temporary(t, step);
}

bool replay_early(const workspace *w, tab *t, const job *j, const record *provisional) {
    const char *column = run_table_column(t->temporary);
    bool estimable =
        (text_ends(column, "_us") || text_ends(column, "_per_s")) && !text_equal(column, "cpu_us");
    if (!estimable || !row_emulated(provisional) || !isnan(row_figure(provisional, column)) ||
        !find_recording(w, t->temporary, j))
        return false;
    if (!t->temporary->replayed)
        replay_step(w, t);
    return true;
}

const record *replay_choose_row(const workspace *w, tab *t, const job *j, const record *row) {
    if (!may_replace(row) || has_figure(row, t->temporary, j))
        return row;
    const record *recording = find_recording(w, t->temporary, j);
    if (recording && !t->temporary->replayed)
        replay_step(w, t);
    return recording ? recording : row;
}
