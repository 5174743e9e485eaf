#include "export/picture.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

void picture_label(const picture *g, double x, double y, double room, const char *class,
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

double picture_x(const picture *g, const plot_axis *a, double value) {
    return g->left + axis_share(a, value) * (g->right - g->left);
}

void picture_close(const picture *g, const char *element, const plot_series *s,
                   const plot_point *point) {
    char *readout = plot_readout(g->plot, s, point);
    fputs("><title>", g->stream);
    markup_text(g->stream, readout);
    fprintf(g->stream, "</title></%s>\n", element);
    free(readout);
}

void picture_x_axis(const picture *g, const plot_axis *a, const char *caption) {
    double ticks[MOST_TICKS];
    size_t count = axis_ticks(
        a, (size_t)fmin(a->binary && a->log ? 13 : 10, (g->right - g->left) / 44), ticks);
    for (size_t i = 0; i < count; i++) {
        double x = picture_x(g, a, ticks[i]);
        fprintf(g->stream, "<path class=\"rule\" d=\"M%.1f %.1fV%.1f\"/>\n", x, g->top,
                g->bottom + 4);
        picture_label(g, x, g->bottom + 16, (g->right - g->left) / (double)count + 3 * LETTER,
                      "middle", axis_tick_text(a, ticks[i]).text);
    }
    fprintf(g->stream, "<path class=\"axis\" d=\"M%.1f %.1fV%.1fH%.1f\"/>\n", g->left, g->top,
            g->bottom, g->right);
    char *own = axis_caption(a);
    picture_label(g, (g->left + g->right) / 2, g->bottom + 38, WIDTH, "middle faint",
                  caption ? caption : own);
    free(own);
}

void picture_upright_label(const picture *g, const char *text) {
    fprintf(g->stream, "<g transform=\"translate(%d %.1f) rotate(-90)\">", MARGIN + 4,
            (g->top + g->bottom) / 2);
    picture_label(g, 0, 0, WIDTH, "middle faint", text);
    fputs("</g>\n", g->stream);
}

double picture_names_width(const plot *p) { return fmin(plot_widest_name(p) + 1, 40) * LETTER; }
