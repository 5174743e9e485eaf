#include "tui/plot_pane.h"

#include "export/recorded.h"
#include "tui/panes.h"
#include "tui/runner.h"
#include "tui/screen.h"
#include <stdlib.h>

#define SCALE_NAMES "auto,linear,log"

static const char *chosen(const tab *t, const char *name) {
    return record_has(&tab_ledger(t)->choice, name) ? record_get(&tab_ledger(t)->choice, name)
                                                    : NULL;
}

static int chosen_from(const tab *t, const char *name, const char *list) {
    int position = text_position(list, record_get(&tab_ledger(t)->choice, name));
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
        record_list rows = ledger_plotted(s);
        s->plot_first = s->rows.count - rows.count;
        s->plot = plot_build(rows.items, rows.count, console_catalogue(c), &choice);
    }
    return s->plot;
}

static void follow_cursor(console *c) {
    ledger *s = tab_ledger(c->tab);
    size_t row = plot_cursor_row(current_plot(c));
    if (row != NO_ROW)
        table_select(s->table, s->plot_first + row);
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
    record_set(&tab_ledger(c->tab)->choice, name, value);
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
        runner_run(c, 0); // only a run that is asked for one has a timeline
    if (kind == PLOT_ROOFLINE && row && row_emulated(row) && !c->player.lesson &&
        plot_pane_has_recordings(c->tab))
        console_tell(c, "R shows results from a real card, which have a roofline");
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

// The sets of the experiment, starting with the one that is most like its own plot.
static void list_recordings(const tab *t, text_list *sets) {
    text_list all = {0};
    recorded_names(&all);
    char *prefix = text_format("%s-", t->name);
    char *alike = text_format("%s%s", prefix, t->swept ? t->swept : "ladder");
    if (text_list_find(&all, alike) == all.count)
        text_replace(&alike, text_format("%sladder", prefix));
    size_t first = text_list_find(&all, alike);
    for (size_t i = 0; i < all.count; i++)
        if (text_starts(all.items[(first + i) % all.count], prefix))
            text_list_add(sets, all.items[(first + i) % all.count]);
    free(alike);
    free(prefix);
    text_list_free(&all);
}

bool plot_pane_has_recordings(const tab *t) {
    text_list sets = {0};
    list_recordings(t, &sets);
    bool some = sets.count > 0;
    text_list_free(&sets);
    return some;
}

static void show_recording(console *c, const text_list *sets, size_t at) {
    record_list rows = {0};
    failure why = {0};
    if (!recorded_load(sets->items[at], &rows, &why) || !rows.count) {
        console_warn(c, "%s", why.text);
        return;
    }
    char *origin = row_origin(rows.items), *title = text_format("%s, %s", sets->items[at], origin);
    ledger *s = ledger_new(title, console_catalogue(c));
    for (size_t i = 0; i < rows.count; i++)
        ledger_take(s, &rows.items[i], true);
    tab_set_aside(c->tab, s);
    panes_show(c, VIEW_PLOT);
    console_tell(c, "recording %zu of %zu; R shows the next, and Esc your own runs", at + 1,
                 sets->count);
    free(title);
    free(origin);
    record_list_free(&rows);
}

void plot_pane_next_recording(console *c, int which) {
    (void)which;
    text_list sets = {0};
    list_recordings(c->tab, &sets);
    const record *shown = c->tab->aside ? ledger_shown(c->tab->aside) : NULL;
    size_t at = shown ? text_list_find(&sets, record_get(shown, "recorded")) + 1 : 0;
    if (at < sets.count)
        show_recording(c, &sets, at);
    else if (shown)
        plot_pane_leave_recording(c);
    else
        console_tell(c, "there is no recording of %s", c->tab->name);
    text_list_free(&sets);
}

void plot_pane_leave_recording(console *c) {
    tab_set_aside(c->tab, NULL);
    console_tell(c, "these are your own runs again");
}
