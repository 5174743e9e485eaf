// Rows of one experiment, with their table and plot, and the selected row, which the views show.
#pragma once
#include "views/plot.h"
#include "views/table.h"

enum { QUICK_PLOT_ROWS = 2000 }; // these are plotted within a frame

typedef struct {
    record_list rows;
    uint64_t *requests; // a hash for each row, so that a search does not read the rows
    record *traced;     // for each row: a copy with the counts of a later trace; or empty
    char **printed;     // for each row: the last lines that its run printed; or NULL
    bool *spare;        // for each row: a single run that is still true, which a sweep may borrow
    bool *left_out; // for each row: it lies after `plot_start` only because an earlier one is lent
    table *table;
    size_t pinned;     // or NO_ROW
    char *name;        // for the title of the table
    record choice;     // of plot, as a lesson's view gives it: kind, column, x, y, x_scale, y_scale
    bool replayed;     // a lesson's step that has fallen back on recordings
    size_t plot_start; // the row with which the latest sweep began
    size_t plot_first; // the row with which `plot` begins
    plot *plot;        // NULL when it is out of date
} run_table;

run_table *run_table_new(const char *name, const catalogue *c);
void run_table_free(run_table *s); // takes NULL
void run_table_rebind(run_table *s, const catalogue *c);

// Moves `row` in. With `show`, it becomes the selected row.
void run_table_take(run_table *s, record *row, bool show);
// Adds a spare row to the plot of the latest sweep, which then need not run it again.
void run_table_lend(run_table *s, size_t row);
void run_table_forget_spares(run_table *s);
void run_table_show(run_table *s, size_t row);
// Moves the selection. The plot follows it, unless it has so many rows that the keys would lag.
void run_table_move(run_table *s, long lines);
void run_table_forget_plot(run_table *s);
// The column that the plot shows.
const char *run_table_column(const run_table *s);
const record *run_table_shown(const run_table *s); // NULL while there is none
// The rows to plot, which it still owns: those since `plot_start`, or all of them while an
// earlier one is selected.
record_list run_table_plotted(const run_table *s);
const bool *run_table_left_out(const run_table *s); // of those rows, as for plot_choice

// The latest row for a request from the device, origin and card of `like`, which is a row or a
// device's record; or NO_ROW.
size_t run_table_find(const run_table *s, const char *request, const record *like);
const record *run_table_row(const run_table *s, size_t row); // NULL for NO_ROW
