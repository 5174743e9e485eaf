// What show, compare and report share: saved rows, and the options that choose a picture of them.
#pragma once
#include "cli/command.h"
#include "lab/registry/registry.h"
#include "views/plot.h"

#define RECORDED_OPTION                                                                            \
    { "recorded", 0, "[NAME]", "add a set of recorded results, or an experiment's, or all" }
// clang-format off
#define PLOT_OPTIONS                                                                               \
    {"kind", 0, "KIND", "lines, heat, ladder, roofline or timeline"},                              \
    {"column", 0, "NAME", "the column to plot (time_us, or its estimate)"},                                         \
    {"x", 0, "NAME", "the parameter along the bottom, or of the ladder's bars"},                   \
    {"y", 0, "NAME", "a heat map's second parameter"},                                             \
    {"log", 0, "AXES", "x, y, xy or none: the axes with a log scale"}
// clang-format on

typedef struct {
    registry registry; // of the built-in experiments only: opening results runs nobody's code
    record_list rows;
} saved;

// These complain and return false on failure. `s` starts as zeros, and is closed in any case.
bool saved_open(saved *s);
// Loads the files among `words` and the set `recorded` (or ""), and keeps the rows that fit the
// words of the form name=values.
bool saved_load(const text_list *words, const char *recorded, record_list *rows);
void saved_close(saved *s);
bool word_is_filter(const char *word);
bool saved_has_column(const record_list *rows, const char *name, failure *why);

// Reads PLOT_OPTIONS. `given` tells whether there were any.
bool saved_plot_choice(const arguments *a, plot_choice *choice, bool *given);
