#include "tui/actions/actions.h"

#include "lab/model/settings.h"
#include <stdlib.h>

void runs_start(console *c) { runner_run(&c->runner); }

void runs_toggle_live(console *c) {
    c->work->live = !c->work->live;
    notify(c->work, c->work->live ? "live: every change runs" : "manual: r runs");
    if (!workspace_current_row(c->work))
        runner_settings_changed(&c->runner);
}

void runs_escape(console *c) {
    runner *r = &c->runner;
    if (r->series) {
        series_progress p = series_measure(r->series);
        notify(c->work, "cancelled after %zu of %zu runs, which are kept", p.done, p.total);
    } else if (r->task != TASK_NONE) {
        notify(c->work, "cancelled");
    } else if (c->work->tab->temporary && !c->lesson.lesson && !c->enlarged) {
        plots_leave_recording(c);
    } else if (!c->work->tab->wants_run) {
        c->enlarged = false;
        c->focus = PANE_FORM;
    }
    runner_stop(r);
}

static const record *shown_row(console *c) {
    const record *row = tab_shown(c->work->tab);
    if (!row)
        notify(c->work, "there is no run yet; r makes one");
    return row;
}

void runs_restore(console *c) {
    const record *row = shown_row(c);
    failure why = {0};
    if (!row)
        return;
    if (!tab_restore(c->work->tab, row, &why)) {
        notify_problem(c->work, "its settings cannot be restored: %s", why.text);
        return;
    }
    c->focus = PANE_FORM;
    notify(c->work, "the form has the settings of run %zu; r runs them again",
           tab_shown_number(c->work->tab));
}

void runs_pin(console *c) {
    run_table *s = tab_runs(c->work->tab);
    const record *row = shown_row(c);
    size_t at = table_selected(s->table);
    if (row && s->pinned == at) {
        s->pinned = NO_ROW;
        notify(c->work, "the baseline is the experiment's own again");
    } else if (row && row_ok(row)) {
        s->pinned = at;
        notify(c->work, "run %zu is the baseline for its problem; b on it undoes that", at + 1);
    } else if (row) {
        notify_problem(c->work, "only a run that is ok can be the baseline");
    }
}

// Breaks a command between its words, with backslashes, so that it can be pasted as it stands.
static char *fold_command(const char *command, int width) {
    char *folded = text_copy("");
    for (int column = 0; *command;) {
        size_t size = 0;
        for (bool quoted = false; command[size] && (quoted || command[size] != ' '); size++) {
            quoted ^= command[size] == '\'';
            size += !quoted && command[size] == '\\' && command[size + 1];
        }
        bool breaks = column && column + (int)size + 3 > width;
        const char *joint = breaks ? " \\\n" : column ? " " : "";
        text_replace(&folded, text_format("%s%s%.*s", folded, joint, (int)size, command));
        column = (breaks || !column ? 0 : column + 1) + (int)size;
        command += size + (command[size] != 0);
    }
    return folded;
}

void runs_command(console *c) {
    const record *row = shown_row(c);
    if (!row)
        return;
    char *command = row_command(row);
    text_replace(&command, fold_command(command, c->layout.header.width - 4));
    char *title = text_format("To repeat run %zu", tab_shown_number(c->work->tab));
    dialog_show(&c->dialog, title, command);
    free(title);
    free(command);
}

void runs_sort(console *c, int which) {
    table_sort_step(tab_runs(c->work->tab)->table, direction_of(which));
}

void runs_reverse(console *c) { table_sort_step(tab_runs(c->work->tab)->table, 0); }
