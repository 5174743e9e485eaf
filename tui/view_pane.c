#include "tui/view_pane.h"

#include "export/recorded.h"
#include "tui/panes/plot_pane.h"
#include "views/format.h"
#include "views/result.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    PROGRESS_CELLS = 8,
    RESULT_LINES = 8, // over another view, in a pane of at least TALL_PANE lines
    TALL_PANE = 26,
    PADDED_PANE = 82, // a narrower one gives Explain its margins too
    LEAST_PLOT_LINES = 9,
};

static char *progress_text(const console *c, double *share) {
    const runner *r = &c->runner;
    const char *stage = record_get(&r->progress, "stage");
    *share = record_number(&r->progress, "share");
    double seconds = floor((wl_now_us() - r->started_us) / 1e6);
    if (!r->series)
        return text_format("%s%s%s%s",
                           r->task == TASK_BASELINE ? "baseline: "
                           : r->task == TASK_TRACE  ? "trace: "
                                                    : "",
                           *stage ? stage : "starting", seconds > 0 ? ", " : "",
                           seconds > 0 ? format_duration(seconds).text : "");
    series_progress p = series_measure(r->series);
    *share = p.total ? (double)p.done / (double)p.total : 0;
    bool timed = isfinite(p.seconds_left);
    return text_format("%s %zu/%zu%s%s%s", r->tuning ? "tune" : "sweep", p.done, p.total,
                       timed ? ", " : "", timed ? format_duration(p.seconds_left).text : "",
                       timed ? " left" : "");
}

bool view_draw_progress(const console *c, const canvas *area) {
    if (c->runner.task == TASK_NONE)
        return false;
    double share;
    char *text = progress_text(c, &share);
    canvas line = canvas_part(area, 1, area->height - 1, area->width - 2, area->height > 1);
    int x = canvas_textf(&line, 0, 0, ROLE_ACCENT | STYLE_BOLD, " %s ", text);
    free(text);
    if (isfinite(share)) {
        for (int i = 0; i < PROGRESS_CELLS; i++)
            canvas_text(&line, x + i, 0, ROLE_FAINT, "·");
        canvas_bar(&line, x, 0, fmin(share, 1) * PROGRESS_CELLS, ROLE_ACCENT);
        x = canvas_text(&line, x + PROGRESS_CELLS, 0, ROLE_PLAIN, " ");
    }
    if (x + 13 <= line.width)
        canvas_text(&line, x, 0, ROLE_FAINT, " Esc cancels ");
    return true;
}

static const record *result_row(const console *c) {
    const tab *t = c->work->tab;
    return t->provisional.size ? &t->provisional : tab_shown(t);
}

// A result of another variant than the form's says so first. Returns the lines that it used.
static int draw_other_variant(const console *c, const record *row, const canvas *area) {
    const char *ours = tab_variant(c->work->tab)->name;
    if (record_is(row, "variant", ours))
        return 0;
    int x = canvas_text(area, 0, 0, ROLE_ACCENT | STYLE_BOLD, record_get(row, "variant"));
    canvas_textf(area, x, 0, ROLE_FAINT, ", not the form's %s", ours);
    return 1;
}

// Returns the lines that it used.
static int draw_result(const console *c, const canvas *area) {
    const catalogue *all = workspace_catalogue(c->work);
    const record *row = result_row(c);
    if (!row) {
        bool busy = c->runner.task != TASK_NONE;
        int y = canvas_wrap(area, 0, STYLE_BOLD, c->work->tab->experiment->title) + 1;
        return y + canvas_wrap(area, y, ROLE_PLAIN,
                               busy ? "The first run is on its way." : "Press r to run it.");
    }
    result_view v = {.row = row, .provisional = row == &c->work->tab->provisional};
    v.baseline = workspace_baseline(c->work, row);
    const run_table *s = tab_runs(c->work->tab);
    const record *traced = v.provisional ? NULL : &s->traced[row - s->rows.items];
    if (traced && traced->size) {
        v.row = traced;
        v.baseline = v.baseline == row ? traced : v.baseline;
    }
    v.recorded = row_emulated(row) ? recorded_find(&c->work->recorded, row, all) : NULL;
    if (v.recorded && v.baseline)
        v.recorded_baseline = recorded_find(&c->work->recorded, v.baseline, all);
    int y = draw_other_variant(c, row, area);
    canvas rest = canvas_part(area, 0, y, area->width, area->height - y);
    return y + result_draw(&v, &rest);
}

static char *result_caption(const console *c) {
    const record *row = result_row(c);
    if (!row || row == &c->work->tab->provisional)
        return text_copy("");
    char *request = tab_request(c->work->tab);
    bool current = record_is(row, "request", request);
    free(request);
    return text_format("run %zu, %s%s", tab_shown_number(c->work->tab), record_get(row, "variant"),
                       current ? "" : ": not the form's settings");
}

static char *plot_caption(const console *c) {
    const run_table *s = tab_runs(c->work->tab);
    const char *hint = c->focus == PANE_FORM ? "Tab for the cursor" : "";
    if (!s->plot_first)
        return text_copy(hint);
    return text_format("from run %zu on%s%s", s->plot_first + 1, *hint ? "; " : "", hint);
}

// The last lines of it that fit under a heading. Returns the lines that it used, and a blank one.
static int draw_printed(const char *text, const char *message, const canvas *area, int y) {
    text_list lines = {0};
    text_list_split(&lines, text ? text : "", "\n");
    bool quoted = lines.count == 1 && strstr(message, lines.items[0]);
    int count = quoted ? 0 : clamp((int)lines.count, 0, area->height - y - 1);
    if (count)
        canvas_text(area, 0, y, ROLE_FAINT, "It printed (the Log has all of it):");
    for (int i = 0; i < count; i++)
        canvas_field(area, 0, y + 1 + i, area->width, ALIGN_LEFT, ROLE_PLAIN,
                     lines.items[lines.count - count + i]);
    text_list_free(&lines);
    return count ? count + 2 : 0;
}

// What room the result leaves goes to the run's output, the idea of its variant, and then the plot.
static void draw_result_view(console *c, const canvas *area) {
    int y = draw_result(c, area) + 1;
    const record *row = result_row(c);
    const run_table *s = tab_runs(c->work->tab);
    bool provisional = row == &c->work->tab->provisional;
    if (row && !provisional)
        y += draw_printed(s->printed[row - s->rows.items], record_get(row, "message"), area, y);
    const variant_info *v =
        row ? catalogue_variant(c->work->tab->experiment, record_get(row, "variant"), NULL) : NULL;
    if (!v || (!row_ok(row) && !provisional))
        return;
    char *idea = text_format("%s: %s", v->name, v->idea);
    if (v->origin != ORIGIN_PROGRAM && y + wrapped_lines(idea, area->width) <= area->height)
        y += canvas_wrap(area, y, ROLE_FAINT, idea) + 1;
    free(idea);
    canvas rest = canvas_part(area, 0, y, area->width, area->height - y);
    size_t runs = run_table_plotted(s).count; // the result's bars show two already
    bool beside = c->layout.side.width && !*v->source;
    if (!beside && rest.height >= LEAST_PLOT_LINES && runs > 2 && runs <= QUICK_PLOT_ROWS)
        plot_pane_draw(c->work, &c->spots, &rest, false);
}

// Returns the caption, which the caller frees.
static char *draw_content(console *c, canvas inside) {
    bool has_result = c->view == VIEW_RESULT || c->view == VIEW_EXPLAIN;
    if (!has_result && inside.height >= TALL_PANE && !c->enlarged) {
        canvas top = canvas_part(&inside, 1, 0, inside.width - 2, RESULT_LINES);
        draw_result(c, &top);
        for (int x = 0; x < inside.width; x++)
            canvas_text(&inside, x, RESULT_LINES, ROLE_FAINT, "─");
        char *caption = result_caption(c);
        top = canvas_part(&inside, 0, 0, inside.width, RESULT_LINES + 1);
        pane_caption(&top, ROLE_FAINT, caption);
        free(caption);
        inside = canvas_part(&inside, 0, RESULT_LINES + 1, inside.width,
                             inside.height - RESULT_LINES - 1);
    }
    canvas text = canvas_part(&inside, 1, 0, inside.width - 2, inside.height);
    switch (c->view) {
    case VIEW_SOURCE:
        return source_pane_draw(&c->source, &c->runner,
                                c->focus == PANE_RUNS ? tab_shown(c->work->tab) : NULL, &inside);
    case VIEW_EXPLAIN:
        return explain_pane_draw(&c->explain, &c->runner, &c->spots,
                                 inside.width >= PADDED_PANE ? &text : &inside);
    case VIEW_LOG:
        log_pane_draw(&c->log, &c->runner.log, &text);
        return text_copy(c->log.back ? "End shows the latest" : "");
    case VIEW_PLOT:
        plot_pane_draw(c->work, &c->spots, &text, c->focus != PANE_FORM);
        return plot_caption(c);
    default:
        draw_result_view(c, &text);
        return result_caption(c);
    }
}

static void draw_view_tabs(console *c, const canvas *area) {
    static const char *const names[VIEWS] = {"Result", "Plot", "Source", "Explain", "Log"};
    canvas line = canvas_part(area, 1, 0, area->width - 2, 1);
    for (int v = 0, x = 0; v < VIEWS; v++) {
        bool shown = v == (int)c->view;
        if (!shown && line.width < 36)
            continue;
        style s = !shown ? ROLE_PLAIN : STYLE_BOLD | (c->focus == PANE_VIEW ? ROLE_ACCENT : 0);
        hotspot_add(&c->spots, &line, (rect){x, 0, text_width(names[v]) + 2, 1}, CLICK_VIEW, v);
        x = canvas_textf(&line, x, 0, s, shown ? "[%s]" : " %s ", names[v]);
    }
}

void view_draw(console *c, const canvas *area) {
    canvas inside = pane_frame(area, c->focus == PANE_VIEW, NULL);
    draw_view_tabs(c, area);
    if (c->lesson.asking && c->view != VIEW_SOURCE) {
        lesson_pane_draw_prompt(&inside);
        view_draw_progress(c, area);
        return;
    }
    char *caption = draw_content(c, inside);
    if (!view_draw_progress(c, area))
        pane_caption(area, ROLE_FAINT, caption);
    free(caption);
}

void view_draw_side(console *c, const canvas *area) {
    const record *row = c->lesson.asking ? NULL : result_row(c); // costs may be the answer
    const variant_info *v =
        row ? catalogue_variant(c->work->tab->experiment, record_get(row, "variant"), NULL) : NULL;
    bool library = v && !*v->source && c->view == VIEW_RESULT;
    canvas inside = pane_frame(area, false, library ? "Plot" : NULL);
    if (library) { // it has no source to show
        inside = canvas_part(&inside, 1, 0, inside.width - 2, inside.height);
        if (run_table_plotted(tab_runs(c->work->tab)).count <= QUICK_PLOT_ROWS)
            plot_pane_draw(c->work, &c->spots, &inside, false);
        return;
    }
    char *caption = row && row == tab_shown(c->work->tab)
                        ? cost_pane_draw(&c->costs, &c->tracer, c->work, &inside)
                        : NULL;
    canvas_text(area, 1, 0, ROLE_PLAIN,
                caption ? " Source, and each line's share of the time " : " Source ");
    if (caption) {
        hotspot_cover(&c->spots, &inside, CLICK_COSTS);
        text_replace(&caption, text_format("%s; w tells more", caption));
    } else {
        caption = source_pane_draw(&c->source, &c->runner, row, &inside);
    }
    pane_caption(area, ROLE_FAINT, caption);
    if (c->tracer.busy)
        canvas_text(area, 2, area->height - 1, ROLE_FAINT, " Tracing… ");
    free(caption);
}
