// The result columns that all experiments have, in the order of the CSV. In a row from the engine,
// `experiment` and the parameters come before them, and the experiment's own follow `tolerance`.
// What was not measured is empty.
#pragma once
#include <stdbool.h>
#include <stddef.h>

#define RESULT_FORMAT 1

typedef struct {
    const char *name;
    const char *label; // for a heading or an axis
    const char *unit;  // "us", "%", "GB/s", "GFLOP/s", "B", "x" or ""
    bool number;
    const char *help;
} column_info;

extern const column_info result_columns[];
extern const size_t result_column_count;

// The columns after `format` are younger than the experiment header. An experiment that has a
// parameter or column of such a name keeps it, and its rows go without ours.
bool column_is_reserved(const char *name);

const column_info *column_find(const char *name); // NULL for a parameter or an experiment's own
