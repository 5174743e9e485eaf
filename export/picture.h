// The parts of writing a plot as SVG.
#pragma once
#include "export/markup.h"
#include "views/plot/model.h"

enum { WIDTH = 880, MARGIN = 20, LETTER = 7, LINE = 20, COLOURS = 12 };

typedef struct {
    FILE *stream;
    const plot *plot;
    double left, top, right, bottom; // of the area between the axes
} picture;

// `class` places and colours the text, which is cut to about `room` pixels.
void picture_label(const picture *g, double x, double y, double room, const char *class,
                   const char *text);
void picture_upright_label(const picture *g, const char *text); // along the left edge
double picture_x(const picture *g, const plot_axis *a, double value);
double picture_names_width(const plot *p);                                      // of the series
void picture_x_axis(const picture *g, const plot_axis *a, const char *caption); // NULL for its own
// Ends an element's opening tag, and the element, with the read-out that a browser shows on hover.
void picture_close(const picture *g, const char *element, const plot_series *s,
                   const plot_point *point);

void picture_chart(picture *g); // lines and the roofline
