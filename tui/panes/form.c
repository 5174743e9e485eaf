#include "tui/panes/form.h"

#include "lab/model/settings.h"
#include "views/format.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { VALUE_COLUMN = 11, WIDE_VALUE_COLUMN = 13, WIDE_FORM = 28, NUMBER_ROOM = 9 };

char *form_help(const tab *t) {
    const wl_parameter *p = tab_selected(t);
    const variant_info *v = tab_variant(t);
    const char *own = variant_meaning(v, p->name);
    if (p == t->experiment->parameters)
        return text_copy(v->idea);
    if (variant_obeys(v, p))
        return text_format("%s: %s", p->name, *own ? own : p->help);
    if (*own)
        return text_format("%s is derived in %s: %s", p->name, v->name, own);
    return text_format("%s has no use for %s%s%s", v->name, p->name,
                       *p->only ? ", which is for " : "", p->only);
}

// "256", "auto (100)", "100 derived" or "not used". The caller frees it.
static char *value_text(const tab *t, const wl_parameter *p, const record *row) {
    const char *value = tab_value(t, p), *used = row ? record_get(row, p->name) : "";
    bool known = *used && !text_equal(used, "auto");
    if (!variant_obeys(tab_variant(t), p)) {
        if (!*variant_meaning(tab_variant(t), p->name) || (row && row_ok(row) && !known))
            return text_copy("not used");
        return text_format("%s%sderived", known ? used : "", known ? " " : "");
    }
    if (text_equal(value, "auto") && known)
        return text_format("auto (%s)", used);
    if (p->kind == WL_PATH && strrchr(value, '/'))
        return text_copy(strrchr(value, '/') + 1);
    return text_copy(*value ? value : "-");
}

bool form_can_step(const tab *t, const wl_parameter *p) {
    return variant_obeys(tab_variant(t), p) && p->kind != WL_TEXT && p->kind != WL_PATH;
}

static bool has_arrows(const form_view *f, int which) {
    return which == f->work->tab->selected && f->focused &&
           form_can_step(f->work->tab, tab_selected(f->work->tab));
}

// Returns the x after it.
static int draw_value(const form_view *f, const canvas *line, int x, int which, const char *text) {
    const tab *t = f->work->tab;
    const wl_parameter *p = &t->experiment->parameters[which];
    bool selected = which == t->selected, arrows = has_arrows(f, which);
    style s = !variant_obeys(tab_variant(t), p) ? ROLE_FAINT : selected ? STYLE_BOLD : ROLE_PLAIN;
    int width = clamp(text_width(text), 0, line->width - x - arrows);
    int end = canvas_field(line, x, 0, width, ALIGN_LEFT, s, text);
    if (!arrows)
        return end;
    int right = end + 1 < line->width ? end + 1 : end;
    canvas_text(line, x - 2, 0, ROLE_ACCENT | STYLE_BOLD, "‹");
    canvas_text(line, right, 0, ROLE_ACCENT | STYLE_BOLD, "›");
    hotspot_add(f->spots, line, (rect){x - 2, 0, 2, 1}, CLICK_ARROW, 0);
    hotspot_add(f->spots, line, (rect){end, 0, 3, 1}, CLICK_ARROW, 1);
    return right + 1;
}

static int draw_name(const form_view *f, const canvas *line, int x, int which, int most) {
    bool selected = which == f->work->tab->selected;
    style s = !selected ? ROLE_PLAIN : STYLE_BOLD | (f->focused ? ROLE_ACCENT : 0);
    if (!selected && f->strip) // on one line, names must stand apart from values
        s = ROLE_FAINT;
    const char *name = f->work->tab->experiment->parameters[which].name;
    x = canvas_text(line, x, 0, s, selected ? "▸" : " ");
    return canvas_field(line, x, 0, clamp(text_width(name), 0, most), ALIGN_LEFT, s, name);
}

// A program's constants may have long names. Their values stand in a column that leaves them room.
static int value_column(const experiment_info *e, int width) {
    int usual = width >= WIDE_FORM ? WIDE_VALUE_COLUMN : VALUE_COLUMN, column = usual;
    for (size_t i = 0; e->variants->origin == ORIGIN_PROGRAM && i < e->parameter_count; i++) {
        int gap = e->parameters[i].kind <= WL_REAL ? 4 : 2; // a number has an arrow
        column = clamp(text_width(e->parameters[i].name) + gap, column, INT32_MAX);
    }
    return clamp(column, 0, clamp(width - NUMBER_ROOM, usual, INT32_MAX));
}

// The latest run of a variant with the form's other settings; or NULL.
static const record *run_of_variant(const workspace *w, const variant_info *v) {
    record given = record_copy(&w->tab->given);
    record_set(&given, "variant", v->name);
    char *request = request_format(w->tab->experiment, &given);
    const run_table *own = w->tab->own;
    const record *row = run_table_row(own, run_table_find(own, request, &w->device));
    free(request);
    record_free(&given);
    return row;
}

static void draw_variant(const form_view *f, const variant_info *v, const canvas *line) {
    bool chosen = v == tab_variant(f->work->tab);
    // A lesson may be about to ask for the time, and a recording has times of its own.
    const record *row = f->work->tab->temporary ? NULL : run_of_variant(f->work, v);
    figure time = row && !isnan(row_time(row)) ? format_row_time(row) : (figure){""};
    const char *outcome = row && !row_ok(row) ? record_get(row, "status") : time.text;
    int end = line->width - text_width(outcome) - 1;
    int x = canvas_text(line, 1, 0, STYLE_BOLD, chosen ? "• " : "  ");
    x = canvas_field(line, x, 0, clamp(text_width(v->name), 0, end - x - 1), ALIGN_LEFT,
                     chosen ? STYLE_BOLD : ROLE_PLAIN, v->name);
    if (v->flags & WL_BASELINE)
        canvas_text(line, x + 1, 0, ROLE_FAINT,
                    x + 12 <= end  ? "(baseline)"
                    : x + 8 <= end ? "(base)"
                                   : "");
    canvas_text(line, end, 0,
                row && !row_ok(row) ? status_style(outcome)
                : chosen            ? STYLE_BOLD
                                    : ROLE_PLAIN,
                outcome);
}

// The list of variants, for a form that has room under its parameters.
static void draw_variants(const form_view *f, const canvas *area) {
    const experiment_info *e = f->work->tab->experiment;
    if (area->height <= (int)e->variant_count)
        return;
    canvas_text(area, 1, 0, ROLE_FAINT,
                e->variants->origin == ORIGIN_PROGRAM ? "the program and its kernels"
                                                      : "variants, simple to tuned");
    for (int i = 0; i < (int)e->variant_count; i++) {
        canvas line = canvas_part(area, 0, i + 1, area->width, 1);
        draw_variant(f, &e->variants[i], &line);
        hotspot_add(f->spots, area, (rect){0, i + 1, area->width, 1}, CLICK_VARIANT, i);
    }
}

static void draw_form(const form_view *f, const canvas *area) {
    tab *t = f->work->tab;
    const experiment_info *e = t->experiment;
    canvas inside = pane_frame(area, f->focused, *e->formula ? e->formula : e->name);
    int count = (int)e->parameter_count, height = inside.height;
    t->first_line = clamp(t->first_line, t->selected - height + 1, t->selected);
    t->first_line = clamp(t->first_line, 0, count - height);
    const record *row = workspace_current_row(f->work);
    for (int y = 0, which = t->first_line; y < height && which < count; y++, which++) {
        canvas line = canvas_part(&inside, 0, y, inside.width, 1);
        hotspot_add(f->spots, &line, (rect){0, 0, line.width, 1}, CLICK_PARAMETER, which);
        char *text = value_text(t, &e->parameters[which], row);
        int column = value_column(e, line.width);
        int gap = has_arrows(f, which) ? 3 : 1;
        int most = line.width - gap - 2 - clamp(text_width(text), 0, NUMBER_ROOM);
        int x = draw_name(f, &line, 0, which, clamp(most, VALUE_COLUMN, INT32_MAX)) + gap;
        draw_value(f, &line, x > column ? x : column, which, text);
        free(text);
    }
    canvas rest = canvas_part(&inside, 0, count + 1, inside.width, height - count - 1);
    if (inside.width >= WIDE_FORM)
        draw_variants(f, &rest);
    int above = t->first_line, below = count - t->first_line - height;
    if (above > 0 || below > 0)
        canvas_textf(area, 2, area->height - 1, ROLE_FAINT, " %s%s %d more ", above ? "↑" : "",
                     below ? "↓" : "", above + below);
}

// Beside the selected parameter, a lesson's strip has only the variant and what the lesson has set.
static bool in_strip(const form_view *f, int which) {
    const tab *t = f->work->tab;
    const wl_parameter *p = &t->experiment->parameters[which];
    return which == t->selected || which == 0 ||
           (variant_obeys(tab_variant(t), p) &&
            (!f->work->in_lesson || !text_equal(tab_value(t, p), p->initial)));
}

static int draw_strip_from(const form_view *f, const canvas *line, int first, int last) {
    const tab *t = f->work->tab;
    const record *row = workspace_current_row(f->work);
    int x = 0;
    for (int which = first; which <= last; which++) {
        if (!in_strip(f, which))
            continue;
        const wl_parameter *p = &t->experiment->parameters[which];
        char *text = value_text(t, p, row);
        int gap = has_arrows(f, which) ? 3 : 1;
        int width = 1 + text_width(p->name) + 2 * gap + text_width(text);
        if (which > t->selected && x + width + 1 > line->width) {
            free(text);
            return canvas_text(line, x, 0, ROLE_FAINT, "…");
        }
        hotspot_add(f->spots, line, (rect){x, 0, width, 1}, CLICK_PARAMETER, which);
        draw_value(f, line, draw_name(f, line, x, which, INT32_MAX) + gap, which, text);
        x += width;
        free(text);
    }
    return x;
}

static void draw_strip(const form_view *f, const canvas *line) {
    canvas nowhere = canvas_part(line, 0, 0, 0, 0);
    int first = 0;
    while (first < f->work->tab->selected &&
           draw_strip_from(f, &nowhere, first, f->work->tab->selected) >= line->width)
        first++;
    draw_strip_from(f, line, first, (int)f->work->tab->experiment->parameter_count - 1);
}

void form_draw(const form_view *f, const canvas *area) {
    (f->strip ? draw_strip : draw_form)(f, area);
}
