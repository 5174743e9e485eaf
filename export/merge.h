// Several result files as one list of rows.
#pragma once
#include "export/csv.h"

// Adds the files' rows, one file after another; a row that an earlier file has too is left out. The
// parts of a sharded sweep, in whatever order they are named, give the rows in the order of the
// whole sweep.
bool csv_merge(const text_list *paths, record_list *rows, text_list *warnings, failure *why);

// Moves to the front of `rows`, in order, the runs that `known` lacks, also where a spreadsheet has
// saved one of the two. Returns how many they are.
size_t rows_new_first(record *rows, size_t count, const record_list *known);
