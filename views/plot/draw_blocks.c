// The plots that are made of blocks: the ladder, the heat map and the timeline.
#include "views/plot/draw.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// The first of `count` lines to show in `room`, so that the cursor's is among them.
static size_t first_shown(size_t count, int room, size_t cursor) {
    size_t lines = (size_t)at_least(room, 1), first = cursor > lines / 2 ? cursor - lines / 2 : 0;
    return count <= lines ? 0 : first + lines > count ? count - lines : first;
}

// ---- The ladder ----

void draw_ladder(plot *p, const canvas *c, bool cursor) {
    int names = at_most(plot_widest_name(p), c->width / 3), values = 0, notes = 0;
    size_t best = plot_marked_bar(p);
    for (size_t i = 0; i < p->count; i++) {
        const plot_series *s = &p->series[i];
        values = at_least(values, text_width(plot_value_text(p, s->points).text));
        notes = at_least(notes, text_width(s->note.text));
    }
    notes = notes && c->width - names - values - notes >= 14 ? notes + 2 : 0;
    int left = names + 2, room = at_least(0, c->width - left - 1 - values - notes);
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
                       : i != best             ? ROLE_ACCENT
                       : p->worst_stands_out   ? ROLE_WARNING
                                               : ROLE_GOOD;
        style text = current ? STYLE_BOLD : ROLE_PLAIN;
        bool more_above = y == 0 && first, more_below = y == c->height - 1 && i + 1 < count;
        canvas_put(c, 0, y, current ? U'▸' : more_above ? U'↑' : more_below ? U'↓' : ' ', text);
        canvas_field(c, 1, y, names, ALIGN_LEFT, text, s->name);
        canvas_bar(c, left, y, room * axis_share(&p->y, value), colour);
        if (value > p->y.high && room >= 4) // a break in a bar that is cut
            canvas_text(c, left + room - 3, y, colour, " █▶");
        int x = canvas_field(c, left + room + 1, y, values, ALIGN_RIGHT, text,
                             plot_value_text(p, s->points).text);
        canvas_field(c, x, y, notes, ALIGN_RIGHT, text, s->note.text);
        s->points[0].cell_y = y;
    }
    canvas axis = canvas_part(c, 0, y - pitch + 1, c->width, 3);
    if (axis.height >= 2 && room > 10)
        draw_x_axis(&p->y, &axis, left, room, true);
}

// ---- The heat map ----

enum { SHADES = 4 };
static const legend_entry shades[SHADES] = {
    {U'█', ROLE_GOOD}, {U'▓', ROLE_ACCENT}, {U'▒', ROLE_WARNING}, {U'░', ROLE_BAD}};

// Where there are more values than room, several share a place, which shows the best of them.
typedef struct {
    size_t values;
    int places, size; // size: of a place, in cells
} heat_side;

static heat_side side_for(size_t values, int room, int largest) {
    int places = at_least(1, (int)fmin((double)values, room));
    return (heat_side){values, places, at_least(1, at_most(largest, room / places))};
}

static int place_of(heat_side side, size_t value) {
    return (int)(value * (size_t)side.places / side.values);
}

// The value is written into all cells or into none.
static bool values_fit(const plot *p, int room) {
    for (const plot_series *s = p->series; s < p->series + p->count; s++)
        for (size_t i = 0; i < s->count; i++)
            if (text_width(plot_value_text(p, &s->points[i]).text) + 1 > room)
                return false;
    return true;
}

static int face_width(int size) { return size - (size > 3); }

static void draw_heat_cell(const plot *p, const canvas *box, const plot_point *point, bool written,
                           bool current) {
    double share = heat_share(p, point->y);
    legend_entry shade = shades[at_most(SHADES - 1, (int)(share * SHADES))];
    canvas face = canvas_part(box, 0, 0, face_width(box->width), box->height);
    canvas_fill(&face, shade.mark, shade.style);
    figure f = plot_value_text(p, point);
    int y = (face.height - 1) / 2, x = (face.width - text_width(f.text) + 1) / 2;
    if (written)
        canvas_text(&face, x, y, current ? STYLE_REVERSE | STYLE_BOLD : ROLE_PLAIN, f.text);
    if (share == 0 || (current && !written))
        canvas_put(&face, written ? x - 1 : (face.width - 1) / 2, y, share == 0 ? '*' : '+',
                   STYLE_BOLD | (current ? STYLE_REVERSE : 0));
}

static void draw_heat_legend(const plot *p, const canvas *c) {
    legend_entry entries[SHADES + 1] = {{'*', STYLE_BOLD, "best"}};
    figure names[SHADES];
    for (int i = 0; i < SHADES; i++) {
        figure bound = heat_value_text(p, (i + 1.0) / SHADES); // like a tick, it has no mark
        snprintf(names[i].text, sizeof names[i].text, "%s%.40s", p->higher_is_better ? "≥" : "≤",
                 bound.text + (text_starts(bound.text, "≈ ") ? strlen("≈ ") : 0));
        entries[i + 1] = (legend_entry){shades[i].mark, shades[i].style, names[i].text};
    }
    if (draw_legend(&(canvas){.width = c->width}, entries, SHADES + 1, SHADES + 1) > 1)
        entries[SHADES].name = p->higher_is_better ? "less" : "more";
    draw_legend(c, entries, SHADES + 1, SHADES + 1);
}

// A bare number would not tell which parameter it is of.
static figure heat_row_name(const plot *p, size_t row) {
    figure name;
    bool bare = text_position("variant,memory", p->rows.name) >= 0;
    snprintf(name.text, sizeof name.text, "%s%s%s", bare ? "" : p->rows.label, bare ? "" : "=",
             p->series[row].name);
    return name;
}

static void draw_heat_labels(const plot *p, const canvas *c, int left, heat_side across,
                             heat_side down) {
    for (size_t i = 0; i < p->count; i++) {
        int y = 1 + place_of(down, i) * down.size + (down.size - 1) / 2;
        if (i == 0 || place_of(down, i) != place_of(down, i - 1))
            canvas_field(c, 0, y, left - 1, ALIGN_RIGHT, ROLE_PLAIN, heat_row_name(p, i).text);
        else
            canvas_put(c, left - 1, y, U'…', ROLE_FAINT);
    }
    canvas_field(c, 0, 0, left - 1, ALIGN_RIGHT, ROLE_FAINT, p->x.label);
    int face = face_width(across.size), free_from = left;
    for (size_t i = 0; i < across.values; i++) {
        const char *text = p->x.categories.items[i];
        int x =
            left + place_of(across, i) * across.size + at_least(0, (face - text_width(text)) / 2);
        if (x >= free_from && x + text_width(text) <= c->width)
            free_from = canvas_text(c, x, 0, ROLE_PLAIN, text) + 1;
    }
}

void draw_heat(plot *p, const canvas *c, bool cursor) {
    int left = text_width(p->x.label);
    for (size_t i = 0; i < p->count; i++)
        left = at_least(left, text_width(heat_row_name(p, i).text));
    left = at_most(left, c->width / 3) + 1;
    bool legend = c->height >= 4 && (size_t)c->height != p->count + 1;
    bool roomy = (size_t)c->height >= p->count + 3;
    heat_side across = side_for(p->x.categories.count, c->width - left, 16);
    heat_side down = side_for(p->count, c->height - 1 - legend - roomy, across.size >= 12 ? 3 : 2);
    bool written = values_fit(p, face_width(across.size));
    draw_heat_labels(p, c, left, across, down);
    const plot_point **shown =
        allocate((size_t)across.places * (size_t)down.places, sizeof(plot_point *));
    const plot_point *current = cursor ? &p->series[p->at_series].points[p->at_point] : NULL;
    for (size_t s = 0; s < p->count; s++) {
        for (plot_point *point = p->series[s].points;
             point < p->series[s].points + p->series[s].count; point++) {
            int x = place_of(across, (size_t)point->x), y = place_of(down, s);
            point->cell_x = left + x * across.size + across.size / 2;
            point->cell_y = 1 + y * down.size + down.size / 2;
            const plot_point **place = &shown[y * across.places + x];
            if (!*place || point == current ||
                (*place != current && plot_prefers(p, point->y, (*place)->y)))
                *place = point;
        }
    }
    for (int i = 0; i < across.places * down.places; i++) {
        canvas box = canvas_part(c, left + i % across.places * across.size,
                                 1 + i / across.places * down.size, across.size, down.size);
        if (shown[i])
            draw_heat_cell(p, &box, shown[i], written, shown[i] == current);
        else
            canvas_put(&box, (box.width - 2) / 2, (box.height - 1) / 2, U'·', ROLE_FAINT);
    }
    free(shown);
    int indent = c->width >= 70 ? left : 0;
    canvas below = canvas_part(c, indent, 1 + down.places * down.size + roomy, c->width, legend);
    draw_heat_legend(p, &below);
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
