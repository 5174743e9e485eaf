// The heat map. Every cell has its number, and a shade from one graded scale.
#include "views/plot/draw.h"

#include <math.h>
#include <stdlib.h>

enum { WIDEST_CELL = 16 };

// Where there are more values than room, neighbours share a place, which shows the best of them.
typedef struct {
    int shared, places; // values to a place, and how many places
    int size;           // of a place, in cells
} heat_side;

static heat_side side_for(size_t values, int room, int smallest, int largest) {
    double most = at_least(1, room / smallest);
    int shared = (int)ceil((double)values / most), places = (int)ceil((double)values / shared);
    return (heat_side){shared, places, at_least(1, at_most(largest, room / places))};
}

// ---- Numbers ----

// In full or, where that is too wide, as a bare number whose unit the legend gives.
typedef struct {
    int digits; // of a bare number; 0 for the full text
    double divisor;
    const char *unit;
    int width; // of the widest
} notation;

static figure number_text(const plot *p, const notation *n, const plot_point *point) {
    if (!n->digits)
        return plot_value_text(p, point);
    double value = point->y / n->divisor;
    if (point->estimate)
        return format_brief(to_two_digits(value), 2);
    return !*n->unit && value == floor(value) && fabs(value) < 1e4 ? format_number(value)
                                                                   : format_brief(value, n->digits);
}

static notation notation_with(const plot *p, int digits) {
    notation n = {digits, 1, format_unit(p->y.name)};
    double least = INFINITY;
    for (const plot_series *s = p->series; s < p->series + p->count; s++)
        for (size_t i = 0; i < s->count; i++)
            least = fmin(least, s->points[i].y);
    if (text_equal(n.unit, "us")) {
        n.divisor = least >= 1e5 ? 1e6 : least >= 100 ? 1e3 : 1;
        n.unit = least >= 1e5 ? "s" : least >= 100 ? "ms" : "µs";
    }
    for (const plot_series *s = p->series; s < p->series + p->count; s++)
        for (size_t i = 0; i < s->count; i++)
            n.width = at_least(n.width, text_width(number_text(p, &n, &s->points[i]).text));
    return n;
}

// A cell also has room for the mark of the best.
static notation fitting_notation(const plot *p, int room) {
    int size = (int)floor(room / (double)p->x.categories.count);
    notation n = notation_with(p, 0);
    if (n.width + 2 > size)
        n = notation_with(p, 3);
    return n.width + 1 > size ? notation_with(p, 2) : n;
}

// ---- Cells ----

static style fill_shade(const canvas *c, double share) {
    static const uint32_t patterns[] = U"█▓▒░";
    int shade = at_most(SHADE_ROLES - 1, (int)(share * SHADE_ROLES));
    style s = ROLE_SHADE + (style)shade;
    canvas_fill(c, patterns[shade * (COUNT_OF(patterns) - 1) / SHADE_ROLES], s | STYLE_PATTERN);
    return s;
}

static int face_width(int size, const notation *n) { return size - (size > n->width + 1); }

static void draw_cell(const plot *p, const canvas *box, const notation *n, const plot_point *point,
                      bool current) {
    canvas face = canvas_part(box, 0, 0, face_width(box->width, n), box->height);
    style s = fill_shade(&face, heat_share(p, point));
    s = current ? STYLE_REVERSE | STYLE_BOLD : point->marked ? s | STYLE_BOLD : s;
    figure f = number_text(p, n, point);
    int y = (face.height - 1) / 2, x = (face.width - text_width(f.text) + 1) / 2;
    if (x > 0)
        canvas_text(&face, x, y, s, f.text);
    if (point->marked)
        canvas_put(&face, at_least(0, x - 1), y, '*', s);
}

static void draw_scale(const plot *p, const canvas *c, const notation *n, int shared) {
    bool marked = false;
    for (const plot_series *s = p->series; s < p->series + p->count; s++)
        for (size_t i = 0; i < s->count; i++)
            marked |= s->points[i].marked;
    plot_point ends[] = {heat_point_at(p, 0), heat_point_at(p, 1)};
    figure texts[COUNT_OF(ends)];
    for (size_t i = 0; i < COUNT_OF(ends); i++)
        texts[i] = p->relative ? format_ratio(ends[i].y) : number_text(p, n, &ends[i]);
    int x = 0, step = c->width >= 64 ? 2 : 1;
    if (n->digits && (ends[0].estimate || *n->unit))
        x = canvas_textf(c, 0, 0, STYLE_BOLD, "%s%s%s", ends[0].estimate ? "≈ " : "", n->unit,
                         *n->unit ? "  " : "");
    x = canvas_text(c, x, 0, ROLE_PLAIN, texts[0].text) + 1;
    for (int i = 0; i < SHADE_ROLES; i++, x += step) {
        canvas swatch = canvas_part(c, x, 0, step, 1);
        fill_shade(&swatch, (i + 0.5) / SHADE_ROLES);
    }
    x = canvas_text(c, x + 1, 0, ROLE_PLAIN, texts[1].text) + 2;
    if (marked)
        x = canvas_text(c, x, 0, ROLE_PLAIN, p->relative ? "* best of its size" : "* best") + 2;
    char *sharing = text_format("up to %d to a cell", shared);
    if (shared > 1 && x + text_width(sharing) <= c->width)
        canvas_text(c, x, 0, ROLE_FAINT, sharing);
    free(sharing);
}

// A bare number would not tell which parameter it is of.
static figure row_name(const plot *p, size_t row) {
    figure name;
    bool bare = text_position("variant,memory", p->rows.name) >= 0;
    snprintf(name.text, sizeof name.text, "%s%s%s", bare ? "" : p->rows.label, bare ? "" : "=",
             p->series[row].name);
    return name;
}

// A place that is shared has the name of its first value, and dots.
static void draw_labels(const plot *p, const canvas *c, int left, heat_side across, heat_side down,
                        int face) {
    for (int i = 0; i < down.places; i++) {
        size_t row = (size_t)i * down.shared;
        int y = 1 + i * down.size + (down.size - 1) / 2;
        canvas_field(c, 0, y, left - 1, ALIGN_RIGHT, ROLE_PLAIN, row_name(p, row).text);
        if (down.shared > 1 && row + 1 < p->count)
            canvas_put(c, left - 1, y, U'…', ROLE_FAINT);
    }
    canvas_field(c, 0, 0, left - 1, ALIGN_RIGHT, ROLE_FAINT, p->x.label);
    for (int i = 0, free_from = left; i < across.places; i++) {
        size_t column = (size_t)i * across.shared;
        bool dots = across.shared > 1 && column + 1 < p->x.categories.count;
        const char *text = p->x.categories.items[column];
        int width = text_width(text), x = left + i * across.size + (face - width + !dots) / 2;
        x = at_least(x, left + i * across.size);
        if (x < free_from || x + width > c->width)
            continue;
        free_from = canvas_text(c, x, 0, ROLE_PLAIN, text) + 1;
        if (dots)
            canvas_put(c, x + width, 0, U'…', ROLE_FAINT);
    }
}

// The point that each place shows: the cursor's, or else the best. The caller frees it.
static const plot_point **place_points(plot *p, int left, heat_side across, heat_side down,
                                       const plot_point *current) {
    const plot_point **shown =
        allocate((size_t)across.places * (size_t)down.places, sizeof(plot_point *));
    for (size_t row = 0; row < p->count; row++) {
        const plot_series *s = &p->series[row];
        for (plot_point *point = s->points; point < s->points + s->count; point++) {
            int x = (int)point->x / across.shared, y = (int)row / down.shared;
            point->cell_x = left + x * across.size + across.size / 2;
            point->cell_y = 1 + y * down.size + down.size / 2;
            const plot_point **place = &shown[y * across.places + x];
            if (!*place || point == current ||
                (*place != current && heat_share(p, point) < heat_share(p, *place)))
                *place = point;
        }
    }
    return shown;
}

void draw_heat(plot *p, const canvas *c, bool cursor) {
    int left = text_width(p->x.label);
    for (size_t i = 0; i < p->count; i++)
        left = at_least(left, text_width(row_name(p, i).text));
    left = at_most(left, c->width / 3) + 1;
    bool legend = c->height >= 3, roomy = (size_t)c->height >= p->count + 3;
    notation n = fitting_notation(p, c->width - left);
    heat_side across = side_for(p->x.categories.count, c->width - left, n.width + 1, WIDEST_CELL);
    heat_side down = side_for(p->count, c->height - 1 - legend - roomy, 1, 3);
    down.size -= down.size == 2; // a number needs a middle line
    draw_labels(p, c, left, across, down, face_width(across.size, &n));
    const plot_point *current = cursor ? &p->series[p->at_series].points[p->at_point] : NULL;
    const plot_point **shown = place_points(p, left, across, down, current);
    for (int i = 0; i < across.places * down.places; i++) {
        canvas box = canvas_part(c, left + i % across.places * across.size,
                                 1 + i / across.places * down.size, across.size, down.size);
        if (shown[i])
            draw_cell(p, &box, &n, shown[i], shown[i] == current);
        else
            canvas_put(&box, (box.width - 1) / 2, (box.height - 1) / 2, U'·', ROLE_FAINT);
    }
    free(shown);
    int indent = c->width >= 76 ? left : 0;
    canvas below = canvas_part(c, indent, 1 + down.places * down.size + roomy, c->width, legend);
    draw_scale(p, &below, &n, across.shared * down.shared);
}
