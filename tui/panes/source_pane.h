// The Source view: a kernel's text with its compile errors, or its difference from the one before.
#pragma once
#include "tui/model/runner.h"
#include "tui/panes/pane.h"
#include "views/listing.h"

// Starts as zeros.
typedef struct {
    bool difference;
    char *line_wanted; // by a lesson, until the next drawing; or NULL
    int marked_line;   // that line's number; or 0
    listing *listing;
    char *source, *before; // the files that the listing was made from,
    unsigned revision;     // and the runner's revision then
} source_pane;

// Shows the kernel of `row` or, for NULL, of the form. Returns a caption, which the caller frees.
char *source_pane_draw(source_pane *p, const runner *r, const record *row, const canvas *area);
void source_pane_free(source_pane *p);
