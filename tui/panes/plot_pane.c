#include "tui/panes/plot_pane.h"

#define SCALE_NAMES "auto,linear,log"

static const char *chosen(const run_table *s, const char *name) {
    return record_has(&s->choice, name) ? record_get(&s->choice, name) : NULL;
}

static int chosen_from(const run_table *s, const char *name, const char *list) {
    return clamp(text_position(list, record_get(&s->choice, name)), 0, PLOT_KINDS);
}

plot_choice plot_pane_choice(const run_table *s) {
    return (plot_choice){.kind = (plot_kind)chosen_from(s, "kind", PLOT_KIND_NAMES),
                         .column = chosen(s, "column"),
                         .x = chosen(s, "x"),
                         .y = chosen(s, "y"),
                         .x_scale = (plot_scale)chosen_from(s, "x_scale", SCALE_NAMES),
                         .y_scale = (plot_scale)chosen_from(s, "y_scale", SCALE_NAMES),
                         .focus = run_table_shown(s),
                         .left_out = run_table_left_out(s)};
}

plot *plot_pane_plot(const workspace *w) {
    run_table *s = tab_runs(w->tab);
    if (!s->plot) {
        plot_choice choice = plot_pane_choice(s);
        record_list rows = run_table_plotted(s);
        s->plot_first = s->rows.count - rows.count;
        s->plot = plot_build(rows.items, rows.count, workspace_catalogue(w), &choice);
    }
    return s->plot;
}

void plot_pane_follow_cursor(const workspace *w) {
    run_table *s = tab_runs(w->tab);
    size_t row = plot_cursor_row(plot_pane_plot(w));
    if (row != NO_ROW)
        table_select(s->table, s->plot_first + row);
}

void plot_pane_draw(const workspace *w, hotspots *spots, const canvas *area, bool cursor) {
    plot_draw(plot_pane_plot(w), area, cursor);
    hotspot_cover(spots, area, CLICK_PLOT);
}
