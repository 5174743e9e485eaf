// Draws an explanation: the listing, and below it the selected line in detail.
#include "views/explain/model.h"

#include "lab/base/text.h"
#include "views/explain/lanes.h"

#include <math.h>
#include <stdlib.h>

enum { ROOMY_WIDTH = 70, FULL_WIDTH = 105, ROOMY_HEIGHT = 16, PRINT_WIDTH_LIMIT = 160 };

// ---- The listing ----

static void scroll(explanation *x) {
    int anchor = x->selected == NONE ? 0 : x->selected, margin = x->shown / 3;
    int earliest = entry_step(x, entry_step(x, anchor, margin), 1 - x->shown);
    int latest = entry_step(x, anchor, -margin);
    int last = entry_step(x, entry_step(x, anchor, x->count), 1 - x->shown);
    latest = latest < last ? latest : last;
    x->top = x->top > latest ? latest : x->top < earliest ? earliest : x->top;
    while (x->brief && !x->entries[x->top].busy)
        x->top++;
}

static int share_width(const explanation *x) { return x->costs ? 6 : 0; }
static int counts_width(const explanation *x) { return share_width(x) + 7 + x->cost_width + 5; }

static void draw_heading(const explanation *x, const canvas *c) {
    canvas_textf(c, 0, 0, ROLE_FAINT, "%saccess %*slanes  (sectors: taken/ideal)",
                 x->costs ? " time " : "", x->cost_width + 1, "a request ");
}

static style fault_style(const finding *f) { return is_fault(f) ? ROLE_BAD : ROLE_WARNING; }

static void draw_share(const cost_finding *cost, const canvas *c) {
    style s = cost->share_pct >= 20 ? STYLE_BOLD : cost->share_pct >= 5 ? ROLE_PLAIN : ROLE_FAINT;
    char text[16];
    snprintf(text, sizeof text, "≈%.0f%%", fmin(cost->share_pct, 100));
    if (cost->share_pct >= 0.5)
        canvas_field(c, 0, 0, 5, ALIGN_RIGHT, s, text);
}

static void draw_entry(const explanation *x, int index, const canvas *c, bool brief) {
    const entry *e = &x->entries[index];
    const finding *f = finding_at(x, index);
    int left = counts_width(x) + !brief, start = share_width(x);
    if (e->source && x->costs)
        draw_share(&x->costs[e->line], c);
    if (f && f->type == FINDING_FAULT) {
        int after =
            canvas_textf(c, 0, 0, fault_style(f) | STYLE_BOLD,
                         "↑ %s%s: ", is_fault(f) ? "" : "warning: ", fault_names[f->fault.kind]);
        canvas_field(c, after, 0, c->width - after, ALIGN_LEFT, fault_style(f), f->fault.detail);
    } else if (f && f->type == FINDING_COST) {
        bool idle = has_idle_lanes(&f->cost);
        style s = idle ? ROLE_WARNING : ROLE_PLAIN;
        canvas_field(c, start + 7, 0, x->cost_width, ALIGN_RIGHT, s, idle ? "idle lanes" : "");
        canvas_textf(c, left - 4, 0, s, "%3.0f%%", fmin(f->cost.active_lanes_pct, 100));
    } else if (f) {
        double lanes = active_lanes_pct(&f->access.total);
        canvas_text(c, start, 0, ROLE_PLAIN, access_names[f->access.kind]);
        canvas_field(c, start + 7, 0, x->cost_width, ALIGN_RIGHT, access_style(&f->access),
                     access_cost(&f->access).text);
        canvas_textf(c, left - 4, 0, lanes < 50 ? ROLE_WARNING : ROLE_PLAIN, "%3.0f%%", lanes);
    }
    if (!e->source)
        return;
    const code_line *line = &x->code.lines[e->line - 1];
    int digits = snprintf(NULL, 0, "%d", x->code.count);
    left = canvas_textf(c, left, 0, ROLE_FAINT, " %*d ", digits + !brief, e->line);
    canvas source = canvas_part(c, left, 0, c->width - left, 1);
    int indent = code_indent(line); // is the first thing to give way
    code_draw(line, &source,
              brief || c->width < ROOMY_WIDTH ? indent
              : c->width < FULL_WIDTH         ? indent / 2
                                              : 0);
}

static void draw_listing(explanation *x, const canvas *c) {
    x->heading = c->height >= 5;
    x->shown = c->height - x->heading;
    x->brief = x->shown < 7 && x->selected != NONE;
    if (x->count == 0 || x->shown <= 0)
        return;
    if (x->heading)
        draw_heading(x, c);
    scroll(x);
    for (int y = x->heading, i = x->top; y < c->height; y++) {
        canvas line = canvas_part(c, 0, y, c->width, 1);
        draw_entry(x, i, &line, x->brief);
        if (i == x->selected)
            canvas_highlight(c, 0, y, counts_width(x) + !x->brief, STYLE_REVERSE);
        if (entry_step(x, i, 1) == i)
            break;
        i = entry_step(x, i, 1);
    }
}

// ---- Below the listing. Each part returns its lines, and only counts on a canvas of height 0 ----

static void draw_rule(const explanation *x, const canvas *c) {
    for (int i = 0; i < c->width; i++)
        canvas_text(c, i, 0, ROLE_FAINT, "─");
    if (x->selected != NONE)
        canvas_textf(c, 1, 0, ROLE_ACCENT, " line %d ", explanation_line(x));
    // A block that ends at its fault has a note too, but is no sample.
    const char *sampled = (x->faults ? x->summary.sampled : *x->summary.note) ? " in a sample" : "";
    bool crashed = x->summary.crashed;
    char faults[32] = "no faults", warnings[32] = "";
    if (x->faults)
        snprintf(faults, sizeof faults, "%d fault%s", x->faults, x->faults == 1 ? "" : "s");
    if (x->warnings)
        snprintf(warnings, sizeof warnings, ", %d warning%s", x->warnings,
                 x->warnings == 1 ? "" : "s");
    char *verdict = crashed && !x->faults ? text_copy(" the kernel crashed ")
                                          : text_format(" %s%s%s ", faults, warnings, sampled);
    style s = x->faults || crashed ? ROLE_BAD | STYLE_BOLD : x->warnings ? ROLE_WARNING : ROLE_GOOD;
    canvas_text(c, c->width - 1 - text_width(verdict), 0, s, verdict);
    free(verdict);
}

static int wrap_and_free(const canvas *c, int y, style s, char *text) {
    int lines = canvas_wrap(c, y, s, text);
    free(text);
    return lines;
}

static char *fault_sentence(const fault_finding *fault) {
    char place[128] = "";
    if (*fault->thread)
        snprintf(place, sizeof place, " in block %s, thread %s", fault->block, fault->thread);
    return text_format("%s%s%s: %s", fault->warning ? "warning: " : "", fault_names[fault->kind],
                       place, fault->detail);
}

static char *cost_sentence(const cost_finding *cost) {
    double idle = 100 - cost->active_lanes_pct;
    char *time = text_format("The line takes %s of the time, in %s instructions.",
                             format_estimate("share_pct", cost->share_pct).text,
                             format_estimate("instructions", cost->instructions).text);
    if (!has_idle_lanes(cost))
        return time;
    char *text = text_format("%s of the lanes are idle here: a warp runs each side of a branch in "
                             "turn, with the other lanes switched off. %s",
                             fabs(idle - 50) < 2 ? "Half" : format_percent(idle).text, time);
    free(time);
    return text;
}

static int draw_detail(const explanation *x, int index, const canvas *c, int most) {
    const finding *f = finding_at(x, index);
    if (!f)
        return canvas_wrap(c, 0, ROLE_PLAIN, "The kernel touched no global or shared memory.");
    if (f->type == FINDING_FAULT)
        return wrap_and_free(c, 0, fault_style(f), fault_sentence(&f->fault));
    if (f->type == FINDING_COST)
        return wrap_and_free(c, 0, ROLE_PLAIN, cost_sentence(&f->cost));
    int used = wrap_and_free(c, 0, ROLE_PLAIN, access_sentence(&f->access, most > 4));
    canvas below = canvas_part(c, 0, used, c->width, c->height - used);
    below.width = c->width;
    return used + lanes_draw(&f->access, &below, most - used);
}

void explanation_draw(explanation *x, const canvas *c) {
    if (c->width <= 0 || c->height <= 0)
        return;
    // The detail's height is the same for every selection, so that the listing stays still.
    int detail_height = c->height >= 28 ? 9 : c->height >= ROOMY_HEIGHT ? 6 : 3;
    if (c->width < ROOMY_WIDTH && detail_height > 5)
        detail_height = 5;
    // Where the listing cuts lines short, the selected one is repeated at full width.
    bool repeat = c->height >= 10 && c->width < FULL_WIDTH && x->selected != NONE;
    int below = 1 + repeat + detail_height;
    canvas none = {.width = c->width, .unicode = c->unicode};
    double listing = fmax(c->height > ROOMY_HEIGHT + 1 ? 8 : 5, c->height / 3.0); // its least lines
    int most = (int)fmax(1, c->height - below - listing);
    int figures_height = c->height >= 8 ? draw_solve_figures(x, &none, most) : 0;
    int y = c->height - below - figures_height;
    y = y > 1 ? y : 1;

    canvas part = canvas_part(c, 0, 0, c->width, y);
    draw_listing(x, &part);
    part = canvas_part(c, 0, y, c->width, 1);
    draw_rule(x, &part);
    if (repeat) {
        const code_line *line = &x->code.lines[explanation_line(x) - 1];
        part = canvas_part(c, 0, y + 1, c->width, 1);
        code_draw(line, &part, code_indent(line));
    }
    part = canvas_part(c, 0, y + 1 + repeat, c->width, detail_height);
    draw_detail(x, x->selected, &part, detail_height);
    part = canvas_part(c, 0, y + below, c->width, figures_height);
    part.width = c->width;
    draw_solve_figures(x, &part, most);
}

// ---- On a stream ----

static void print_and_free(canvas *c, const display *d, FILE *stream) {
    canvas_print(c, stream, d->colour);
    canvas_free(c);
}

void explanation_print(const explanation *x, const display *d, FILE *stream) {
    enum { MOST = 12, MOST_FIGURES = 100 };
    canvas c = canvas_new(d->width, 1, d->unicode);
    draw_heading(x, &c);
    print_and_free(&c, d, stream);
    for (int i = 0; i < x->count; i++) {
        c = canvas_new(d->terminal ? d->width : PRINT_WIDTH_LIMIT, 1, d->unicode);
        draw_entry(x, i, &c, false);
        print_and_free(&c, d, stream);
    }
    c = canvas_new(d->width, 1, d->unicode);
    draw_rule(x, &c);
    print_and_free(&c, d, stream);

    canvas none = {.width = d->width, .unicode = d->unicode};
    c = canvas_new(d->width, draw_detail(x, x->selected, &none, MOST), d->unicode);
    draw_detail(x, x->selected, &c, MOST);
    print_and_free(&c, d, stream);
    c = canvas_new(d->width, draw_solve_figures(x, &none, MOST_FIGURES), d->unicode);
    if (c.height > 0)
        fputc('\n', stream);
    draw_solve_figures(x, &c, MOST_FIGURES);
    print_and_free(&c, d, stream);
}
