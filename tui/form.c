#include "tui/form.h"

#include "lab/model/settings.h"
#include "tui/dialog.h"
#include "tui/runner.h"
#include "tui/screen.h"
#include "tui/sweep.h"
#include <stdlib.h>
#include <string.h>

enum { VALUE_COLUMN = 11, WIDE_VALUE_COLUMN = 15, WIDE_FORM = 32 };

const wl_parameter *form_selected(const tab *t) { return &t->experiment->parameters[t->selected]; }

static const char *asked(const tab *t, const wl_parameter *p) {
    return settings_value(t->experiment, &t->given, p);
}

const char *form_used(const console *c, const wl_parameter *p) {
    if (!text_equal(asked(c->tab, p), "auto"))
        return asked(c->tab, p);
    const record *row = console_current_row(c);
    row = row ? row : ledger_shown(tab_ledger(c->tab));
    const char *used = row ? record_get(row, p->name) : "";
    return text_equal(used, "auto") ? "" : used;
}

char *form_help(const console *c) {
    const wl_parameter *p = form_selected(c->tab);
    const variant_info *v = tab_variant(c->tab);
    const char *own = variant_meaning(v, p->name);
    if (p == c->tab->experiment->parameters)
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
    const char *value = asked(t, p), *used = row ? record_get(row, p->name) : "";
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

static bool steps(const tab *t, const wl_parameter *p) {
    return variant_obeys(tab_variant(t), p) && p->kind != WL_TEXT && p->kind != WL_PATH;
}

static void click_parameter(console *c, int which) {
    bool again = c->focus == PANE_FORM && c->tab->selected == which;
    c->focus = PANE_FORM;
    c->tab->selected = which;
    if (again)
        form_type(c, 0);
}

static bool has_arrows(const console *c, int which) {
    return which == c->tab->selected && c->focus == PANE_FORM &&
           steps(c->tab, form_selected(c->tab));
}

// Returns the x after it.
static int draw_value(console *c, const canvas *line, int x, int which, const char *text) {
    const tab *t = c->tab;
    const wl_parameter *p = &t->experiment->parameters[which];
    bool selected = which == t->selected, arrows = has_arrows(c, which);
    style s = !variant_obeys(tab_variant(t), p) ? ROLE_FAINT : selected ? STYLE_BOLD : ROLE_PLAIN;
    int width = clamp(text_width(text), 0, line->width - x - arrows);
    int end = canvas_field(line, x, 0, width, ALIGN_LEFT, s, text);
    if (!arrows)
        return end;
    int right = end + 1 < line->width ? end + 1 : end;
    canvas_text(line, x - 2, 0, ROLE_ACCENT | STYLE_BOLD, "‹");
    canvas_text(line, right, 0, ROLE_ACCENT | STYLE_BOLD, "›");
    screen_hotspot(c, line, (rect){x - 2, 0, 2, 1}, form_step, 0);
    screen_hotspot(c, line, (rect){end, 0, 3, 1}, form_step, 1);
    return right + 1;
}

static int draw_name(const console *c, const canvas *line, int x, int which) {
    bool selected = which == c->tab->selected;
    style s = !selected ? ROLE_PLAIN : STYLE_BOLD | (c->focus == PANE_FORM ? ROLE_ACCENT : 0);
    if (!selected && !c->layout.form.width) // on one line, names must stand apart from values
        s = ROLE_FAINT;
    return canvas_textf(line, x, 0, s, "%s%s", selected ? "▸" : " ",
                        c->tab->experiment->parameters[which].name);
}

static void click_variant(console *c, int which) {
    const experiment_info *e = c->tab->experiment;
    record_set(&c->tab->given, "variant", e->variants[which].name);
    runner_settings_changed(c);
}

// The ladder, for a form that has room under its parameters.
static void draw_variants(console *c, const canvas *area) {
    const experiment_info *e = c->tab->experiment;
    if (area->height <= (int)e->variant_count)
        return;
    canvas_text(area, 1, 0, ROLE_FAINT, "variants, from simple to tuned");
    for (int i = 0; i < (int)e->variant_count; i++) {
        const variant_info *v = &e->variants[i];
        bool chosen = v == tab_variant(c->tab);
        int x = canvas_textf(area, 1, i + 1, chosen ? STYLE_BOLD : ROLE_PLAIN, "%s %s",
                             chosen ? "•" : " ", v->name);
        if (v->flags & WL_BASELINE)
            canvas_text(area, x + 1, i + 1, ROLE_FAINT, "(baseline)");
        screen_hotspot(c, area, (rect){0, i + 1, area->width, 1}, click_variant, i);
    }
}

void form_draw(console *c, const canvas *area) {
    tab *t = c->tab;
    const experiment_info *e = t->experiment;
    canvas inside = screen_box(area, c->focus == PANE_FORM, *e->formula ? e->formula : e->name);
    int count = (int)e->parameter_count, height = inside.height;
    t->first_line = clamp(t->first_line, t->selected - height + 1, t->selected);
    t->first_line = clamp(t->first_line, 0, count - height);
    const record *row = console_current_row(c);
    int column = inside.width >= WIDE_FORM ? WIDE_VALUE_COLUMN : VALUE_COLUMN;
    for (int y = 0, which = t->first_line; y < height && which < count; y++, which++) {
        canvas line = canvas_part(&inside, 0, y, inside.width, 1);
        screen_hotspot(c, &line, (rect){0, 0, line.width, 1}, click_parameter, which);
        int x = draw_name(c, &line, 0, which) + (has_arrows(c, which) ? 3 : 1);
        char *text = value_text(t, &e->parameters[which], row);
        draw_value(c, &line, x > column ? x : column, which, text);
        free(text);
    }
    canvas rest = canvas_part(&inside, 0, count + 1, inside.width, height - count - 1);
    if (inside.width >= WIDE_FORM)
        draw_variants(c, &rest);
    int above = t->first_line, below = count - t->first_line - height;
    if (above > 0 || below > 0)
        canvas_textf(area, 2, area->height - 1, ROLE_FAINT, " %s%s %d more ", above ? "↑" : "",
                     below ? "↓" : "", above + below);
}

// Beside the selected parameter, a lesson's strip has only the variant and what the lesson has set.
static bool in_strip(const console *c, int which) {
    const tab *t = c->tab;
    const wl_parameter *p = &t->experiment->parameters[which];
    return which == t->selected || which == 0 ||
           (variant_obeys(tab_variant(t), p) &&
            (!c->player.lesson || !text_equal(asked(t, p), p->initial)));
}

static int draw_strip_from(console *c, const canvas *line, int first, int last) {
    const tab *t = c->tab;
    const record *row = console_current_row(c);
    int x = 0;
    for (int which = first; which <= last; which++) {
        if (!in_strip(c, which))
            continue;
        const wl_parameter *p = &t->experiment->parameters[which];
        char *text = value_text(t, p, row);
        int gap = has_arrows(c, which) ? 3 : 1;
        int width = 1 + text_width(p->name) + 2 * gap + text_width(text);
        if (which > t->selected && x + width + 1 > line->width) {
            free(text);
            return canvas_text(line, x, 0, ROLE_FAINT, "…");
        }
        screen_hotspot(c, line, (rect){x, 0, width, 1}, click_parameter, which);
        draw_value(c, line, draw_name(c, line, x, which) + gap, which, text);
        x += width;
        free(text);
    }
    return x;
}

void form_draw_strip(console *c, const canvas *line) {
    canvas nowhere = canvas_part(line, 0, 0, 0, 0);
    int first = 0;
    while (first < c->tab->selected &&
           draw_strip_from(c, &nowhere, first, c->tab->selected) >= line->width)
        first++;
    draw_strip_from(c, line, first, (int)c->tab->experiment->parameter_count - 1);
}

void form_move(tab *t, long lines) {
    int last = (int)t->experiment->parameter_count - 1;
    lines = lines > last ? last : lines < -last ? -last : lines;
    t->selected = clamp(t->selected + (int)lines, 0, last);
}

bool form_restore(tab *t, const record *row, failure *why) {
    record typed = {0}, given = {0};
    bool ok = (record_has(row, "request") ||
               failure_set(why, WL_BAD_INPUT, "the row has no `request` column")) &&
              request_parse(record_get(row, "request"), &typed, why) &&
              settings_read(t->experiment, &typed, &given, why);
    record_free(ok ? &t->given : &given);
    if (ok)
        t->given = given;
    record_free(&typed);
    return ok;
}

// NULL goes back to the default.
static void set_value(console *c, const wl_parameter *p, const char *value) {
    char *before = text_copy(asked(c->tab, p));
    if (value)
        record_set(&c->tab->given, p->name, value);
    else
        record_remove(&c->tab->given, p->name);
    if (!text_equal(before, asked(c->tab, p)))
        runner_settings_changed(c);
    free(before);
}

static bool can_change(console *c) {
    if (variant_obeys(tab_variant(c->tab), form_selected(c->tab)))
        return true;
    char *help = form_help(c);
    console_tell(c, "%s", help);
    free(help);
    return false;
}

void form_step(console *c, int which) {
    const wl_parameter *p = form_selected(c->tab);
    if (!can_change(c))
        return;
    if (!steps(c->tab, p)) {
        console_tell(c, "%s is text: Enter types it", p->name);
        return;
    }
    char *value = value_step(p, asked(c->tab, p), form_used(c, p), direction_of(which));
    set_value(c, p, value);
    free(value);
}

static bool take_typed(console *c, const char *answer, failure *why) {
    const wl_parameter *p = form_selected(c->tab);
    if (!*answer) {
        set_value(c, p, NULL);
        return true;
    }
    if (steps(c->tab, p) && (strpbrk(answer, ",:") || text_equal(answer, "all")))
        return sweep_typed(c, answer, why);
    char *value = value_parse(p, answer, why);
    if (!value)
        return false;
    set_value(c, p, value);
    free(value);
    return true;
}

static char *describe_values(const wl_parameter *p) {
    const char *automatic = text_equal(p->initial, "auto") ? ", or auto" : "";
    if (p->kind == WL_CHOICE) {
        text_list choices = {0};
        text_list_split(&choices, p->choices, ",");
        char *list = text_list_join(&choices, ", ");
        text_list_free(&choices);
        text_replace(&list, text_format("One of %s. ", list));
        return list;
    }
    if (p->kind == WL_TEXT || p->kind == WL_PATH)
        return text_copy("");
    if (p->min == 0 && p->max == 0)
        return text_format("A number%s. ", automatic);
    if (p->max > 1e9)
        return text_format("From %.15g, as in 4096, 1e6, 2^20 or 64k%s. ", p->min, automatic);
    return text_format("From %.15g to %.15g%s. ", p->min, p->max, automatic);
}

void form_type(console *c, int which) {
    (void)which;
    if (!can_change(c))
        return;
    const wl_parameter *p = form_selected(c->tab);
    char *help = form_help(c), *values = describe_values(p);
    char *text = text_format("%s\n%sAn empty line gives the default.", help, values);
    dialog_ask(c, p->kind == WL_PATH ? DIALOG_PATH : DIALOG_LINE, p->name, text, asked(c->tab, p),
               take_typed);
    free(text);
    free(values);
    free(help);
}

void form_reset(console *c, int which) {
    (void)which;
    set_value(c, form_selected(c->tab), NULL);
}

void form_toggle_zero_copy(console *c, int which) {
    (void)which;
    const wl_parameter *p = catalogue_parameter(c->tab->experiment, "memory", NULL);
    set_value(c, p, text_equal(asked(c->tab, p), "zero-copy") ? "device" : "zero-copy");
    c->tab->selected =
        c->layout.form.width ? c->tab->selected : (int)(p - c->tab->experiment->parameters);
}
