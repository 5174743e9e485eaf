// A plot as SVG: its frame, and the kinds that are made of boxes.
#include "export/picture.h"

#include <math.h>
#include <stdlib.h>

static void open_box(const picture *g, double x, double y, double width, double height) {
    fprintf(g->stream, "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\"", x, y,
            fmax(width, 0.7), height);
}

static double bar_middle(const picture *g, size_t bar) {
    return g->top + ((double)bar + 0.5) * (g->bottom - g->top) / (double)g->plot->count;
}

// Every bar is to scale. One that the axis cannot hold is left out.
static void write_bars(const picture *g, const plot_axis *a, const char *caption) {
    enum { THICKNESS = 20 };
    const plot *p = g->plot;
    picture_x_axis(g, a, caption);
    for (size_t i = 0; i < p->count; i++) {
        const plot_series *s = &p->series[i];
        const plot_point *bar = s->points;
        double y = bar_middle(g, i);
        if (bar->y > a->high) {
            picture_label(g, g->right - 6, y, 200, "end faint", "off this scale →");
            continue;
        }
        open_box(g, g->left, y - THICKNESS / 2.0, picture_x(g, a, bar->y) - g->left, THICKNESS);
        fprintf(g->stream, " class=\"solid c%d\"",
                s->look == SERIES_GUIDE ? 7
                : !bar->marked          ? 0
                : p->worst_stands_out   ? 1
                                        : 2);
        picture_close(g, "rect", s, bar);
        double from = picture_x(g, a, bar->y * (1 - bar->spread)),
               to = picture_x(g, a, bar->y * (1 + bar->spread));
        if (to - from >= 2)
            fprintf(g->stream, "<path class=\"whisker\" d=\"M%.1f %.1fv8m0-4H%.1fm0-4v8\"/>\n",
                    from, y - 4, to);
    }
}

// Where one bar dwarfs the others, a second panel enlarges those.
static void write_ladder(picture *g) {
    enum { GUTTER = 44 };
    const plot *p = g->plot;
    plot_axis all = p->y;
    bool spread = false;
    for (const plot_series *s = p->series; s < p->series + p->count; s++) {
        all.high = fmax(all.high, s->points[0].y * (1 + s->points[0].spread));
        spread |= s->points[0].spread > 0;
    }
    g->left = MARGIN + picture_names_width(p) + 8;
    g->right = WIDTH - MARGIN - (spread ? 230 : 190);
    picture enlarged = *g, whole = *g;
    if (all.high > p->y.high) {
        whole.right = g->left + 0.45 * (g->right - g->left - GUTTER);
        enlarged.left = whole.right + GUTTER;
        write_bars(&enlarged, &p->y, "the short bars, enlarged");
    }
    write_bars(&whole, &all, NULL);
    for (size_t i = 0; i < p->count; i++) {
        const plot_series *s = &p->series[i];
        double y = bar_middle(g, i);
        picture_label(g, g->left - 8, y, picture_names_width(p), "end", s->name);
        picture_label(g, g->right + 80, y, 100, "end", plot_value_text(p, s->points).text);
        picture_label(g, g->right + 84, y, 60, "faint", plot_spread_text(s->points).text);
        picture_label(g, WIDTH - MARGIN, y, 120, "end faint", s->note.text);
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
    for (int i = 0; i <= 2; i++) {
        plot_point point = heat_point_at(g->plot, i / 2.0);
        figure text = g->plot->relative ? format_ratio(point.y) : plot_value_text(g->plot, &point);
        picture_label(g, g->right + 40, g->top + 6 + i * (g->bottom - g->top - 12) / 2, 115, "",
                      g->plot->relative && i == 0 ? "best of its size" : text.text);
    }
}

static void write_heat_cell(const picture *g, const plot_series *s, const plot_point *point,
                            double y, double width, double height) {
    double x = g->left + point->x * width, share = heat_share(g->plot, point);
    double gap = width > 8 && height > 8 ? 2 : 0;
    open_box(g, x + gap / 2, y + gap / 2, width - gap, height - gap);
    write_shade(g->stream, share);
    fputs(point->marked ? " stroke=\"currentColor\" stroke-width=\"2\"" : "", g->stream);
    picture_close(g, "rect", s, point);
    figure text = plot_value_text(g->plot, point);
    if (width < (text_width(text.text) + 1) * LETTER || height < 16)
        return;
    fprintf(g->stream, "<g fill=\"%s\" pointer-events=\"none\">", share < 0.45 ? "#111" : "#fff");
    picture_label(g, x + width / 2, y + height / 2, width, "middle", text.text);
    fputs("</g>", g->stream);
}

static void write_heat(picture *g) {
    const plot *p = g->plot;
    g->left = MARGIN + 30 + picture_names_width(p);
    g->right = WIDTH - MARGIN - 130;
    const text_list *columns = &p->x.categories;
    double width = (g->right - g->left) / (double)columns->count;
    double height = (g->bottom - g->top) / (double)p->count, widest = 0;
    for (size_t i = 0; i < p->count; i++) {
        const plot_series *s = &p->series[i];
        double y = g->top + (double)i * height;
        if (i % (size_t)ceil(16 / height) == 0)
            picture_label(g, g->left - 8, y + height / 2, picture_names_width(p), "end", s->name);
        for (size_t k = 0; k < s->count; k++)
            write_heat_cell(g, s, &s->points[k], y, width, height);
    }
    for (size_t i = 0; i < columns->count; i++)
        widest = fmax(widest, fmin(16, text_width(columns->items[i]) + 2) * LETTER);
    for (size_t i = 0; i < columns->count; i += (size_t)ceil(widest / width))
        picture_label(g, g->left + ((double)i + 0.5) * width, g->bottom + 16, widest, "middle",
                      columns->items[i]);
    picture_label(g, (g->left + g->right) / 2, g->bottom + 38, WIDTH, "middle faint", p->x.label);
    picture_upright_label(g, p->rows.label);
    write_heat_key(g);
}

static void write_timeline(picture *g) {
    const plot *p = g->plot;
    g->left = MARGIN + picture_names_width(p) + 8;
    g->right = WIDTH - MARGIN - 130;
    picture_x_axis(g, &p->x, NULL);
    double pitch = (g->bottom - g->top) / (double)p->count;
    for (size_t i = 0; i < p->count; i++) {
        const plot_series *s = &p->series[i];
        double y = g->top + ((double)i + 0.5) * pitch;
        picture_label(g, g->left - 8, y, picture_names_width(p), "end", s->name);
        for (const plot_point *span = s->points; span < s->points + s->count; span++) {
            double x = picture_x(g, &p->x, span->x);
            open_box(g, x, y - 13, picture_x(g, &p->x, span->y) - x - 0.7, 26);
            fprintf(g->stream, " class=\"solid c%zu\"",
                    text_list_find(&p->span_names, span->detail.text) % COLOURS);
            picture_close(g, "rect", s, span);
        }
    }
    for (size_t i = 0; i < p->span_names.count && i < COLOURS; i++) {
        open_box(g, g->right + 20, g->top + (double)i * LINE, 14, 14);
        fprintf(g->stream, " class=\"solid c%zu\"/>\n", i);
        picture_label(g, g->right + 40, g->top + 7 + (double)i * LINE, 100, "",
                      p->span_names.items[i]);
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
    picture_label(&g, MARGIN, 24, 420, "title", p->title);
    picture_label(&g, WIDTH - MARGIN, 24, 330, p->stand_in ? "end warn" : "end faint", p->origin);
    char *subtitle = plot_subtitle(p);
    picture_label(&g, MARGIN, 47, WIDTH, "faint", subtitle);
    free(subtitle);
    static void (*const write[PLOT_KINDS])(picture *) = {
        picture_chart, picture_chart, write_heat, write_ladder, picture_chart, write_timeline};
    write[p->kind](&g);
    fputs("</svg>\n", stream);
}
