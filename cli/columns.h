// --columns, for the commands that print tables.
#pragma once
#include "cli/command.h"

#define COLUMNS_OPTION                                                                             \
    {                                                                                              \
        "columns", 0, "NAMES",                                                                     \
            "a table's columns, as in sectors,registers; +sectors adds to the usual ones"          \
    }

// These are false if the option names something unknown. A column that only a trace fills makes the
// workbench trace.
bool columns_check_for_runs(workbench *w, const arguments *a, failure *why);
bool columns_check_for_rows(const record_list *rows, const arguments *a, failure *why);
