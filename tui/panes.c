#include "tui/panes.h"

#include "lab/model/settings.h"
#include "tui/code_pane.h"
#include "tui/dialog.h"
#include "tui/form.h"
#include "tui/log_pane.h"
#include "tui/plot_pane.h"
#include "tui/runner.h"
#include <stdlib.h>

enum { FAR = 1 << 24 }; // lines: more than any pane has

void panes_show(console *c, view v) {
    c->view = v;
    c->runs_in_front = false;
    if (c->focus == PANE_RUNS && !c->layout.view.height)
        c->focus = PANE_VIEW;
}

void panes_focus(console *c, pane p) {
    c->focus = p;
    if (p != PANE_FORM)
        c->runs_in_front = p == PANE_RUNS;
}

void panes_pick_tab(console *c, int which) {
    if ((size_t)which < c->tab_count)
        c->tab = c->tabs[which];
}

void panes_next_tab(console *c, int which) {
    int count = (int)c->tab_count, at = 0;
    while (c->tabs[at] != c->tab)
        at++;
    panes_pick_tab(c, (at + count + direction_of(which)) % count);
}

void panes_next_focus(console *c, int which) {
    if (c->focus == PANE_RUNS) // a big plot now catches up with the selection
        ledger_forget_plot(tab_ledger(c->tab));
    panes_focus(c, (pane)((c->focus + PANES + direction_of(which)) % PANES));
}

void panes_pick_view(console *c, int which) { panes_show(c, (view)which); }

void panes_next_view(console *c, int which) {
    bool hidden = c->runs_in_front && !c->layout.view.height;
    panes_show(c, hidden ? c->view : (view)((c->view + VIEWS + direction_of(which)) % VIEWS));
}

void panes_explain(console *c, int which) {
    (void)which;
    panes_show(c, c->view == VIEW_EXPLAIN ? VIEW_RESULT : VIEW_EXPLAIN);
}

void panes_enlarge(console *c, int which) {
    (void)which;
    c->enlarged = !c->enlarged;
    if (!c->player.lesson)
        c->runs_in_front = c->focus == PANE_RUNS;
}

static void move(console *c, pane p, int right, int down) {
    if (p == PANE_FORM) {
        form_move(c->tab, down);
    } else if (p == PANE_RUNS || c->view == VIEW_RESULT) {
        ledger_move(tab_ledger(c->tab), down);
    } else if (c->view == VIEW_PLOT) {
        plot_pane_move(c, right, down);
    } else if (c->view == VIEW_LOG) {
        log_move(&c->log, down);
    } else {
        code_move(c, right, down);
    }
}

static pane paged_pane(const console *c) {
    bool scrolls = c->view == VIEW_SOURCE || c->view == VIEW_EXPLAIN || c->view == VIEW_LOG;
    return c->focus == PANE_FORM && scrolls ? PANE_VIEW : c->focus;
}

void panes_line(console *c, int which) { move(c, c->focus, 0, direction_of(which)); }

void panes_sideways(console *c, int which) { move(c, PANE_VIEW, direction_of(which), 0); }

void panes_page(console *c, int which) {
    pane p = paged_pane(c);
    int lines = clamp((p == PANE_RUNS ? c->layout.runs : c->layout.view).height - 3, 1, FAR);
    bool by_finding = p == PANE_VIEW && c->view == VIEW_EXPLAIN;
    move(c, p, 0, direction_of(which) * (by_finding ? 1 : lines));
}

void panes_end(console *c, int which) { move(c, paged_pane(c), 0, direction_of(which) * FAR); }

static pane pane_at(const console *c, int x, int y) {
    if (rect_holds(c->layout.form, x, y) || rect_holds(c->layout.strip, x, y))
        return PANE_FORM;
    return rect_holds(c->layout.view, x, y)   ? PANE_VIEW
           : rect_holds(c->layout.runs, x, y) ? PANE_RUNS
                                              : PANES;
}

void panes_wheel(console *c, int x, int y, int direction) {
    pane p = pane_at(c, x, y);
    bool text = p == PANE_VIEW && (c->view == VIEW_SOURCE || c->view == VIEW_LOG);
    if (p != PANES)
        move(c, p, 0, direction * (text ? 3 : 1));
}

void panes_click(console *c, int x, int y) {
    for (int i = c->hotspot_count; i-- > 0;) {
        hotspot spot = c->hotspots[i];
        if (rect_holds(spot.area, x, y)) {
            c->click_x = x - spot.area.x;
            c->click_y = y - spot.area.y;
            c->hotspot_count = 0; // they may be out of date until the next drawing
            spot.act(c, spot.which);
            return;
        }
    }
    if (pane_at(c, x, y) != PANES)
        panes_focus(c, pane_at(c, x, y));
}

static const record *shown_row(console *c) {
    const record *row = ledger_shown(tab_ledger(c->tab));
    if (!row)
        console_tell(c, "there is no run yet; r makes one");
    return row;
}

void panes_restore(console *c, int which) {
    (void)which;
    const record *row = shown_row(c);
    failure why = {0};
    if (!row)
        return;
    if (!form_restore(c->tab, row, &why)) {
        console_warn(c, "its settings cannot be restored: %s", why.text);
        return;
    }
    c->focus = PANE_FORM;
    console_tell(c, "the form has the settings of run %zu; r runs them again",
                 table_selected(tab_ledger(c->tab)->table) + 1);
}

void panes_pin(console *c, int which) {
    (void)which;
    ledger *s = tab_ledger(c->tab);
    const record *row = shown_row(c);
    size_t at = table_selected(s->table);
    if (row && s->pinned == at) {
        s->pinned = NO_ROW;
        console_tell(c, "the baseline is the experiment's own again");
    } else if (row && row_ok(row)) {
        s->pinned = at;
        console_tell(c, "run %zu is the baseline for its problem; b on it undoes that", at + 1);
    } else if (row) {
        console_warn(c, "only a run that is ok can be the baseline");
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

void panes_command(console *c, int which) {
    (void)which;
    const record *row = shown_row(c);
    if (!row)
        return;
    char *command = row_command(row);
    text_replace(&command, fold_command(command, c->layout.header.width - 4));
    char *title = text_format("To repeat run %zu", table_selected(tab_ledger(c->tab)->table) + 1);
    dialog_show(c, title, command);
    free(title);
    free(command);
}

void panes_sort(console *c, int which) {
    table_sort_step(tab_ledger(c->tab)->table, direction_of(which));
}

void panes_reverse(console *c, int which) {
    (void)which;
    table_sort_step(tab_ledger(c->tab)->table, 0);
}
