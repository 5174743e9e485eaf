// Lines and dots between two axes. A braille character gives each cell 2 by 4 dots.
#include "views/plot/draw.h"

#include <math.h>
#include <stdlib.h>

enum { BRAILLE = 0x2800, MOST_ENTRIES = 16 };

typedef struct {
    int x, y; // from the top left
} dot;

// Marks tell the series apart where colours cannot.
static legend_entry entry_for(const plot *p, size_t series, bool unicode) {
    static const uint32_t marks[] = U"●▲■◆▼×○△□◇▽+";
    static const char ascii_marks[] = "*o#x@%&=$8v^";
    size_t at = series % (COUNT_OF(marks) - 1);
    const plot_series *s = &p->series[series];
    if (s->look == SERIES_GUIDE)
        return (legend_entry){plot_guide_number(p, series) ? U'⋯' : U'─', ROLE_PLAIN, s->name};
    return (legend_entry){unicode ? marks[at] : (uint32_t)ascii_marks[at],
                          ROLE_SERIES + (style)(series % SERIES_ROLES), s->name};
}

static dot dot_at(const plot *p, const canvas *area, double x, double y) {
    return (dot){(int)lround(axis_share(&p->x, x) * (2 * area->width - 1)),
                 (int)lround((1 - axis_share(&p->y, y)) * (4 * area->height - 1))};
}

static void set_dot(const canvas *area, dot d, style s) {
    static const uint8_t bits[4][2] = {{0x01, 0x08}, {0x02, 0x10}, {0x04, 0x20}, {0x40, 0x80}};
    cell *at = canvas_at(area, d.x / 2, d.y / 4);
    if (!at)
        return;
    uint32_t others = at->code >> 8 == BRAILLE >> 8 ? at->code : BRAILLE;
    canvas_put(area, d.x / 2, d.y / 4,
               area->unicode ? others | bits[d.y % 4][d.x % 2] : (uint32_t) "'--."[d.y % 4], s);
}

static void draw_segment(const canvas *area, dot from, dot to, bool dashed, style s) {
    int steps = at_least(1, at_least(abs(to.x - from.x), abs(to.y - from.y)));
    for (int i = 0; i <= steps; i++)
        if (!dashed || i / 2 % 2 == 0)
            set_dot(area,
                    (dot){from.x + (int)lround((to.x - from.x) * (double)i / steps),
                          from.y + (int)lround((to.y - from.y) * (double)i / steps)},
                    s);
}

static void draw_line(const plot *p, const canvas *area, plot_series *s, style colour) {
    dot last = {0};
    bool dashed = plot_guide_number(p, (size_t)(s - p->series)) > 0;
    for (size_t i = 0; i < s->count; i++) {
        plot_point *point = &s->points[i];
        dot d = dot_at(p, area, s->look == SERIES_LEVEL ? p->x.high : point->x, point->y);
        if (s->look == SERIES_LEVEL)
            draw_segment(area, (dot){0, d.y}, d, true, colour);
        else if (i && s->look != SERIES_DOTS)
            draw_segment(area, last, d, dashed, colour);
        if (point->spread > 0)
            draw_segment(area, (dot){d.x, dot_at(p, area, 0, point->y * (1 - point->spread)).y},
                         (dot){d.x, dot_at(p, area, 0, point->y * (1 + point->spread)).y}, false,
                         colour);
        point->cell_x = d.x / 2;
        point->cell_y = d.y / 4;
        last = d;
    }
}

static bool has_dot(const plot_series *s, int x, int y) {
    for (size_t i = 0; s->look == SERIES_DOTS && i < s->count; i++)
        if (s->points[i].cell_x == x && s->points[i].cell_y == y)
            return true;
    return false;
}

// All variants of one problem have one intensity, so many dots share a cell. They are listed on
// `line`, which is the room to the right of it: by name if that fits, and else by their marks.
static void name_dots(const plot *p, const canvas *line, const legend_entry *entries, size_t count,
                      dot place) {
    legend_entry here[MOST_ENTRIES];
    int found = 0, width = 1;
    bool only = true; // of their series; the legend is enough for a series of many
    for (size_t i = 0; i < count; i++) {
        if (has_dot(&p->series[i], place.x, place.y)) {
            here[found++] = entries[i];
            only &= p->series[i].count == 1;
            width += text_width(entries[i].name) + 2;
        }
    }
    bool names = width <= line->width && (only || found > 1);
    int x = canvas_text(line, 0, 0, ROLE_FAINT, found > 1 ? "←" : "");
    for (int i = 0; i < found && (names || found > 1); i++) {
        x = canvas_text(line, x, 0, ROLE_PLAIN, " ");
        if (names)
            x = canvas_textf(line, x, 0, ROLE_PLAIN, "%s%s", here[i].name,
                             i + 1 < found ? "," : "");
        else
            canvas_put(line, x++, 0, here[i].mark, here[i].style);
    }
}

static void name_all_dots(const plot *p, const canvas *area, const legend_entry *entries,
                          size_t count) {
    for (int y = 0; y < area->height; y++) {
        for (int x = area->width, end = x; x-- > 0;) {
            bool taken = false;
            for (size_t i = 0; i < count; i++)
                taken |= has_dot(&p->series[i], x, y);
            if (!taken)
                continue;
            canvas line = canvas_part(area, x + 1, y, end - x - 1, 1);
            name_dots(p, &line, entries, count, (dot){x, y});
            end = x;
        }
    }
}

// Marks on every point of a dense line would hide its shape.
static void draw_marks(const canvas *area, const plot_series *s, legend_entry entry) {
    int apart = s->look == SERIES_DOTS ? 0 : (int)s->count * 4 > area->width ? 8 : 1, free_from = 0;
    for (size_t i = 0; i < s->count && s->look != SERIES_GUIDE; i++) {
        if (s->points[i].cell_x < free_from && i + 1 < s->count)
            continue;
        canvas_put(area, s->points[i].cell_x, s->points[i].cell_y, entry.mark, entry.style);
        free_from = s->points[i].cell_x + apart;
    }
}

static void draw_cursor(const plot *p, const canvas *area, legend_entry entry) {
    const plot_point *point = &p->series[p->at_series].points[p->at_point];
    for (int y = 0; y < area->height; y++)
        if (canvas_at(area, point->cell_x, y)->code == ' ')
            canvas_put(area, point->cell_x, y, U'┊', ROLE_FAINT);
    canvas_put(area, point->cell_x, point->cell_y, entry.mark,
               entry.style | STYLE_REVERSE | STYLE_BOLD);
}

// Its labels are at least `width` wide. Returns the width that it took.
static int draw_y_axis(const plot *p, const canvas *c, int width) {
    double ticks[MOST_TICKS];
    int most = c->height <= 6 ? c->height : at_least(6, c->height / 3 + 1);
    size_t count = axis_ticks(&p->y, (size_t)most, ticks);
    if (count < 2) {
        ticks[0] = p->y.low;
        ticks[1] = p->y.high;
    }
    figure texts[MOST_TICKS];
    for (size_t i = 0; i < count || i < 2; i++) {
        texts[i] = count < 2 ? axis_value_text(&p->y, ticks[i]) : axis_tick_text(&p->y, ticks[i]);
        width = at_least(width, text_width(texts[i].text));
    }
    for (int y = 0; y < c->height; y++)
        canvas_put(c, width + 1, y, U'│', ROLE_FAINT);
    int last = -1;
    for (size_t i = 0; i < count || i < 2; i++) {
        int y = dot_at(p, c, 0, ticks[i]).y / 4;
        if (y == last)
            continue;
        canvas_field(c, 0, last = y, width, ALIGN_RIGHT, ROLE_PLAIN, texts[i].text);
        canvas_put(c, width + 1, y, U'┤', ROLE_FAINT);
    }
    return width + 2;
}

// Puts the legend at the side if the plot can spare the width, and else below. Returns the rest.
static canvas place_legend(const plot *p, const canvas *c, const legend_entry *entries,
                           size_t count, size_t current) {
    int width = plot_widest_name(p) + 2;
    if (count < 2)
        return *c;
    if (c->width - width >= 58 && (int)count <= c->height) {
        for (size_t i = 0; i < count; i++) {
            canvas line = canvas_part(c, c->width - width, (int)i + (c->height > 12), width, 1);
            draw_legend(&line, &entries[i], 1, i != current);
        }
        return canvas_part(c, 0, 0, c->width - width - 2, c->height);
    }
    int needed = draw_legend(&(canvas){.width = c->width}, entries, count, current);
    int lines = at_most(needed, c->height < 4 ? 0 : at_least(1, (c->height - 3) / 2));
    canvas below = canvas_part(c, 0, c->height - lines, c->width, lines);
    draw_legend(&below, entries, count, current);
    return canvas_part(c, 0, 0, c->width, c->height - lines);
}

void draw_chart(plot *p, const canvas *whole, bool cursor) {
    legend_entry entries[MOST_ENTRIES] = {0};
    size_t count = p->count < MOST_ENTRIES ? p->count : MOST_ENTRIES;
    for (size_t i = 0; i < count; i++)
        entries[i] = entry_for(p, i, whole->unicode);
    canvas c = place_legend(p, whole, entries, count, cursor ? p->at_series : count);
    int top = c.height >= 12, axis_lines = top ? 3 : c.height >= 9 ? 2 : 1;
    canvas frame = canvas_part(&c, 0, top, c.width, c.height - top - axis_lines);
    if (frame.height == 0)
        return;
    char *y_caption = axis_caption(&p->y);
    if (top)
        canvas_text(&c, 0, 0, ROLE_FAINT, y_caption);
    // With no line to spare for the caption, the unit or the scale goes in the corner.
    const char *unit = format_unit(p->y.name);
    const char *corner = top ? "" : text_ends(unit, "/s") ? unit : p->y.log ? "log" : "";
    int left = draw_y_axis(p, &frame, text_width(corner) - 1);
    // The last tick's text is centred too, so it needs room on its right.
    int right = p->x.stop_count && !p->x.categories.count
                    ? text_width(axis_tick_text(&p->x, p->x.high).text) / 2
                    : 0;
    canvas area = canvas_part(&frame, left, 0, frame.width - left - right, frame.height);
    canvas axis = canvas_part(&c, 0, top + frame.height, c.width, axis_lines);
    draw_x_axis(&p->x, &axis, left, area.width, top);
    canvas_text(&axis, 0, 0, ROLE_FAINT, corner);
    free(y_caption);
    if (area.width == 0)
        return;
    for (size_t i = count; i-- > 0;)
        draw_line(p, &area, &p->series[i], entries[i].style);
    if (p->kind == PLOT_ROOFLINE)
        name_all_dots(p, &area, entries, count);
    for (size_t i = 0; i < count; i++)
        draw_marks(&area, &p->series[i], entries[i]);
    if (cursor)
        draw_cursor(p, &area, entries[p->at_series]);
    for (const plot_series *s = p->series; s < p->series + count; s++) {
        for (size_t i = 0; i < s->count; i++) {
            s->points[i].cell_x += left;
            s->points[i].cell_y += top;
        }
    }
}
