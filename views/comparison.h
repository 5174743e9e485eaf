// Two sets of results, row by row. Rows are paired by their request; where a set has one request
// several times, its latest row from each device counts.
#pragma once
#include "lab/model/rows.h"
#include "views/canvas.h"

typedef enum {
    VERDICT_FASTER,
    VERDICT_SLOWER,
    VERDICT_NOISE,
    VERDICT_BROKEN, // was ok, and is not
    VERDICT_MENDED,
    VERDICT_FAILED, // neither is ok
    VERDICT_UNLIKE, // times that are missing or of unlike origin, or problems that `auto` parted
    VERDICT_ONLY_OLD,
    VERDICT_ONLY_NEW,
    VERDICTS,
} verdict;

typedef struct {
    const record *old, *new; // one may be NULL
    verdict verdict;
    double change_pct;        // of the time; NaN if the times cannot be compared
    double margin_pct;        // within which a change is noise
    size_t experiment, place; // the order of the pairs
} row_pair;

// The pairs point into the lists. Those of one experiment lie together.
typedef struct {
    row_pair *pairs;
    size_t count;
    size_t totals[VERDICTS];
    const catalogue *catalogue;
} comparison;

// The margin is the sum of the two rows' noise, and at least `least_pct`.
comparison comparison_make(const record_list *old, const record_list *new, const catalogue *c,
                           double least_pct);
void comparison_free(comparison *c);
void comparison_print(const comparison *c, const display *d, FILE *stream);
