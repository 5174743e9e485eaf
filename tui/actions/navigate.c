#include "tui/actions/actions.h"

#include "tui/panes/plot_pane.h"

enum { FAR = 1 << 24 }; // lines: more than any pane has

void navigate_show(console *c, view v) {
    c->view = v;
    c->runs_in_front = false;
    if (c->focus == PANE_RUNS && !c->layout.view.height)
        c->focus = PANE_VIEW;
}

void navigate_focus(console *c, pane p) {
    c->focus = p;
    if (p != PANE_FORM)
        c->runs_in_front = p == PANE_RUNS;
}

void navigate_pick_tab(console *c, int which) {
    if ((size_t)which < c->work->tab_count)
        c->work->tab = c->work->tabs[which];
}

void navigate_next_tab(console *c, int which) {
    int count = (int)c->work->tab_count, at = 0;
    while (c->work->tabs[at] != c->work->tab)
        at++;
    navigate_pick_tab(c, (at + count + direction_of(which)) % count);
}

void navigate_next_focus(console *c, int which) {
    if (c->focus == PANE_RUNS) // a big plot now catches up with the selection
        run_table_forget_plot(tab_runs(c->work->tab));
    navigate_focus(c, (pane)((c->focus + PANES + direction_of(which)) % PANES));
}

void navigate_next_view(console *c, int which) {
    bool hidden = c->runs_in_front && !c->layout.view.height;
    navigate_show(c, hidden ? c->view : (view)((c->view + VIEWS + direction_of(which)) % VIEWS));
}

void navigate_explain(console *c) {
    navigate_show(c, c->view == VIEW_EXPLAIN ? VIEW_RESULT : VIEW_EXPLAIN);
}

void navigate_difference(console *c) {
    c->source.difference = c->view != VIEW_SOURCE || !c->source.difference;
    navigate_show(c, VIEW_SOURCE);
}

void navigate_enlarge(console *c) {
    c->enlarged = !c->enlarged;
    if (!c->lesson.lesson)
        c->runs_in_front = c->focus == PANE_RUNS;
}

void navigate_within(console *c, pane p, int right, int down) {
    if (p == PANE_FORM) {
        tab *t = c->work->tab;
        t->selected = clamp(t->selected + down, 0, (int)t->experiment->parameter_count - 1);
    } else if (p == PANE_RUNS || c->view == VIEW_RESULT) {
        run_table_move(tab_runs(c->work->tab), down);
    } else if (c->view == VIEW_PLOT) {
        plot_move(plot_pane_plot(c->work), right, clamp(down, -1000, 1000));
        plot_pane_follow_cursor(c->work);
    } else if (c->view == VIEW_LOG) {
        log_pane_move(&c->log, &c->runner.log, down);
    } else if (c->view == VIEW_SOURCE && c->source.listing) {
        listing_move(c->source.listing, down, 8L * right);
    } else if (c->view == VIEW_EXPLAIN && c->explain.explanation) {
        explanation_move(c->explain.explanation, down + right);
    }
}

static pane paged_pane(const console *c) {
    bool scrolls = c->view == VIEW_SOURCE || c->view == VIEW_EXPLAIN || c->view == VIEW_LOG;
    return c->focus == PANE_FORM && scrolls ? PANE_VIEW : c->focus;
}

void navigate_line(console *c, int which) { navigate_within(c, c->focus, 0, direction_of(which)); }

void navigate_sideways(console *c, int which) {
    navigate_within(c, PANE_VIEW, direction_of(which), 0);
}

void navigate_page(console *c, int which) {
    pane p = paged_pane(c);
    int lines = clamp((p == PANE_RUNS ? c->layout.runs : c->layout.view).height - 3, 1, FAR);
    bool by_finding = p == PANE_VIEW && c->view == VIEW_EXPLAIN;
    navigate_within(c, p, 0, direction_of(which) * (by_finding ? 1 : lines));
}

void navigate_end(console *c, int which) {
    navigate_within(c, paged_pane(c), 0, direction_of(which) * FAR);
}
