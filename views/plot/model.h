// What a plot is made of, for the code that builds it and the code that draws it.
//
//   kind      a series is         a point's x and y are
//   lines     a line              the parameter and the value
//   heat      a row of cells      the position of its column and the value
//   ladder    a bar               0 and the value
//   roofline  a variant's dots    the intensity and the rate
//   timeline  a lane              the start and the end of a span; whole steps if emulated
#pragma once
#include "views/format.h"
#include "views/plot.h"

enum { MOST_TICKS = 32, MOST_LINES = 12 };

typedef struct {
    char *name;  // the column or parameter, which decides how values are written
    char *label; // for people
    bool log;
    bool binary; // its ticks are powers of two, or multiples of one
    bool whole;  // its ticks are integers
    double low, high;
    text_list categories;     // if there are any, a value is a position among them
    double stops[MOST_TICKS]; // the values that were run, in rising order, if they are few
    size_t stop_count;
} plot_axis;

typedef struct {
    double x, y;
    size_t row;
    bool estimate;      // y is one
    bool marked;        // the best of its problem; or the longest limit
    double spread;      // the middle half of its samples lie within this share of y; or 0
    double shaded;      // in a heat map: y, or how many times as bad as the best of its problem
    figure detail;      // the launch that was used; a span's name
    int cell_x, cell_y; // in the latest drawing; cell_y is -1 if it was not drawn
} plot_point;

typedef enum {
    SERIES_LINE,
    SERIES_DOTS,
    SERIES_LEVEL, // has one value whatever x is, as cuBLAS has for `threads`
    SERIES_GUIDE, // is not a run: a ceiling, or the CPU's bar
} series_look;

typedef struct {
    char *name;
    figure note; // beside a bar
    series_look look;
    plot_point *points; // in the order of x; never none
    size_t count;
} plot_series;

struct plot {
    plot_kind kind;
    char *problem;
    char *title, *settings;
    char *origin;    // "" if the series' names tell it
    bool stand_in;   // the origin is no measurement here and now, so it must always be shown
    text_list notes; // on what was left out, and the like
    bool urgent;     // they matter more than the settings
    plot_axis x, y;
    plot_axis rows;   // of a heat map; only its name and label are used
    plot_axis shades; // of a heat map; only its range and scale are used
    bool relative;    // its cells are of several problems, and shaded against the best of each
    bool higher_is_better;
    bool worst_stands_out; // among the bars, where usually the best does
    plot_series *series;
    size_t count;
    text_list span_names;
    size_t at_series, at_point; // the cursor
    text_list parameters, columns;
};

plot_series *plot_add_series(plot *p, const char *name, series_look look);
plot_point *series_add_point(plot_series *s, double x, double y, size_t row);
void series_sort(plot_series *s); // by x, keeping only the latest row of those at one x
void plot_note(plot *p, const char *format, ...) __attribute__((format(printf, 2, 3)));
figure plot_value_text(const plot *p, const plot_point *point); // its y, marked if an estimate
// A point in words, its series' name first. The caller frees it.
char *plot_readout(const plot *p, const plot_series *s, const plot_point *point);
char *plot_subtitle(const plot *p);  // the settings and the notes; the caller frees it
int plot_widest_name(const plot *p); // of the series
size_t plot_guide_number(const plot *p, size_t series); // among the guides, from 0; else 0
bool plot_prefers(const plot *p, double value, double other);
figure plot_spread_text(const plot_point *point); // "±0.4%", or ""
// A heat map's shade from 0, the best, to 1, the worst; and the value that a shade stands for.
double heat_share(const plot *p, const plot_point *point);
plot_point heat_point_at(const plot *p, double share);
// The stretch of a timeline in which `spans` spans of its busiest lane can be told apart.
plot_axis timeline_window(const plot *p, size_t spans);

// ---- Axes ----

void axis_name(plot_axis *a, const char *name, const char *label);
// These set the range and the scale from the plot's points.
void axis_fit_x(plot *p, plot_scale scale);
void axis_fit_y(plot *p, plot_scale scale);
double axis_share(const plot_axis *a, double value); // 0 at `low`, 1 at `high`, and never beyond
// At most `most` values in rising order: the stops if there is room for them, or else round ones.
size_t axis_ticks(const plot_axis *a, size_t most, double ticks[MOST_TICKS]);
figure axis_tick_text(const plot_axis *a, double value);  // short: 2 µs, 64k
figure axis_value_text(const plot_axis *a, double value); // exact enough to read out
char *axis_caption(const plot_axis *a);                   // "time (log)"; the caller frees it
