#include "export/markup.h"

#include "views/plot/model.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { WIDTH = 880, MARGIN = 20, LETTER = 7, LINE = 20, COLOURS = 8, MOST_MARKS = 400 };

typedef struct {
    FILE *stream;
    const plot *plot;
    double left, top, right, bottom; // of the area between the axes
} picture;

// Cuts the text to about `room` pixels.
static void label(const picture *g, double x, double y, double room, const char *class,
                  const char *text) {
    canvas line = canvas_new((int)fmax(1, room / LETTER), 1, true);
    canvas_field(&line, 0, 0, line.width, ALIGN_LEFT, ROLE_PLAIN, text);
    char *fitted = canvas_string(&line);
    if (*fitted)
        fitted[strlen(fitted) - 1] = 0;
    fprintf(g->stream, "<text x=\"%.1f\" y=\"%.1f\" class=\"%s\">", x, y + 4.5, class);
    markup_text(g->stream, fitted);
    fputs("</text>\n", g->stream);
    free(fitted);
    canvas_free(&line);
}

static double x_at(const picture *g, const plot_axis *a, double value) {
    return g->left + axis_share(a, value) * (g->right - g->left);
}

static double y_at(const picture *g, double value) {
    return g->bottom - axis_share(&g->plot->y, value) * (g->bottom - g->top);
}

// Ends an element's opening tag, and the element, with the read-out that a browser shows on hover.
static void close_with_readout(const picture *g, const char *element, const plot_series *s,
                               const plot_point *point) {
    char *readout = plot_readout(g->plot, s, point);
    fputs("><title>", g->stream);
    markup_text(g->stream, readout);
    fprintf(g->stream, "</title></%s>\n", element);
    free(readout);
}

static void open_box(const picture *g, double x, double y, double width, double height) {
    fprintf(g->stream, "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\"", x, y,
            fmax(width, 0.7), height);
}

static void write_x_axis(const picture *g, const plot_axis *a) {
    double ticks[MOST_TICKS];
    size_t count = axis_ticks(a, a->binary && a->log ? 13 : 10, ticks);
    for (size_t i = 0; i < count; i++) {
        double x = x_at(g, a, ticks[i]);
        fprintf(g->stream, "<path class=\"rule\" d=\"M%.1f %.1fV%.1f\"/>\n", x, g->top,
                g->bottom + 4);
        label(g, x, g->bottom + 16, (g->right - g->left) / (double)count + 3 * LETTER, "middle",
              axis_tick_text(a, ticks[i]).text);
    }
    fprintf(g->stream, "<path class=\"axis\" d=\"M%.1f %.1fV%.1fH%.1f\"/>\n", g->left, g->top,
            g->bottom, g->right);
    char *caption = axis_caption(a);
    label(g, (g->left + g->right) / 2, g->bottom + 38, WIDTH, "middle faint", caption);
    free(caption);
}

static void write_upright(const picture *g, const char *text) {
    fprintf(g->stream, "<g transform=\"translate(%d %.1f) rotate(-90)\">", MARGIN + 4,
            (g->top + g->bottom) / 2);
    label(g, 0, 0, WIDTH, "middle faint", text);
    fputs("</g>\n", g->stream);
}

static double names_width(const plot *p) { return fmin(plot_widest_name(p) + 1, 40) * LETTER; }

// ---- Lines and dots ----

// Shapes tell the series apart in print, and for readers who cannot tell the colours apart.
static void open_mark(const picture *g, size_t series, double x, double y) {
    static const char *const shapes[] = {"m-4.5 0a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0",
                                         "m0-6l5.5 10h-11z", "m-4-4h8v8h-8z", "m0-6l6 6-6 6-6-6z",
                                         "m0 6l5.5-10h-11z"};
    fprintf(g->stream, "<path class=\"mark\" d=\"M%.1f %.1f%s\"", x, y,
            shapes[series % COUNT_OF(shapes)]);
}

static void write_series(const picture *g, size_t index) {
    const plot *p = g->plot;
    const plot_series *s = &p->series[index];
    const char *dashed = s->look == SERIES_LEVEL ? " dashed" : "";
    double legend_y = g->top + 8 + (double)index * LINE;
    if (s->look == SERIES_GUIDE)
        fputs("<g>\n", g->stream);
    else
        fprintf(g->stream, "<g class=\"c%zu\">\n", index % COLOURS);
    if (s->look != SERIES_DOTS) {
        fprintf(g->stream, "<path class=\"line%s\" d=\"M%.1f %.1fh24", dashed, g->right + 30,
                legend_y);
        for (size_t i = 0; i < s->count; i++)
            fprintf(g->stream, "%c%.1f %.1f", i ? 'L' : 'M',
                    *dashed ? g->left : x_at(g, &p->x, s->points[i].x), y_at(g, s->points[i].y));
        fprintf(g->stream, *dashed ? "H%.1f\"/>\n" : "\"/>\n", g->right);
    }
    size_t stride = s->count / (s->look == SERIES_DOTS ? 10 * MOST_MARKS : MOST_MARKS) + 1;
    for (size_t i = 0; s->look != SERIES_GUIDE && i < s->count; i += stride) {
        open_mark(g, index, *dashed ? g->right : x_at(g, &p->x, s->points[i].x),
                  y_at(g, s->points[i].y));
        close_with_readout(g, "path", s, &s->points[i]);
    }
    if (s->look != SERIES_GUIDE) {
        open_mark(g, index, g->right + 42, legend_y);
        fputs("/>\n", g->stream);
    }
    label(g, g->right + 62, legend_y, names_width(p), "", s->name);
    fputs("</g>\n", g->stream);
}

static void write_chart(picture *g) {
    const plot *p = g->plot;
    g->left = 100;
    g->right = WIDTH - MARGIN - 62 - names_width(p);
    double ticks[MOST_TICKS];
    for (size_t i = 0, count = axis_ticks(&p->y, 9, ticks); i < count; i++) {
        double y = y_at(g, ticks[i]);
        fprintf(g->stream, "<path class=\"rule\" d=\"M%.1f %.1fH%.1f\"/>\n", g->left - 4, y,
                g->right);
        label(g, g->left - 8, y, 100, "end", axis_tick_text(&p->y, ticks[i]).text);
    }
    char *caption = axis_caption(&p->y);
    write_upright(g, caption);
    free(caption);
    write_x_axis(g, &p->x);
    for (size_t i = 0; i < p->count; i++)
        write_series(g, i);
}

// ---- Bars, cells and lanes ----

static void write_ladder(picture *g) {
    const plot *p = g->plot;
    g->left = MARGIN + names_width(p) + 8;
    g->right = WIDTH - MARGIN - 210;
    write_x_axis(g, &p->y);
    double pitch = (g->bottom - g->top) / (double)p->count;
    size_t best = plot_marked_bar(p);
    for (size_t i = 0; i < p->count; i++) {
        const plot_series *s = &p->series[i];
        double y = g->top + ((double)i + 0.5) * pitch, value = s->points[0].y;
        label(g, g->left - 8, y, names_width(p), "end", s->name);
        open_box(g, g->left, y - 0.33 * pitch, x_at(g, &p->y, value) - g->left, 0.66 * pitch);
        fprintf(g->stream, " class=\"solid c%d\"",
                s->look == SERIES_GUIDE ? 7
                : i != best             ? 0
                : p->worst_stands_out   ? 1
                                        : 2);
        close_with_readout(g, "rect", s, s->points);
        if (value > p->y.high) // a break in a bar that is cut
            fprintf(g->stream, "<path class=\"paper\" d=\"M%.1f %.1fh5l-8 22h-5z\"/>\n",
                    g->right - 20, y - 11);
        label(g, g->right + 90, y, 100, "end", plot_value_text(p, s->points).text);
        label(g, WIDTH - MARGIN, y, 120, "end faint", s->note.text);
    }
}

// From bright for the best to dark, evenly in lightness, so that it also reads in grey.
static void write_shade(FILE *stream, double share) {
    static const double stops[][3] = {
        {250, 232, 100}, {112, 204, 120}, {38, 150, 146}, {54, 88, 142}, {58, 28, 90}};
    size_t steps = COUNT_OF(stops) - 1;
    double at = fmin(share, 0.999) * (double)steps;
    const double *from = stops[(size_t)at], *to = stops[(size_t)at + 1];
    fputs(" fill=\"#", stream);
    for (int i = 0; i < 3; i++)
        fprintf(stream, "%02lx", lround(from[i] + (to[i] - from[i]) * (at - floor(at))));
    fputc('"', stream);
}

static void write_heat_key(const picture *g) {
    enum { STEPS = 24 };
    double step = (g->bottom - g->top) / STEPS;
    for (int i = 0; i < STEPS; i++) {
        open_box(g, g->right + 20, g->top + i * step, 14, step + 0.5);
        write_shade(g->stream, (i + 0.5) / STEPS);
        fputs("/>\n", g->stream);
    }
    for (int i = 0; i <= 2; i++)
        label(g, g->right + 40, g->top + 6 + i * (g->bottom - g->top - 12) / 2, 100, "",
              heat_value_text(g->plot, i / 2.0).text);
}

static void write_heat_cell(const picture *g, const plot_series *s, const plot_point *point,
                            double y, double width, double height) {
    double x = g->left + point->x * width, share = heat_share(g->plot, point->y);
    double gap = width > 8 && height > 8 ? 2 : 0;
    open_box(g, x + gap / 2, y + gap / 2, width - gap, height - gap);
    write_shade(g->stream, share);
    fputs(share == 0 ? " stroke=\"currentColor\" stroke-width=\"2\"" : "", g->stream);
    close_with_readout(g, "rect", s, point);
    figure text = plot_value_text(g->plot, point);
    if (width < (text_width(text.text) + 1) * LETTER || height < 16)
        return;
    fprintf(g->stream, "<g fill=\"%s\" pointer-events=\"none\">", share < 0.45 ? "#111" : "#fff");
    label(g, x + width / 2, y + height / 2, width, "middle", text.text);
    fputs("</g>", g->stream);
}

static void write_heat(picture *g) {
    const plot *p = g->plot;
    g->left = MARGIN + 30 + names_width(p);
    g->right = WIDTH - MARGIN - 120;
    const text_list *columns = &p->x.categories;
    double width = (g->right - g->left) / (double)columns->count;
    double height = (g->bottom - g->top) / (double)p->count, widest = 0;
    for (size_t i = 0; i < p->count; i++) {
        const plot_series *s = &p->series[i];
        double y = g->top + (double)i * height;
        if (i % (size_t)ceil(16 / height) == 0)
            label(g, g->left - 8, y + height / 2, names_width(p), "end", s->name);
        for (size_t k = 0; k < s->count; k++)
            write_heat_cell(g, s, &s->points[k], y, width, height);
    }
    for (size_t i = 0; i < columns->count; i++)
        widest = fmax(widest, fmin(16, text_width(columns->items[i]) + 2) * LETTER);
    for (size_t i = 0; i < columns->count; i += (size_t)ceil(widest / width))
        label(g, g->left + ((double)i + 0.5) * width, g->bottom + 16, widest, "middle",
              columns->items[i]);
    label(g, (g->left + g->right) / 2, g->bottom + 38, WIDTH, "middle faint", p->x.label);
    write_upright(g, p->rows.label);
    write_heat_key(g);
}

static void write_timeline(picture *g) {
    const plot *p = g->plot;
    g->left = MARGIN + names_width(p) + 8;
    g->right = WIDTH - MARGIN - 130;
    write_x_axis(g, &p->x);
    double pitch = (g->bottom - g->top) / (double)p->count;
    for (size_t i = 0; i < p->count; i++) {
        const plot_series *s = &p->series[i];
        double y = g->top + ((double)i + 0.5) * pitch;
        label(g, g->left - 8, y, names_width(p), "end", s->name);
        for (const plot_point *span = s->points; span < s->points + s->count; span++) {
            double x = x_at(g, &p->x, span->x);
            open_box(g, x, y - 13, x_at(g, &p->x, span->y) - x - 0.7, 26);
            fprintf(g->stream, " class=\"solid c%zu\"",
                    text_list_find(&p->span_names, span->detail.text) % COLOURS);
            close_with_readout(g, "rect", s, span);
        }
    }
    for (size_t i = 0; i < p->span_names.count && i < COLOURS; i++) {
        open_box(g, g->right + 20, g->top + (double)i * LINE, 14, 14);
        fprintf(g->stream, " class=\"solid c%zu\"/>\n", i);
        label(g, g->right + 40, g->top + 7 + (double)i * LINE, 100, "", p->span_names.items[i]);
    }
}

static double area_height(const plot *p) {
    double count = (double)p->count;
    if (p->kind == PLOT_LADDER)
        return 30 * count;
    if (p->kind == PLOT_TIMELINE)
        return fmax(40 * count, fmin(COLOURS, (double)p->span_names.count) * LINE);
    return p->kind == PLOT_HEAT ? fmax(100, fmin(40 * count, 560)) : 340;
}

void svg_write(FILE *stream, const plot *p, bool alone) {
    picture g = {stream, p, .top = 76, .bottom = 76 + area_height(p)};
    fprintf(stream,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%.0f\" "
            "viewBox=\"0 0 %d %.0f\" role=\"img\">\n<title>",
            WIDTH, g.bottom + 60, WIDTH, g.bottom + 60);
    markup_text(stream, p->title);
    fputs("</title>\n", stream);
    if (alone)
        markup_style(stream, false);
    fputs("<rect class=\"paper\" width=\"100%\" height=\"100%\"/>\n", stream);
    label(&g, MARGIN, 24, 420, "title", p->title);
    label(&g, WIDTH - MARGIN, 24, 330, p->stand_in ? "end warn" : "end faint", p->origin);
    char *subtitle = plot_subtitle(p);
    label(&g, MARGIN, 47, WIDTH, "faint", subtitle);
    free(subtitle);
    static void (*const write[PLOT_KINDS])(picture *) = {write_chart,  write_chart, write_heat,
                                                         write_ladder, write_chart, write_timeline};
    write[p->kind](&g);
    fputs("</svg>\n", stream);
}
