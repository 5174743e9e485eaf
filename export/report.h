// Reports to hand in, drawn from the same plot model as the terminal.
#pragma once
#include "views/plot.h"

typedef struct {
    const char *title;       // NULL for one made from the rows
    const plot_choice *plot; // NULL for the pictures that suit the rows
    const char *columns;     // of the tables, as for table_choose; or NULL
} report_options;

// Writes, by rename, a self-contained page (tables, plots, the machine, the commands that repeat
// the runs) if `path` ends in .html, or one picture if it ends in .svg. `c` and `options` may be
// NULL.
bool report_save(const char *path, const record_list *rows, const catalogue *c,
                 const report_options *options, failure *why);
bool report_path(const char *path); // it has one of those two endings
