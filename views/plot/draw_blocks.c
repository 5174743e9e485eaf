// The plots that are made of blocks: the ladder and the timeline.
#include "views/plot/draw.h"

#include <math.h>
#include <stdlib.h>

// The first of `count` lines to show in `room`, so that the cursor's is among them.
static size_t first_shown(size_t count, int room, size_t cursor) {
    size_t lines = (size_t)at_least(room, 1), first = cursor > lines / 2 ? cursor - lines / 2 : 0;
    return count <= lines ? 0 : first + lines > count ? count - lines : first;
}

// ---- The ladder ----

void draw_ladder(plot *p, const canvas *c, bool cursor) {
    int names = at_most(plot_widest_name(p), c->width / 3), values = 0, notes = 0;
    int spreads = 0;
    for (size_t i = 0; i < p->count; i++) {
        const plot_series *s = &p->series[i];
        values = at_least(values, text_width(plot_value_text(p, s->points).text));
        notes = at_least(notes, text_width(s->note.text));
        spreads = at_least(spreads, text_width(plot_spread_text(s->points).text));
    }
    notes = notes && c->width - names - values - notes >= 14 ? notes + 2 : 0;
    spreads = spreads && c->width - names - values - notes - spreads >= 24 ? spreads + 1 : 0;
    int left = names + 2, room = at_least(0, c->width - left - 1 - values - spreads - notes);
    int pitch = (size_t)c->height >= 2 * p->count + 6 && c->width > 100 ? 2 : 1;
    // The CPU's bar is the first to go.
    size_t count =
        p->count - (p->count > (size_t)c->height && p->series[p->count - 1].look == SERIES_GUIDE);
    size_t first = first_shown(count, c->height, p->at_series);
    int y = 0;
    for (size_t i = first; i < count && y < c->height; i++, y += pitch) {
        plot_series *s = &p->series[i];
        double value = s->points[0].y;
        bool current = cursor && i == p->at_series;
        style colour = s->look == SERIES_GUIDE ? ROLE_FAINT
                       : !s->points[0].marked  ? ROLE_ACCENT
                       : p->worst_stands_out   ? ROLE_WARNING
                                               : ROLE_GOOD;
        style text = current ? STYLE_BOLD : ROLE_PLAIN;
        bool more_above = y == 0 && first, more_below = y == c->height - 1 && i + 1 < count;
        canvas_put(c, 0, y, current ? U'▸' : more_above ? U'↑' : more_below ? U'↓' : ' ', text);
        canvas_field(c, 1, y, names, ALIGN_LEFT, text, s->name);
        if (value > p->y.high)
            canvas_cut_bar(c, left, y, room, colour);
        else
            canvas_bar(c, left, y, room * axis_share(&p->y, value), colour);
        int x = canvas_field(c, left + room + 1, y, values, ALIGN_RIGHT, text,
                             plot_value_text(p, s->points).text);
        x = canvas_field(c, x, y, spreads, ALIGN_RIGHT, ROLE_FAINT,
                         plot_spread_text(s->points).text);
        canvas_field(c, x, y, notes, ALIGN_RIGHT, text, s->note.text);
        s->points[0].cell_y = y;
    }
    canvas axis = canvas_part(c, 0, y - pitch + 1, c->width, 3);
    if (axis.height >= 2 && room >= 24)
        draw_x_axis(&p->y, &axis, left, room, true);
}

// ---- The timeline ----

static legend_entry span_entry(const plot *p, const char *name) {
    static const uint32_t marks[] = U"▒▓░▚";
    size_t at = text_list_find(&p->span_names, name);
    if (text_equal(name, "kernel"))
        return (legend_entry){U'█', ROLE_GOOD, name};
    at -= at > text_list_find(&p->span_names, "kernel");
    static const style colours[] = {ROLE_SERIES, ROLE_SERIES + 1, ROLE_SERIES + 3, ROLE_SERIES + 4};
    return (legend_entry){marks[at % COUNT_OF(colours)], colours[at % COUNT_OF(colours)], name};
}

static void draw_span(const plot *p, const canvas *lane, const plot_axis *window, plot_point *span,
                      bool current) {
    int from = at_most((int)lround(axis_share(window, span->x) * lane->width), lane->width - 1);
    int width = at_least(1, (int)lround(axis_share(window, span->y) * lane->width) - from);
    legend_entry entry = span_entry(p, span->detail.text);
    canvas box = canvas_part(lane, from, 0, width, lane->height);
    canvas_fill(&box, entry.mark, current ? STYLE_BOLD : entry.style);
    // A thin gap tells a span from the next of its kind.
    for (int y = 0; width >= 3 && entry.mark == U'█' && y < box.height; y++)
        canvas_put(&box, width - 1, y, U'▉', current ? STYLE_BOLD : entry.style);
    if (current)
        canvas_put(&box, (width - 1) / 2, (box.height - 1) / 2, '+', STYLE_BOLD | STYLE_REVERSE);
    span->cell_x = from + width / 2;
}

void draw_timeline(plot *p, const canvas *c, bool cursor) {
    enum { MOST_NAMES = 8 };
    int left = at_most(plot_widest_name(p), c->width / 3) + 2, room = c->width - left;
    int spare = c->height - (int)p->count, axis_lines = spare >= 3 ? 2 : 1;
    int pitch = at_least(1, at_most(3, (c->height - 4) / (int)p->count));
    int lines = c->height - axis_lines - (spare >= 2), y = 0;
    plot_axis window = timeline_window(p, (size_t)at_least(1, room / 6));
    for (size_t i = first_shown(p->count, lines, p->at_series); i < p->count && y < lines; i++) {
        plot_series *s = &p->series[i];
        canvas_field(c, 0, y, left - 2, ALIGN_RIGHT, ROLE_PLAIN, s->name);
        canvas rule = canvas_part(c, left - 1, y, 1, pitch);
        canvas_fill(&rule, U'│', ROLE_FAINT);
        canvas lane = canvas_part(c, left, y, room, at_least(1, pitch - 1));
        const plot_point *current = cursor && i == p->at_series ? &s->points[p->at_point] : NULL;
        for (plot_point *span = s->points; span < s->points + s->count; span++) {
            if (span->y < window.low || span->x > window.high)
                continue;
            draw_span(p, &lane, &window, span, false);
            span->cell_x += left;
            span->cell_y = y;
        }
        if (current) {
            plot_point copy = *current;
            draw_span(p, &lane, &window, &copy, true);
        }
        y += pitch;
    }
    canvas axis = canvas_part(c, 0, y, c->width, axis_lines);
    draw_x_axis(&window, &axis, left, room, false);
    if (window.high < p->x.high)
        canvas_put(&axis, c->width - 1, 0, U'▶', ROLE_FAINT);
    legend_entry entries[MOST_NAMES];
    size_t count = 0;
    for (; count < p->span_names.count && count < MOST_NAMES; count++)
        entries[count] = span_entry(p, p->span_names.items[count]);
    canvas below = canvas_part(c, c->width >= 70 ? left : 0, y + axis_lines, c->width, 2);
    draw_legend(&below, entries, count, count);
}
