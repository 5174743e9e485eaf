// Rows of one experiment, with their table and the one of them that the views show.
#pragma once
#include "views/plot.h"
#include "views/table.h"

enum { QUICK_PLOT_ROWS = 2000 }; // these are plotted within a frame

typedef struct {
    record_list rows;
    uint64_t *requests; // a hash for each row, so that a search does not read the rows
    table *table;
    size_t pinned;     // or NO_ROW
    char *name;        // for the title of the table
    record choice;     // of plot, as a lesson's view gives it: kind, column, x, y, x_scale, y_scale
    size_t plot_start; // the row with which the latest sweep began
    size_t plot_first; // the row with which `plot` begins
    plot *plot;        // NULL when it is out of date
} ledger;

ledger *ledger_new(const char *name, const catalogue *c);
void ledger_free(ledger *s); // takes NULL
void ledger_rebind(ledger *s, const catalogue *c);

// Moves `row` in. With `show`, it becomes the selected row.
void ledger_take(ledger *s, record *row, bool show);
void ledger_show(ledger *s, size_t row);
// Moves the selection. The plot follows it, unless it has so many rows that the keys would lag.
void ledger_move(ledger *s, long lines);
void ledger_forget_plot(ledger *s);
const record *ledger_shown(const ledger *s); // NULL while there is none
// The rows to plot, which stay the ledger's: those since `plot_start`, or all of them while an
// earlier one is selected.
record_list ledger_plotted(const ledger *s);

// The latest row for a request from the device and of the origin of `like`; or NO_ROW.
size_t ledger_find(const ledger *s, const char *request, const record *like);
const record *ledger_row(const ledger *s, size_t row); // NULL for NO_ROW
