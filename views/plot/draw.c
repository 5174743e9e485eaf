// What surrounds every plot: the heading, the notes, the legend, the x axis and the read-out.
#include "views/plot/draw.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// Lays the entries out with `first_line` at the top. `line_of_current` may be NULL.
static int flow(const canvas *c, const legend_entry *entries, size_t count, size_t current,
                int first_line, int *line_of_current) {
    int x = 0, line = 0;
    for (size_t i = 0; i < count; i++) {
        int width = at_most(2 + text_width(entries[i].name), c->width);
        if (x && x + width > c->width) {
            x = 0;
            line++;
        }
        if (i == current && line_of_current)
            *line_of_current = line;
        canvas_put(c, x, line - first_line, entries[i].mark, entries[i].style);
        canvas_field(c, x + 2, line - first_line, width - 2, ALIGN_LEFT,
                     i == current ? STYLE_BOLD : ROLE_PLAIN, entries[i].name);
        x += width + 2;
    }
    return line + 1;
}

int draw_legend(const canvas *c, const legend_entry *entries, size_t count, size_t current) {
    int line = 0, lines = flow(&(canvas){.width = c->width}, entries, count, current, 0, &line);
    int first = at_least(0, line - c->height + 1);
    flow(c, entries, count, current, first, NULL);
    if (lines > c->height)
        canvas_put(c, c->width - 1, c->height - 1, U'…', ROLE_FAINT);
    return lines;
}

// The most ticks whose texts do not touch.
static size_t fitting_ticks(const plot_axis *a, int width, double *ticks) {
    size_t most = (size_t)at_least(2, at_most(MOST_TICKS, width / (a->log ? 5 : 7)));
    for (;; most--) {
        size_t count = axis_ticks(a, a->categories.count ? 2 * most : most, ticks);
        bool fit = true;
        for (size_t i = 1; i < count; i++) {
            double apart = (axis_share(a, ticks[i]) - axis_share(a, ticks[i - 1])) * (width - 1);
            fit &= 2 * apart >= text_width(axis_tick_text(a, ticks[i]).text) +
                                    text_width(axis_tick_text(a, ticks[i - 1]).text) + 4;
        }
        if (fit || most <= 2)
            return count;
    }
}

void draw_x_axis(const plot_axis *a, const canvas *c, int left, int width, bool named) {
    canvas rule = canvas_part(c, left, 0, width, 1);
    canvas_fill(&rule, U'─', ROLE_FAINT);
    canvas_put(c, left - 1, 0, U'└', ROLE_FAINT);
    int y = c->height > 1, free_from = y ? 0 : left;
    double ticks[MOST_TICKS];
    for (size_t i = 0, count = fitting_ticks(a, width, ticks); i < count; i++) {
        figure f = axis_tick_text(a, ticks[i]);
        int x = left + (int)lround(axis_share(a, ticks[i]) * (2 * width - 1)) / 2;
        int start = at_most(x - (text_width(f.text) - 1) / 2, c->width - text_width(f.text));
        start = i ? start : at_least(start, free_from);
        if (y)
            canvas_put(c, x, 0, U'┬', ROLE_FAINT);
        if (start >= free_from)
            free_from = canvas_text(c, start, y, ROLE_PLAIN, f.text) + 1;
    }
    char *caption = axis_caption(a);
    if (named)
        canvas_field(c, left, 2, width, ALIGN_CENTRE, ROLE_FAINT, caption);
    free(caption);
}

// An origin that is no measurement takes its room first.
static void draw_heading(const plot *p, const canvas *c, const char *text, style s) {
    int spare = c->width - text_width(text) - 2;
    char *origin = text_width(p->origin) <= spare ? text_copy(p->origin) : origin_brief(p->origin);
    if (text_width(origin) > spare && text_starts(origin, "estimated "))
        origin[strlen("estimated")] = 0;
    int width =
        p->stand_in || text_width(origin) <= spare ? at_most(text_width(origin), c->width) : 0;
    canvas_field(c, c->width - width, 0, width, ALIGN_RIGHT,
                 p->stand_in ? ROLE_WARNING : ROLE_FAINT, origin);
    canvas_field(c, 0, 0, c->width - (width ? width + 1 : 0), ALIGN_LEFT, s, text);
    free(origin);
}

static int lines_wanted(const plot *p) {
    if (p->kind == PLOT_LADDER)
        return (int)fmin(1000, (double)p->count);
    if (p->kind == PLOT_HEAT || p->kind == PLOT_TIMELINE)
        return (int)fmin(1000, (double)p->count) + 2;
    return 9;
}

static void draw_problem(const plot *p, const canvas *c) {
    char *text = format_sentence(p->problem);
    canvas_wrap(c, 0, ROLE_FAINT, text);
    free(text);
}

void plot_draw(plot *p, const canvas *c, bool cursor) {
    if (p->problem) {
        draw_problem(p, c);
        return;
    }
    for (const plot_series *s = p->series; s < p->series + p->count; s++)
        for (size_t i = 0; i < s->count; i++)
            s->points[i].cell_y = -1;
    const plot_series *current = &p->series[p->at_series];
    char *readout = plot_readout(p, current, &current->points[p->at_point]),
         *sub = plot_subtitle(p);
    // The picture comes first; in a small pane the read-out takes the title's place.
    int spare = c->height - 1 - at_most(lines_wanted(p), 12);
    bool foot = cursor && spare >= 1;
    int sub_lines = at_most(canvas_wrap(&(canvas){.width = c->width}, 0, 0, sub),
                            at_most(spare - foot, spare > 8 ? 2 : 1));
    draw_heading(p, c, cursor && !foot ? readout : p->title,
                 cursor && !foot ? ROLE_ACCENT | STYLE_BOLD : STYLE_BOLD);
    canvas below = canvas_part(c, 0, 1, c->width, sub_lines);
    if (sub_lines > 1)
        canvas_wrap(&below, 0, ROLE_FAINT, sub);
    else
        canvas_field(&below, 0, 0, c->width, ALIGN_LEFT, ROLE_FAINT, sub);
    if (foot)
        canvas_field(c, 0, c->height - 1, c->width, ALIGN_LEFT, ROLE_ACCENT | STYLE_BOLD, readout);
    free(readout);
    free(sub);

    int top = 1 + below.height + (spare - foot - below.height >= 4);
    canvas body = canvas_part(c, 0, top, c->width, c->height - top - foot);
    if (body.width == 0 || body.height == 0)
        return;
    static void (*const draw[PLOT_KINDS])(plot *, const canvas *, bool) = {
        draw_chart, draw_chart, draw_heat, draw_ladder, draw_chart, draw_timeline};
    draw[p->kind](p, &body, cursor);
    for (const plot_series *s = p->series; s < p->series + p->count; s++)
        for (size_t i = 0; i < s->count; i++)
            s->points[i].cell_y += s->points[i].cell_y < 0 ? 0 : top;
}

void plot_print(plot *p, const display *d, FILE *stream) {
    int height = at_least(12, at_most(d->height - 2, 40));
    if (p->kind == PLOT_LADDER || p->kind == PLOT_HEAT)
        height = at_least(height, at_most(lines_wanted(p), 100) + 8);
    canvas c = canvas_new(at_most(d->width, 200), height, d->unicode);
    plot_draw(p, &c, false);
    canvas_print(&c, stream, d->colour);
    canvas_free(&c);
}
