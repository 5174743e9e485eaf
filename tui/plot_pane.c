#include "tui/plot_pane.h"

#include "export/recorded.h"
#include "tui/panes.h"
#include "tui/runner.h"
#include "tui/screen.h"
#include <stdlib.h>

#define SCALE_NAMES "auto,linear,log"

static const char *chosen(const tab *t, const char *name) {
    return record_has(&t->plot, name) ? record_get(&t->plot, name) : NULL;
}

static int chosen_from(const tab *t, const char *name, const char *list) {
    int position = text_position(list, record_get(&t->plot, name));
    return position < 0 ? 0 : position;
}

plot_choice plot_pane_choice(const tab *t) {
    return (plot_choice){.kind = (plot_kind)chosen_from(t, "kind", PLOT_KIND_NAMES),
                         .column = chosen(t, "column"),
                         .x = chosen(t, "x"),
                         .y = chosen(t, "y"),
                         .x_scale = (plot_scale)chosen_from(t, "x_scale", SCALE_NAMES),
                         .y_scale = (plot_scale)chosen_from(t, "y_scale", SCALE_NAMES),
                         .focus = ledger_shown(tab_ledger(t))};
}

static plot *current_plot(const console *c) {
    ledger *s = tab_ledger(c->tab);
    if (!s->plot) {
        plot_choice choice = plot_pane_choice(c->tab);
        s->plot = plot_build(s->rows.items, s->rows.count, console_catalogue(c), &choice);
    }
    return s->plot;
}

static void follow_cursor(console *c) {
    size_t row = plot_cursor_row(current_plot(c));
    if (row != NO_ROW)
        table_select(tab_ledger(c->tab)->table, row);
}

static void click_plot(console *c, int which) {
    (void)which;
    panes_focus(c, PANE_VIEW);
    plot_click(current_plot(c), c->click_x, c->click_y);
    follow_cursor(c);
}

void plot_pane_draw(console *c, const canvas *area, bool cursor) {
    plot_draw(current_plot(c), area, cursor);
    screen_hotspot(c, area, (rect){0, 0, area->width, area->height}, click_plot, 0);
}

void plot_pane_move(console *c, int right, int down) {
    plot_move(current_plot(c), right, clamp(down, -1000, 1000));
    follow_cursor(c);
}

// The first press of a plot's key only brings the plot into view.
static bool in_view(console *c) {
    bool seen = c->view == VIEW_PLOT && (c->layout.view.height || !c->runs_in_front);
    panes_show(c, VIEW_PLOT);
    return seen;
}

static void choose(console *c, const char *name, const char *value) {
    record_set(&c->tab->plot, name, value);
    ledger_forget_plot(tab_ledger(c->tab));
}

void plot_pane_next_kind(console *c, int which) {
    if (!in_view(c))
        return;
    int kinds = PLOT_KINDS - PLOT_LINES, at = (int)plot_kind_of(current_plot(c)) - PLOT_LINES;
    plot_kind kind = (plot_kind)(PLOT_LINES + (at + kinds + direction_of(which)) % kinds);
    choose(c, "kind", plot_kind_name(kind));
    const record *row = ledger_shown(tab_ledger(c->tab));
    if (kind == PLOT_TIMELINE && row && !row_recorded(row) && !record_has(row, "timeline"))
        runner_settings_changed(c); // only a run that is asked for one has a timeline
}

static void choose_next(console *c, const char *name, const char *now, const text_list *list) {
    size_t at = now ? text_list_find(list, now) : list->count;
    if (list->count && (list->count > 1 || at == list->count))
        choose(c, name, list->items[at + 1 < list->count ? at + 1 : 0]);
    else
        console_tell(c, "nothing else varies in these runs; s sweeps a parameter");
}

void plot_pane_next_column(console *c, int which) {
    (void)which;
    if (in_view(c))
        choose_next(c, "column", plot_settled(current_plot(c)).column,
                    plot_columns(current_plot(c)));
}

void plot_pane_next_axis(console *c, int which) {
    if (!in_view(c))
        return;
    plot_choice now = plot_settled(current_plot(c));
    choose_next(c, which ? "y" : "x", which ? now.y : now.x, plot_parameters(current_plot(c)));
}

void plot_pane_next_scale(console *c, int which) {
    (void)which;
    if (!in_view(c))
        return;
    plot_choice now = plot_settled(current_plot(c));
    bool log_x = now.x_scale == SCALE_LOG, log_y = now.y_scale == SCALE_LOG;
    if (now.kind == PLOT_LINES && log_y)
        log_x = !log_x;
    choose(c, "x_scale", now.kind != PLOT_LINES ? "" : log_x ? "log" : "linear");
    choose(c, "y_scale", log_y ? "linear" : "log");
}

static void show_recording(console *c, const char *title, record_list *rows) {
    ledger *s = ledger_new(title, console_catalogue(c));
    for (size_t i = 0; i < rows->count; i++)
        ledger_take(s, &rows->items[i], row_ok(&rows->items[i]));
    tab_set_aside(c->tab, s);
    panes_show(c, VIEW_PLOT);
}

// Shows the first set of the experiment after the one on show. False if there is none.
static bool show_next_recording(console *c) {
    const record *shown = ledger_shown(tab_ledger(c->tab));
    text_list names = {0};
    recorded_names(&names);
    size_t at = shown ? text_list_find(&names, record_get(shown, "recorded")) : names.count;
    bool found = false;
    for (at = at < names.count ? at + 1 : 0; !found && at < names.count; at++) {
        record_list rows = {0};
        found = recorded_load(names.items[at], &rows, &(failure){0}) && rows.count &&
                record_is(rows.items, "experiment", c->tab->name);
        if (found) {
            char *origin = row_origin(rows.items);
            char *title = text_format("%s, %s", names.items[at], origin);
            show_recording(c, title, &rows);
            free(title);
            free(origin);
        }
        record_list_free(&rows);
    }
    text_list_free(&names);
    return found;
}

void plot_pane_next_recording(console *c, int which) {
    (void)which;
    bool had_one = c->tab->aside != NULL;
    if (show_next_recording(c)) {
        console_tell(c, "R shows the next recording, and after the last your own runs");
    } else if (had_one) {
        tab_set_aside(c->tab, NULL);
        console_tell(c, "these are your own runs again");
    } else {
        console_tell(c, "there is no recording of %s", c->tab->name);
        return;
    }
    record_free(&c->tab->plot);
}
