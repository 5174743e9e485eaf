#include "tui/screen.h"

#include "tui/dialog.h"
#include "tui/form.h"
#include "tui/keys.h"
#include "tui/panes.h"
#include "tui/player.h"
#include "tui/runner.h"
#include "tui/view_pane.h"
#include <stdlib.h>
#include <string.h>

canvas screen_box(const canvas *area, bool focused, const char *title) {
    return canvas_box(area, focused ? ROLE_ACCENT : ROLE_FAINT, title,
                      focused ? ROLE_ACCENT | STYLE_BOLD : ROLE_PLAIN);
}

void screen_caption(const canvas *area, style s, const char *text) {
    int width = clamp(text_width(text), 0, area->width - 6), y = area->height - 1;
    if (!width || y < 1)
        return;
    int x = canvas_text(area, area->width - width - 4, y, s, " ");
    canvas_text(area, canvas_field(area, x, y, width, ALIGN_LEFT, s, text), y, s, " ");
}

void screen_hotspot(console *c, const canvas *area, rect r, action *act, int which) {
    if (r.x < 0 || !canvas_at(area, r.x, r.y) || c->hotspot_count == HOTSPOT_LIMIT)
        return;
    int offset = (int)(canvas_at(area, r.x, r.y) - c->screen->cells);
    rect on_screen = {offset % c->screen->stride, offset / c->screen->stride,
                      clamp(r.width, 0, area->width - r.x), r.height};
    c->hotspots[c->hotspot_count++] = (hotspot){on_screen, act, which};
}

static int tabs_width(const console *c, size_t first, size_t end) {
    int width = 0;
    for (size_t i = first; i < end; i++)
        width += text_width(c->tabs[i]->name) + 2;
    return width;
}

// Scrolled so that the one on show is in sight.
static void draw_tabs(console *c, const canvas *line) {
    size_t shown = 0, first = 0;
    while (c->tabs[shown] != c->tab)
        shown++;
    while (first < shown && tabs_width(c, first, shown + 1) + 2 > line->width)
        first++;
    int x = first ? canvas_text(line, 0, 0, ROLE_FAINT, "‹") : 0;
    for (size_t i = first; i < c->tab_count; i++) {
        int width = tabs_width(c, i, i + 1);
        if (i > shown && x + width + (i + 1 < c->tab_count) > line->width) {
            canvas_text(line, x, 0, ROLE_FAINT, "›");
            return;
        }
        screen_hotspot(c, line, (rect){x, 0, width, 1}, panes_pick_tab, (int)i);
        x = canvas_textf(line, x, 0, i == shown ? ROLE_ACCENT | STYLE_BOLD : ROLE_PLAIN,
                         i == shown ? "[%s]" : " %s ", c->tabs[i]->name);
    }
}

static void draw_header(console *c, const canvas *line) {
    const char *mode = c->live ? "live" : "manual";
    const char *device = console_emulated(c) ? "emulated" : record_get(&c->device, "device");
    int x = line->width >= 60 ? canvas_text(line, 1, 0, STYLE_BOLD, "warplab") + 2 : 0;
    int mode_x = line->width - (int)strlen(mode) - 1;
    int spare = mode_x - 3 - x - tabs_width(c, 0, c->tab_count);
    int width = clamp(text_width(device), 0, spare > 12 ? spare : 12);
    if (line->width < 36) {
        draw_tabs(c, line);
        return;
    }
    canvas tabs = canvas_part(line, x, 0, mode_x - width - 3 - x, 1);
    draw_tabs(c, &tabs);
    canvas_field(line, mode_x - width - 2, 0, width, ALIGN_LEFT,
                 console_emulated(c) ? STYLE_BOLD : ROLE_PLAIN, device);
    canvas_text(line, mode_x, 0, c->live ? ROLE_GOOD : STYLE_BOLD, mode);
    screen_hotspot(c, line, (rect){mode_x, 0, (int)strlen(mode), 1}, runner_toggle_live, 0);
}

static void click_table(console *c, int which) {
    (void)which;
    ledger *s = tab_ledger(c->tab);
    panes_focus(c, PANE_RUNS);
    ledger_show(s, table_click(s->table, c->click_x, c->click_y));
}

static void draw_runs(console *c, const canvas *area) {
    ledger *s = tab_ledger(c->tab);
    canvas inside = screen_box(area, c->focus == PANE_RUNS, s->name);
    if (c->player.asking && !c->layout.view.height)
        view_draw_veil(&inside);
    if (c->player.asking)
        return;
    const record *row = ledger_shown(s), *base = row ? baseline_of(c, row) : NULL;
    uintptr_t at = ((uintptr_t)base - (uintptr_t)s->rows.items) / sizeof *base;
    table_pin(s->table, base && at < s->rows.count ? at : s->pinned);
    table_draw(s->table, &inside, c->focus == PANE_RUNS);
    screen_hotspot(c, &inside, (rect){0, 0, inside.width, inside.height}, click_table, 0);
    if ((int)s->rows.count >= inside.height) {
        char *count = text_format("%zu runs", s->rows.count);
        screen_caption(area, ROLE_FAINT, count);
        free(count);
    }
    if (!c->layout.view.height)
        view_draw_progress(c, area);
}

// The help for what is selected: a parameter, or a row that has something to say.
static char *status_text(const console *c, style *s) {
    const record *row = ledger_shown(tab_ledger(c->tab));
    bool result_seen = c->view == VIEW_RESULT && c->layout.view.height;
    *s = ROLE_PLAIN;
    bool buggy = row && (row_status(row) == WL_FAULT || row_status(row) == WL_WRONG);
    if (buggy && result_seen) {
        *s = STYLE_BOLD;
        return text_copy("w traces the kernel, and names the line of any fault");
    }
    if (row && !row_ok(row) && !result_seen && !c->player.asking) {
        *s = ROLE_BAD;
        return text_format("run %zu, %s: %s", table_selected(tab_ledger(c->tab)->table) + 1,
                           record_get(row, "status"), record_get(row, "message"));
    }
    if (c->player.asking) // the idea of a rung is often the answer
        return text_copy("");
    if (c->focus == PANE_FORM)
        return form_help(c);
    return text_copy(row && !result_seen ? record_get(row, "diagnosis") : "");
}

static void draw_status(console *c, const canvas *area) {
    canvas inside = canvas_part(area, 1, 0, area->width - 2, area->height);
    if (c->notice) {
        canvas_wrap(&inside, 0, c->notice_style, c->notice);
        return;
    }
    style s;
    char *text = status_text(c, &s);
    text[strcspn(text, "\n")] = 0;
    canvas_field(&inside, 0, 0, inside.width, ALIGN_LEFT, s, text);
    free(text);
}

void console_draw(console *c, const canvas *screen) {
    canvas ruler = canvas_part(screen, 0, 0, screen->width - 2, 0);
    c->screen = screen;
    c->hotspot_count = 0;
    c->layout = layout_plan(&(layout_wish){
        .width = screen->width,
        .height = screen->height,
        .status_lines = c->notice ? canvas_wrap(&ruler, 0, ROLE_PLAIN, c->notice) : 1,
        .lesson_lines = c->player.lesson ? player_lines(c, screen) : 0,
        .enlarged = c->enlarged,
        .wide_view = c->view != VIEW_RESULT && (c->view != VIEW_PLOT || c->player.lesson),
        .runs_in_front = c->runs_in_front,
    });
    const layout *l = &c->layout;
    const struct {
        rect place;
        void (*draw)(console *c, const canvas *area);
    } parts[] = {
        {l->header, draw_header},    {l->lesson, player_draw}, {l->form, form_draw},
        {l->strip, form_draw_strip}, {l->view, view_draw},     {l->runs, draw_runs},
        {l->status, draw_status},    {l->keys, keys_draw_bar},
    };
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        canvas area = rect_canvas(screen, parts[i].place);
        if (area.width > 0 && area.height > 0)
            parts[i].draw(c, &area);
    }
    dialog_draw(c, screen);
    c->screen = NULL;
}
