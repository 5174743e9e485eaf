#include "tui/actions/actions.h"

#include "export/recorded.h"
#include "tui/panes/plot_pane.h"
#include "views/convergence.h"
#include <stdlib.h>

// The first press of a plot's key only brings the plot into view.
static bool in_view(console *c) {
    bool seen = c->view == VIEW_PLOT && (c->layout.view.height || !c->runs_in_front);
    navigate_show(c, VIEW_PLOT);
    return seen;
}

static void choose(console *c, const char *name, const char *value) {
    record_set(&tab_runs(c->work->tab)->choice, name, value);
    run_table_forget_plot(tab_runs(c->work->tab));
}

void plots_next_kind(console *c, int which) {
    if (!in_view(c))
        return;
    int kinds = PLOT_KINDS - PLOT_LINES,
        at = (int)plot_kind_of(plot_pane_plot(c->work)) - PLOT_LINES;
    plot_kind kind = (plot_kind)(PLOT_LINES + (at + kinds + direction_of(which)) % kinds);
    choose(c, "kind", plot_kind_name(kind));
    const record *row = tab_shown(c->work->tab);
    if (kind == PLOT_TIMELINE && row && !row_recorded(row) && !record_has(row, "timeline"))
        runner_run(&c->runner); // only a run that is asked for one has a timeline
    if (kind == PLOT_TIMELINE && row && row_emulated(row) && !c->work->in_lesson &&
        tab_has_recordings(c->work->tab))
        notify(c->work, "only a GPU gives a timeline its lengths; R shows a real card's results");
}

static void choose_next(console *c, const char *name, const char *now, const text_list *list) {
    size_t at = now ? text_list_find(list, now) : list->count;
    if (list->count && (list->count > 1 || at == list->count))
        choose(c, name, list->items[at + 1 < list->count ? at + 1 : 0]);
    else
        notify(c->work, "nothing else varies in these runs; s sweeps a parameter");
}

// The most telling columns come first. On a GPU, the counted ones are filled by the next sweep.
void plots_next_column(console *c) {
    if (!in_view(c))
        return;
    const plot *p = plot_pane_plot(c->work);
    const text_list *filled = plot_columns(p);
    const record *row = tab_shown(c->work->tab);
    bool countable = row && row_time_origin(row) == TIME_MEASURED;
    text_list first = {0}, columns = {0};
    const char *settling = row && c->work->tab->swept && parameter_refines(c->work->tab->swept)
                               ? convergence_column(row)
                               : NULL;
    if (settling && !text_equal(settling, "result"))
        text_list_add(&first, settling);
    if (settling)
        text_list_add(&first, "result");
    text_list_split(&first, "time_us,gb_per_s,gflop_per_s,sectors,bank_conflicts,total_us", ",");
    for (size_t i = 0; i < first.count; i++)
        if (text_list_find(filled, first.items[i]) < filled->count ||
            (countable && column_is_counted(first.items[i])))
            text_list_add(&columns, first.items[i]);
    for (size_t i = 0; i < filled->count; i++)
        if (text_list_find(&first, filled->items[i]) == first.count)
            text_list_add(&columns, filled->items[i]);
    const run_table *s = tab_runs(c->work->tab);
    choose_next(c, "column", run_table_column(s), &columns);
    if (countable && column_is_counted(run_table_column(s)) &&
        !record_has(row, run_table_column(s)))
        notify(c->work, "a sweep (s) counts %s while it is the plot's measure",
               run_table_column(s));
    text_list_free(&first);
    text_list_free(&columns);
}

void plots_next_axis(console *c, int which) {
    if (!in_view(c))
        return;
    plot_choice now = plot_settled(plot_pane_plot(c->work));
    choose_next(c, which ? "y" : "x", which ? now.y : now.x,
                plot_parameters(plot_pane_plot(c->work)));
}

void plots_next_scale(console *c) {
    if (!in_view(c))
        return;
    plot_choice now = plot_settled(plot_pane_plot(c->work));
    bool log_x = now.x_scale == SCALE_LOG, log_y = now.y_scale == SCALE_LOG;
    if (now.kind == PLOT_LINES && log_y)
        log_x = !log_x;
    choose(c, "x_scale", now.kind != PLOT_LINES ? "" : log_x ? "log" : "linear");
    choose(c, "y_scale", log_y ? "linear" : "log");
}

static void show_recording(console *c, const text_list *sets, size_t at) {
    record_list rows = {0};
    failure why = {0};
    if (!recorded_load(sets->items[at], &rows, &why) || !rows.count) {
        notify_problem(c->work, "%s", why.text);
        return;
    }
    char *origin = row_origin(rows.items), *title = text_format("%s, %s", sets->items[at], origin);
    run_table *s = run_table_new(title, workspace_catalogue(c->work));
    for (size_t i = 0; i < rows.count; i++)
        run_table_take(s, &rows.items[i], true);
    char *request = tab_request(c->work->tab);
    const record *same = recorded_find_request(&s->rows, request, workspace_catalogue(c->work));
    run_table_show(s, same ? (size_t)(same - s->rows.items) : NO_ROW);
    free(request);
    tab_set_temporary(c->work->tab, s);
    navigate_show(c, VIEW_PLOT);
    notify(c->work, "recording %zu of %zu; R shows the next, and Esc your own runs", at + 1,
           sets->count);
    free(title);
    free(origin);
    record_list_free(&rows);
}

void plots_next_recording(console *c) {
    text_list sets = {0};
    tab_recordings(c->work->tab, &sets);
    const record *shown = c->work->tab->temporary ? run_table_shown(c->work->tab->temporary) : NULL;
    size_t at = shown ? text_list_find(&sets, record_get(shown, "recorded")) + 1 : 0;
    if (at < sets.count)
        show_recording(c, &sets, at);
    else if (shown)
        plots_leave_recording(c);
    else
        notify(c->work, "there is no recording of %s", c->work->tab->name);
    text_list_free(&sets);
}

void plots_leave_recording(console *c) {
    tab_set_temporary(c->work->tab, NULL);
    notify(c->work, "these are your own runs again");
}
