// What an explanation is made of, for the code that builds it and the code that draws it.
#pragma once
#include "views/explain.h"
#include "views/syntax.h"

enum { NONE = -1 };

// A line of the listing. A source line's first access is beside it; other findings follow below.
typedef struct {
    int line;
    int finding; // or NONE
    bool source;
    bool busy; // its source line has findings
} entry;

struct explanation {
    code_text code;
    finding_list findings; // accesses, faults, and the costs of notable lines without an access
    cost_finding *costs;   // by line; NULL if the trace has no estimate
    trace_summary summary;
    record trace, row;
    entry *entries;
    int count, faults, warnings;
    int selected; // an entry, or NONE
    int cost_width;
    int top, shown; // of the latest drawing: its first entry, and how many lines the listing had
    int heading;    // and the lines above them
    bool brief;     // and whether it left out the lines without findings
};

static inline const finding *finding_at(const explanation *x, int index) {
    int number = index == NONE ? NONE : x->entries[index].finding;
    return number == NONE ? NULL : &x->findings.items[number];
}

static inline bool has_idle_lanes(const cost_finding *cost) {
    return cost->instructions > 0 && cost->active_lanes_pct < 75;
}

// The entry that is `lines` further on in the listing; it stops at the ends.
int entry_step(const explanation *x, int from, int lines);

// The solve's time, totals, limits and hardware figures: as many as fit in `most` lines, which is
// at least 1. Returns the lines that they take, so a canvas of height 0 only counts.
int draw_solve_figures(const explanation *x, const canvas *c, int most);
