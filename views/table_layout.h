// The columns of a table of runs: which of them fit, and how a line is drawn.
#pragma once
#include "views/canvas.h"
#include "views/survey.h"

typedef struct {
    const char *name, *heading; // "#" is the row's number, and "device" its origin
    int width;
    alignment align;
    int rank;      // the highest is the first to go when there is too little room
    bool measured; // a number with a unit
    int x;         // set by layout_fit
} table_column;

enum { LAYOUT_COLUMNS = 64 };
enum { RANK_ALWAYS, RANK_VARIES, RANK_OUTCOME, RANK_LAUNCH, RANK_EXTRA };

typedef struct {
    table_column columns[LAYOUT_COLUMNS];
    size_t count;
    int width;
} table_layout;

// The columns that a table may show after the time.
enum { LAYOUT_EXTRAS = 12 };
extern const table_column layout_extras[LAYOUT_EXTRAS];
bool layout_extra_filled(size_t extra, const record *row);

table_column *layout_find(table_layout *l, const char *name); // or NULL
// Widens the column to its heading.
void layout_add(table_layout *l, table_column column);
void layout_add_parameter(table_layout *l, const char *name, int width, bool number, int rank);
// The parameters that vary; with `launch`, the launch in any case.
void layout_add_settings(table_layout *l, const survey *s, bool launch);
// The heading names an origin other than a measurement. `estimates` leaves room for their mark.
void layout_add_time(table_layout *l, time_origin origin, bool estimates);
void layout_add_extra(table_layout *l, size_t extra, bool estimates);
// Drops columns until the rest fit, and places them.
void layout_fit(table_layout *l, int width);

// What a row shows in a column other than "#". The caller frees it.
char *layout_cell(const table_column *column, const record *row);

// `sorted` names the column that gets an arrow, or is NULL.
void layout_draw_heading(const table_layout *l, const canvas *c, const char *sorted,
                         bool descending);
// `mark` follows the status: "best", "base" or "".
void layout_draw_row(const table_layout *l, const canvas *c, int y, const record *row,
                     size_t number, const char *mark);

void layout_print_heading(const table_layout *l, const display *d, FILE *stream);
// With the message below it, if the row is not `ok`, or the reason why it has no estimate.
void layout_print_row(const table_layout *l, const display *d, FILE *stream, const record *row,
                      size_t number, const char *mark);

style status_style(const char *status);
