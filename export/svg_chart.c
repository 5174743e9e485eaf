// Lines and dots between two axes, as SVG.
#include "export/picture.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_MARKS = 400, MOST_CALLOUTS = 18, SOLID_LINES = 6 };

typedef struct {
    double x, y;
} spot;

static double y_at(const picture *g, double value) {
    return g->bottom - axis_share(&g->plot->y, value) * (g->bottom - g->top);
}

// Shapes tell the series apart in print, and for readers who cannot tell the colours apart.
static void open_mark(const picture *g, size_t series, spot at) {
    static const char *const shapes[] = {"m-4.5 0a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0",
                                         "m0-6l5.5 10h-11z",
                                         "m-4-4h8v8h-8z",
                                         "m0-6l6 6-6 6-6-6z",
                                         "m0 6l5.5-10h-11z",
                                         "m6 0l-10 5.5v-11z"};
    fprintf(g->stream, "<path class=\"%s\" d=\"M%.1f %.1f%s\"",
            series < COUNT_OF(shapes) ? "mark" : "hollow", at.x, at.y,
            shapes[series % COUNT_OF(shapes)]);
}

// Many colours are hard to tell apart, so the later lines have other dashes too.
static const char *dashes_of(const plot *p, size_t series) {
    static const char *const guides[] = {"", " dashed", " dotted", " dash-dot"};
    if (p->series[series].look == SERIES_GUIDE)
        return guides[plot_guide_number(p, series) % COUNT_OF(guides)];
    if (p->series[series].look == SERIES_LEVEL)
        return series < SOLID_LINES ? " dashed" : " dash-dot";
    return series < SOLID_LINES ? "" : " dotted";
}

static void write_points(const picture *g, size_t index) {
    const plot *p = g->plot;
    const plot_series *s = &p->series[index];
    size_t stride = s->count / (s->look == SERIES_DOTS ? 10 * MOST_MARKS : MOST_MARKS) + 1;
    for (size_t i = 0; i < s->count; i += stride) {
        const plot_point *point = &s->points[i];
        spot at = {s->look == SERIES_LEVEL ? g->right : picture_x(g, &p->x, point->x),
                   y_at(g, point->y)};
        double low = y_at(g, point->y * (1 - point->spread)),
               high = y_at(g, point->y * (1 + point->spread));
        if (low - high >= 2)
            fprintf(g->stream, "<path class=\"whisker\" d=\"M%.1f %.1fh14m-7 0V%.1fm-7 0h14\"/>\n",
                    at.x - 7, low, high);
        open_mark(g, index, at);
        picture_close(g, "path", s, point);
    }
}

static void open_series(const picture *g, size_t index) {
    if (g->plot->series[index].look == SERIES_GUIDE)
        fputs("<g>\n", g->stream);
    else
        fprintf(g->stream, "<g class=\"c%zu\">\n", index % COLOURS);
}

// `legend_y` is NaN for dots that are named in the picture.
static void write_series(const picture *g, size_t index, double legend_y) {
    const plot *p = g->plot;
    const plot_series *s = &p->series[index];
    bool level = s->look == SERIES_LEVEL;
    open_series(g, index);
    if (s->look != SERIES_DOTS) {
        fprintf(g->stream, "<path class=\"line%s\" d=\"M%.1f %.1fh36", dashes_of(p, index),
                g->right + 20, legend_y);
        for (size_t i = 0; i < s->count; i++)
            fprintf(g->stream, "%c%.1f %.1f", i ? 'L' : 'M',
                    level ? g->left : picture_x(g, &p->x, s->points[i].x), y_at(g, s->points[i].y));
        fprintf(g->stream, level ? "H%.1f\"/>\n" : "\"/>\n", g->right);
    }
    if (s->look != SERIES_GUIDE)
        write_points(g, index);
    if (s->look != SERIES_GUIDE && !isnan(legend_y)) {
        open_mark(g, index, (spot){g->right + 38, legend_y});
        fputs("/>\n", g->stream);
    }
    if (!isnan(legend_y))
        picture_label(g, g->right + 62, legend_y, picture_names_width(p), "", s->name);
    fputs("</g>\n", g->stream);
}

// ---- Callouts. All variants of one problem have one intensity, so their dots hide each other ----

typedef struct {
    size_t series;
    const plot_point *point;
    spot at;
    double y; // of its name
} callout;

static int by_height(const void *left, const void *right) {
    const callout *a = left, *b = right;
    return (a->at.y > b->at.y) - (a->at.y < b->at.y);
}

// Returns how many there are, from the top down; 0 if the dots are too many to name.
static size_t place_callouts(const picture *g, callout *all) {
    enum { PITCH = 17 };
    const plot *p = g->plot;
    size_t count = 0;
    for (size_t i = 0; i < p->count; i++) {
        const plot_series *s = &p->series[i];
        for (const plot_point *dot = s->points;
             s->look == SERIES_DOTS && dot < s->points + s->count; dot++) {
            if (count == MOST_CALLOUTS)
                return 0;
            all[count++] = (callout){i, dot, {picture_x(g, &p->x, dot->x), y_at(g, dot->y)}};
        }
    }
    qsort(all, count, sizeof *all, by_height);
    for (size_t i = 0; i < count; i++)
        all[i].y = fmax(all[i].at.y, i ? all[i - 1].y + PITCH : 0);
    for (size_t i = count; i-- > 0;)
        all[i].y = fmin(all[i].y, i + 1 < count ? all[i + 1].y - PITCH : g->bottom - PITCH / 2.0);
    return count;
}

static void write_callout(const picture *g, const callout *c) {
    enum { LEADER = 64 };
    char *text = text_format("%s, %s", g->plot->series[c->series].name,
                             plot_value_text(g->plot, c->point).text);
    double way = c->at.x + LEADER + (text_width(text) + 2) * LETTER > g->right ? -1 : 1;
    spot end = {c->at.x + way * LEADER, c->y};
    open_series(g, c->series);
    fprintf(g->stream, "<path class=\"whisker\" d=\"M%.1f %.1fL%.1f %.1f\"/>\n", c->at.x, c->at.y,
            end.x, end.y);
    picture_label(g, end.x + way * 5, end.y, WIDTH, way > 0 ? "" : "end", text);
    fputs("</g>\n", g->stream);
    free(text);
}

void picture_chart(picture *g) {
    const plot *p = g->plot;
    g->left = 100;
    g->right = WIDTH - MARGIN - 62 - picture_names_width(p);
    double ticks[MOST_TICKS];
    for (size_t i = 0, count = axis_ticks(&p->y, 9, ticks); i < count; i++) {
        double y = y_at(g, ticks[i]);
        fprintf(g->stream, "<path class=\"rule\" d=\"M%.1f %.1fH%.1f\"/>\n", g->left - 4, y,
                g->right);
        picture_label(g, g->left - 8, y, 100, "end", axis_tick_text(&p->y, ticks[i]).text);
    }
    char *caption = axis_caption(&p->y);
    picture_upright_label(g, caption);
    free(caption);
    picture_x_axis(g, &p->x, NULL);
    callout callouts[MOST_CALLOUTS];
    size_t named = place_callouts(g, callouts);
    for (size_t i = 0; i < named; i++)
        write_callout(g, &callouts[i]);
    for (size_t i = 0, line = 0; i < p->count; i++)
        write_series(
            g, i,
            named && p->series[i].look == SERIES_DOTS ? NAN : g->top + 8 + (double)line++ * LINE);
}
