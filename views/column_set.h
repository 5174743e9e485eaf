// Columns that a table shows by name: those that the user chose, or those of a convergence.
#pragma once
#include "views/table_layout.h"

enum { MOST_CHOSEN_COLUMNS = 24 };

// Starts as zeros.
typedef struct {
    text_list names;
    table_column columns[MOST_CHOSEN_COLUMNS]; // in their order; the width is 0 until a row is seen
    bool replaces;                             // the usual columns after the time
} column_set;

// Reads "sectors,registers" or, to keep the usual columns too, "+sectors". "" chooses nothing.
void column_set_read(column_set *set, const char *typed);
// The result, and how far it is from the true one; nothing if the row has no result.
void column_set_of_convergence(column_set *set, const record *row);
void column_set_free(column_set *set);

// Makes the columns wide enough for a row. With `guess`, for the rows that may follow it too.
void column_set_widen(column_set *set, const record *row, bool guess);
// Adds those that the layout lacks, and gives all of them the rank.
void column_set_add_to(const column_set *set, table_layout *l, int rank);

// Adds the names in what a user typed, for checking. False if there are none, or too many.
bool column_set_names(const char *typed, text_list *names, failure *why);
