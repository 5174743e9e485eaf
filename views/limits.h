// A row's six limits: how long its solve would take if only memory, the L2, shared memory,
// arithmetic, latency or launching held it up. They are estimates, also in a row from a GPU.
#pragma once
#include "lab/model/diagnosis.h"
#include "views/canvas.h"

enum {
    LIMIT_BARS = LIMIT_CPU,
    LIMITS_LINES = 1 + LIMIT_BARS,
    LIMITS_HALF_LINES = 1 + LIMIT_BARS / 2
};

typedef struct {
    double us[LIMIT_BARS]; // by limit_kind
    limit_kind longest;
} run_limits;

bool limits_of(const record *row, run_limits *limits); // false if the row has none

// Draws them as bars on one scale from line `y`, in as many columns as it takes to stay within
// `most` lines. Returns the lines that it took: 0 if the row has no limits, or they do not fit.
int limits_draw(const record *row, const canvas *c, int y, int most);
