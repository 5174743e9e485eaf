#include "tui/console.h"

#include "tui/keys.h"
#include "tui/panes/form.h"
#include "tui/view_pane.h"
#include <stdlib.h>
#include <string.h>

enum { FEW_RUNS = 5 };

static int tabs_width(const console *c, size_t first, size_t end) {
    int width = 0;
    for (size_t i = first; i < end; i++)
        width += text_width(c->work->tabs[i]->name) + 2;
    return width;
}

// Scrolled so that the one on show is in sight.
static void draw_tabs(console *c, const canvas *line) {
    size_t shown = 0, first = 0;
    while (c->work->tabs[shown] != c->work->tab)
        shown++;
    while (first < shown && tabs_width(c, first, shown + 1) + 2 > line->width)
        first++;
    int x = first ? canvas_text(line, 0, 0, ROLE_FAINT, "‹") : 0;
    for (size_t i = first; i < c->work->tab_count; i++) {
        int width = tabs_width(c, i, i + 1);
        if (i > shown && x + width + (i + 1 < c->work->tab_count) > line->width) {
            canvas_text(line, x, 0, ROLE_FAINT, "›");
            return;
        }
        hotspot_add(&c->spots, line, (rect){x, 0, width, 1}, CLICK_TAB, (int)i);
        x = canvas_textf(line, x, 0, i == shown ? ROLE_ACCENT | STYLE_BOLD : ROLE_PLAIN,
                         i == shown ? "[%s]" : " %s ", c->work->tabs[i]->name);
    }
}

static void draw_header(console *c, const canvas *line) {
    const char *mode = c->work->live ? "live" : "manual";
    const char *card = record_get(&c->work->device, "card");
    char device[128];
    if (workspace_emulated(c->work))
        snprintf(device, sizeof device, "emulated%s%s", *card ? " " : "", card);
    else
        COPY_TEXT(device, record_get(&c->work->device, "device"));
    int x = line->width >= 60 ? canvas_text(line, 1, 0, STYLE_BOLD, "warplab") + 2 : 0;
    int mode_x = line->width - (int)strlen(mode) - 1;
    int spare = mode_x - 3 - x - tabs_width(c, 0, c->work->tab_count);
    int width = clamp(text_width(device), 0, spare > 13 ? spare : 13);
    if (line->width < 36) {
        draw_tabs(c, line);
        return;
    }
    canvas tabs = canvas_part(line, x, 0, mode_x - width - 3 - x, 1);
    draw_tabs(c, &tabs);
    canvas_field(line, mode_x - width - 2, 0, width, ALIGN_LEFT,
                 workspace_emulated(c->work) ? STYLE_BOLD : ROLE_PLAIN, device);
    canvas_text(line, mode_x, 0, c->work->live ? ROLE_GOOD : STYLE_BOLD, mode);
    hotspot_add(&c->spots, line, (rect){mode_x, 0, (int)strlen(mode), 1}, CLICK_LIVE, 0);
}

static void draw_runs(console *c, const canvas *area) {
    run_table *s = tab_runs(c->work->tab);
    canvas inside = pane_frame(area, c->focus == PANE_RUNS, s->name);
    if (c->lesson.asking && !c->layout.view.height)
        lesson_pane_draw_prompt(&inside);
    if (c->lesson.asking)
        return;
    const record *row = run_table_shown(s), *base = row ? workspace_baseline(c->work, row) : NULL;
    uintptr_t at = ((uintptr_t)base - (uintptr_t)s->rows.items) / sizeof *base;
    table_pin(s->table, base && at < s->rows.count ? at : s->pinned);
    table_draw(s->table, &inside, c->focus == PANE_RUNS);
    hotspot_cover(&c->spots, &inside, CLICK_TABLE);
    if ((int)s->rows.count >= inside.height) {
        char *count = text_format("%zu runs", s->rows.count);
        pane_caption(area, ROLE_FAINT, count);
        free(count);
    }
    if (!c->layout.view.height)
        view_draw_progress(c, area);
}

// The help for what is selected: a parameter, or a row that has something to say.
static char *status_text(const console *c, style *s) {
    const record *row = tab_shown(c->work->tab);
    bool result_seen = c->view == VIEW_RESULT && c->layout.view.height;
    *s = ROLE_PLAIN;
    const record *early = &c->work->tab->provisional;
    if (row_estimated(early) && !result_seen && !c->lesson.asking) {
        char *text = describe_time(early);
        text_replace(&text, text_format("%s; checking the result", text));
        return text;
    }
    bool buggy = row && (row_status(row) == WL_FAULT || row_status(row) == WL_WRONG);
    if (buggy && result_seen) {
        *s = STYLE_BOLD;
        return text_copy("w traces the kernel, and names the line of any fault");
    }
    if (row && !row_ok(row) && !result_seen && !c->lesson.asking) {
        *s = ROLE_BAD;
        return text_format("run %zu, %s: %s", tab_shown_number(c->work->tab),
                           record_get(row, "status"), record_get(row, "message"));
    }
    if (c->lesson.asking) // the idea of a variant is often the answer
        return text_copy("");
    if (c->view == VIEW_PLOT && row && row_time_origin(row) == TIME_EMULATED &&
        !c->work->in_lesson && tab_has_recordings(c->work->tab))
        return text_copy("this run has no estimate; R shows a real card's results");
    if (c->focus == PANE_FORM)
        return form_help(c->work->tab);
    return text_copy(row && !result_seen ? record_get(row, "diagnosis") : "");
}

static void draw_status(console *c, const canvas *area) {
    canvas inside = canvas_part(area, 1, 0, area->width - 2, area->height);
    if (c->work->notice) {
        canvas_wrap(&inside, 0, c->work->notice_style, c->work->notice);
        return;
    }
    style s;
    char *text = status_text(c, &s);
    text[strcspn(text, "\n")] = 0;
    canvas_field(&inside, 0, 0, inside.width, ALIGN_LEFT, s, text);
    free(text);
}

static void draw_form(console *c, const canvas *area) {
    form_draw(&(form_view){c->work, &c->spots, c->focus == PANE_FORM, !c->layout.form.width}, area);
}

static void draw_lesson(console *c, const canvas *area) {
    lesson_pane_draw(&c->lesson, &c->spots, area);
}

// A lesson speaks of the code, also while it plots or asks.
static bool wants_source_beside(const console *c) {
    if (c->lesson.asking)
        return c->view != VIEW_SOURCE;
    return c->view == VIEW_RESULT || (c->lesson.lesson && c->view == VIEW_PLOT);
}

void console_draw(console *c, const canvas *screen) {
    c->spots.screen = screen;
    c->spots.count = 0;
    c->layout = layout_plan(&(layout_options){
        .width = screen->width,
        .height = screen->height,
        .status_lines = c->work->notice ? wrapped_lines(c->work->notice, screen->width - 2) : 1,
        .lesson_lines = c->lesson.lesson ? lesson_pane_lines(&c->lesson, screen) : 0,
        .enlarged = c->enlarged,
        .wide_view = c->view != VIEW_RESULT && (c->view != VIEW_PLOT || c->lesson.lesson),
        .runs_in_front = c->runs_in_front,
        .side = wants_source_beside(c),
        .few_runs = tab_runs(c->work->tab)->rows.count <= FEW_RUNS && !c->runner.series,
    });
    const layout *l = &c->layout;
    const struct {
        rect place;
        void (*draw)(console *c, const canvas *area);
    } parts[] = {
        {l->header, draw_header}, {l->lesson, draw_lesson}, {l->form, draw_form},
        {l->strip, draw_form},    {l->view, view_draw},     {l->side, view_draw_side},
        {l->runs, draw_runs},     {l->status, draw_status}, {l->keys, keys_draw_bar},
    };
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        canvas area = rect_canvas(screen, parts[i].place);
        if (area.width > 0 && area.height > 0)
            parts[i].draw(c, &area);
    }
    if (c->dialog.kind == DIALOG_HELP)
        dialog_draw_help(&c->dialog, screen, keys_draw_help, c);
    else if (c->dialog.kind != DIALOG_NONE)
        dialog_draw(&c->dialog, screen);
    c->spots.screen = NULL;
}
