// The table of an experiment's runs. It shows the parameters that vary and the columns that fit,
// marks the best of the rows that share a comparison key (see rows.h), and sorts and scrolls at any
// number of rows. Rows are named by their position in the list.
#pragma once
#include "views/table_layout.h"

#define NO_ROW ((size_t)-1)

typedef struct table table;

// `rows` and `c` (which may be NULL) outlive the table. Rows may be added to the list at any time,
// and every call here notices them; after any other change, make a new table.
table *table_new(const record_list *rows, const catalogue *c);
void table_free(table *t);

// Sorts by a column or parameter, or by "#", the order of the list. It starts as "#" descending,
// newest first. Rows without the value, and rows that are not `ok` in a measured column, come last.
// Estimates follow measured figures.
void table_sort(table *t, const char *column, bool descending);
// Moves the sort to the next (+1) or previous (-1) column of the latest drawing; 0 reverses it.
void table_sort_step(table *t, int direction);
size_t table_row_at(table *t, size_t place); // the row at a place in the sorted order, or NO_ROW

size_t table_selected(table *t);         // NO_ROW if the table is empty
void table_select(table *t, size_t row); // and scrolls to it
void table_move(table *t, long lines);   // stops at the ends, so LONG_MAX is End
// The row marked "base". Until one is pinned, or after NO_ROW, those of the baseline variant are.
void table_pin(table *t, size_t row);

// The columns after the settings that vary and the time; see column_set_read.
void table_choose(table *t, const char *columns);

// A heading line, then rows. The selected row is in reverse if `focused`, and else bold.
void table_draw(table *t, const canvas *c, bool focused);
// A click at a cell of the latest drawing: a heading sorts, and a row is selected and returned.
size_t table_click(table *t, int x, int y);

// For showing the table in another medium: its columns at a width, a row's mark, and a line on what
// the rows share, which the caller frees.
const table_layout *table_lay_out(table *t, int width);
const char *table_mark(table *t, size_t row);
char *table_caption(table *t);

// Prints the whole table in its order, with the messages of rows that are not `ok`.
void table_print(table *t, const display *d, FILE *stream);

// Prints rows one at a time as they finish, under a heading that the first one brings.
// `swept` has the words that the user typed ("threads=32:1024:32"): each named parameter gets a
// column. `e` gives the variants' names, for the width of theirs. `columns` is as for table_choose.
typedef struct row_printer row_printer;
row_printer *row_printer_new(const experiment_info *e, const text_list *swept, const char *columns,
                             FILE *stream);
void row_printer_add(row_printer *p, const record *row);
void row_printer_free(row_printer *p);
