// Pictures of result rows. One model is built from the rows, and then drawn on a canvas or written
// as SVG. Only `ok` rows are plotted. Rows that differ in anything but the x axis are never joined
// in one line, and estimated and recorded times are named so. Values are those of row_figure.
#pragma once
#include "lab/model/rows.h"
#include "views/canvas.h"

typedef enum {
    PLOT_AUTO,     // whichever of the next three suits the parameters that vary
    PLOT_LINES,    // a column against a parameter, a line per variant
    PLOT_HEAT,     // a column over two parameters
    PLOT_LADDER,   // a bar per variant
    PLOT_ROOFLINE, // arithmetic rate against intensity, under the card's ceilings
    PLOT_TIMELINE, // CPU work, copies and kernels of one row; its job must ask for a timeline
    PLOT_KINDS,
} plot_kind;
#define PLOT_KIND_NAMES "auto,lines,heat,ladder,roofline,timeline"
const char *plot_kind_name(plot_kind kind);

typedef enum { SCALE_AUTO, SCALE_LINEAR, SCALE_LOG } plot_scale;

// Zeros choose everything from the rows.
typedef struct {
    plot_kind kind;
    const char
        *column; // what is measured; NULL for time_us, or the convergence that PLOT_AUTO finds
    const char *x, *y; // parameters; `y` is the heat map's second one
    plot_scale x_scale, y_scale;
    // Decides the experiment and, where not all rows fit one picture, the device and the other
    // settings. The cursor starts on it. NULL for the last experiment's longest sweep.
    const record *focus;
    const bool *left_out; // by row; or NULL
} plot_choice;

// With a focus, a plot takes only so many rows around it, and says so. The console builds one for
// each key and each new row.
enum { PLOT_NEAR_ROWS = 5000 };

typedef struct plot plot;

// Never NULL: a plot with nothing to show says why. It keeps no pointer to its arguments.
// `c` may be NULL.
plot *plot_build(const record *rows, size_t count, const catalogue *c, const plot_choice *choice);
// A bar for each of a row's limits (see limits.h). `position` is what plot_cursor_row gives.
plot *plot_of_limits(const record *row, size_t position);
void plot_free(plot *p);
const char *plot_problem(const plot *p); // why it is empty; NULL if it is not
plot_kind plot_kind_of(const plot *p);   // never PLOT_AUTO

// What the keys can step through for `x` and `y`, and for `column`: the parameters that vary and
// the numeric columns that have values, in the rows of the plot's experiment.
const text_list *plot_parameters(const plot *p);
const text_list *plot_columns(const plot *p);
// The choice as it was settled, without its focus. Its strings are the plot's.
plot_choice plot_settled(const plot *p);

// Fits any size; good from 50 by 8. With `cursor`, marks the current point and reads it out.
void plot_draw(plot *p, const canvas *c, bool cursor);
// Right (+1) or left along a line, and down (+1) or up between lines, bars, lanes or cells.
void plot_move(plot *p, int right, int down);
void plot_click(plot *p, int x, int y); // to the point nearest a cell of the latest drawing
// The position in `rows` of the cursor's row, or (size_t)-1. Pass that row as the next focus to
// keep the cursor in place.
size_t plot_cursor_row(const plot *p);
// Prints it at a size that suits the display.
void plot_print(plot *p, const display *d, FILE *stream);
