#include "views/plot/model.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>

const char *plot_kind_name(plot_kind kind) {
    static const char *const names[] = {"auto", "lines", "heat", "ladder", "roofline", "timeline"};
    return names[kind < PLOT_KINDS ? kind : PLOT_AUTO];
}

static bool is_power_of_two(size_t count) { return (count & (count - 1)) == 0; }

plot_series *plot_add_series(plot *p, const char *name, series_look look) {
    if (is_power_of_two(p->count))
        p->series = reallocate(p->series, 2 * p->count + 1, sizeof *p->series);
    p->series[p->count] = (plot_series){text_copy(name), .look = look};
    return &p->series[p->count++];
}

plot_point *series_add_point(plot_series *s, double x, double y, size_t row) {
    if (is_power_of_two(s->count))
        s->points = reallocate(s->points, 2 * s->count + 1, sizeof *s->points);
    s->points[s->count] = (plot_point){x, y, row, .cell_y = -1};
    return &s->points[s->count++];
}

static int by_x_then_row(const void *left, const void *right) {
    const plot_point *a = left, *b = right;
    return a->x != b->x ? (a->x > b->x) - (a->x < b->x) : (a->row > b->row) - (a->row < b->row);
}

void series_sort(plot_series *s) {
    qsort(s->points, s->count, sizeof *s->points, by_x_then_row);
    size_t kept = 0;
    for (size_t i = 0; i < s->count; i++)
        if (s->look == SERIES_DOTS || i + 1 == s->count || s->points[i + 1].x != s->points[i].x)
            s->points[kept++] = s->points[i];
    s->count = kept;
}

void plot_note(plot *p, const char *format, ...) {
    char note[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(note, sizeof note, format, arguments);
    va_end(arguments);
    text_list_add(&p->notes, note);
}

static void axis_free(plot_axis *a) {
    free(a->name);
    free(a->label);
    text_list_free(&a->categories);
}

void plot_free(plot *p) {
    if (!p)
        return;
    for (size_t i = 0; i < p->count; i++) {
        free(p->series[i].name);
        free(p->series[i].points);
    }
    free(p->series);
    axis_free(&p->x);
    axis_free(&p->y);
    axis_free(&p->rows);
    free(p->problem);
    free(p->title);
    free(p->settings);
    free(p->origin);
    text_list_free(&p->notes);
    text_list_free(&p->span_names);
    text_list_free(&p->parameters);
    text_list_free(&p->columns);
    free(p);
}

const char *plot_problem(const plot *p) { return p->problem; }
plot_kind plot_kind_of(const plot *p) { return p->kind; }
const text_list *plot_parameters(const plot *p) { return &p->parameters; }
const text_list *plot_columns(const plot *p) { return &p->columns; }

plot_choice plot_settled(const plot *p) {
    if (p->kind == PLOT_ROOFLINE || p->kind == PLOT_TIMELINE)
        return (plot_choice){p->kind};
    return (plot_choice){p->kind,
                         p->y.name,
                         p->x.name,
                         p->rows.name,
                         p->x.log ? SCALE_LOG : SCALE_LINEAR,
                         p->y.log ? SCALE_LOG : SCALE_LINEAR};
}

figure plot_value_text(const plot *p, const plot_point *point) {
    return point->estimate ? format_estimate(p->y.name, point->y)
                           : axis_value_text(&p->y, point->y);
}

figure plot_spread_text(const plot_point *point) {
    figure f = {""};
    if (point->spread > 0)
        snprintf(f.text, sizeof f.text, "±%.20s", format_percent(100 * point->spread).text);
    return f;
}

char *plot_readout(const plot *p, const plot_series *s, const plot_point *point) {
    figure x = axis_value_text(&p->x, point->x), y;
    snprintf(y.text, sizeof y.text, "%.30s%s%.12s", plot_value_text(p, point).text,
             point->spread > 0 ? " " : "", plot_spread_text(point).text);
    const char *detail = point->detail.text, *gap = *detail ? "  " : "";
    if (p->kind == PLOT_TIMELINE && p->x.whole)
        return text_format("%s on %s: step %.0f of %.0f", detail, s->name, point->y, p->x.high);
    if (p->kind == PLOT_TIMELINE)
        return text_format("%s on %s: %s, from %s", detail, s->name,
                           format_time(point->y - point->x).text, x.text);
    if (p->kind == PLOT_ROOFLINE)
        return text_format("%s: %s at %s FLOP/B%s%s", s->name, y.text, x.text, gap, detail);
    if (p->kind == PLOT_HEAT)
        return text_format("%s=%s %s=%s: %s%s%s", p->x.name, x.text, p->rows.name, s->name, y.text,
                           gap, detail);
    if (p->kind == PLOT_LADDER || s->look == SERIES_LEVEL)
        return text_format("%s: %s%s%s", s->name, y.text, gap, detail);
    return text_format("%s %s=%s: %s%s%s", s->name, p->x.name, x.text, y.text, gap, detail);
}

// A narrow pane cuts the end off.
char *plot_subtitle(const plot *p) {
    char *notes = text_list_join(&p->notes, "; ");
    bool urgent = p->kind == PLOT_TIMELINE || p->urgent;
    const char *first = urgent ? notes : p->settings, *second = urgent ? p->settings : notes;
    char *text = text_format("%s%s%s", first, *first && *second ? "; " : "", second);
    free(notes);
    return text;
}

bool plot_prefers(const plot *p, double a, double b) { return p->higher_is_better ? a > b : a < b; }

size_t plot_guide_number(const plot *p, size_t series) {
    size_t earlier = 0;
    for (size_t i = 0; i < series && p->series[series].look == SERIES_GUIDE; i++)
        earlier += p->series[i].look == SERIES_GUIDE;
    return earlier;
}

int plot_widest_name(const plot *p) {
    int width = 0;
    for (size_t i = 0; i < p->count; i++)
        width = (int)fmax(width, text_width(p->series[i].name));
    return width;
}

// The square root gives most of the shades to the cells near the best, where the choice is made.
double heat_share(const plot *p, const plot_point *point) {
    double share = axis_share(&p->shades, point->shaded);
    return sqrt(p->higher_is_better && !p->relative ? 1 - share : share);
}

plot_point heat_point_at(const plot *p, double share) {
    const plot_axis *a = &p->shades;
    share = p->higher_is_better && !p->relative ? 1 - share * share : share * share;
    plot_point point = p->series[0].points[0];
    point.y = a->log ? a->low * pow(a->high / a->low, share) : a->low + share * (a->high - a->low);
    return point;
}

plot_axis timeline_window(const plot *p, size_t spans) {
    size_t busiest = 1;
    for (size_t i = 0; i < p->count; i++)
        busiest = p->series[i].count > busiest ? p->series[i].count : busiest;
    plot_axis window = p->x;
    if (busiest <= spans || spans == 0)
        return window;
    double length = (p->x.high - p->x.low) * (double)spans / (double)busiest;
    double cursor = p->series[p->at_series].points[p->at_point].x;
    window.low = fmax(p->x.low, fmin(cursor - length / 2, p->x.high - length));
    window.high = window.low + length;
    return window;
}

// ---- The cursor ----

static bool has_runs(const plot *p, size_t series) {
    return p->series[series].look != SERIES_GUIDE;
}

static void step_series(plot *p, int direction) {
    size_t next = p->at_series;
    do
        next += (size_t)direction;
    while (next < p->count && !has_runs(p, next));
    if (next >= p->count)
        return;
    double x = p->series[p->at_series].points[p->at_point].x;
    const plot_series *s = &p->series[p->at_series = next];
    p->at_point = 0;
    for (size_t i = 1; i < s->count; i++)
        if (fabs(s->points[i].x - x) < fabs(s->points[p->at_point].x - x))
            p->at_point = i;
}

void plot_move(plot *p, int right, int down) {
    if (p->problem)
        return;
    if (p->kind == PLOT_LADDER && down == 0)
        down = right;
    for (int i = 0; i < abs(down); i++)
        step_series(p, down > 0 ? 1 : -1);
    double last = (double)p->series[p->at_series].count - 1;
    p->at_point = (size_t)fmax(0, fmin(last, (double)p->at_point + right));
}

void plot_click(plot *p, int x, int y) {
    double nearest = INFINITY;
    // A cell is twice as high as it is wide; and among bars or lanes, the line decides.
    double weight = p->kind == PLOT_LINES || p->kind == PLOT_ROOFLINE ? 2 : 1000;
    for (size_t s = 0; s < p->count; s++) {
        for (size_t i = 0; has_runs(p, s) && i < p->series[s].count; i++) {
            const plot_point *point = &p->series[s].points[i];
            double distance = hypot(point->cell_x - x, weight * (point->cell_y - y));
            if (point->cell_y < 0 || distance >= nearest)
                continue;
            nearest = distance;
            p->at_series = s;
            p->at_point = i;
        }
    }
}

size_t plot_cursor_row(const plot *p) {
    return p->problem ? (size_t)-1 : p->series[p->at_series].points[p->at_point].row;
}
