// Settles what the user left open, and hands over to the builder of that kind of plot.
#include "views/plot/samples.h"

#include "lab/columns.h"
#include "views/index.h"

#include <math.h>
#include <stdlib.h>

// How many values a parameter takes while all else stays the same: around the focus if the user
// chose one that has the parameter, and otherwise wherever it takes most.
static size_t sweep_length(const sample_set *s, int parameter) {
    if (!s->varies[parameter])
        return 1;
    hash_index runs = {0}, lines = {0};
    size_t *lengths = allocate(s->count + 1, sizeof *lengths), longest = 1;
    for (const sample *a = s->items; a < s->items + s->count; a++) {
        size_t known = runs.count;
        if (index_add(&runs, a->key) < known)
            continue;
        size_t line = index_add(&lines, sample_key_without(s, a, parameter, NO_PARAMETER));
        longest = ++lengths[line] > longest ? lengths[line] : longest;
    }
    if (s->choice->focus && *s->focus.settings[parameter].used)
        longest = lengths[index_find(&lines, sample_key_without(s, &s->focus, parameter, -1))];
    free(lengths);
    index_free(&runs);
    index_free(&lines);
    return longest;
}

typedef struct {
    size_t lengths[MOST_PARAMETERS];
    const sample_set *set;
} sweeps;

// The parameter that was swept furthest, among the numbers or among the others; or NO_PARAMETER.
static int longest(const sweeps *w, bool text, int apart_from) {
    int best = NO_PARAMETER;
    for (int i = 0; i < w->set->parameter_count; i++)
        if (w->set->varies[i] && w->set->text[i] == text && i != apart_from &&
            (best == NO_PARAMETER || w->lengths[i] > w->lengths[best]))
            best = i;
    return best;
}

static int longest_of_any(const sweeps *w, int apart_from) {
    int number = longest(w, false, apart_from);
    return number != NO_PARAMETER ? number : longest(w, true, apart_from);
}

static size_t length_of(const sweeps *w, int parameter) {
    return parameter == NO_PARAMETER ? 0 : w->lengths[parameter];
}

static plot_kind suitable_kind(const sweeps *w, int x, int y) {
    enum { FEW_LINES = 6 };
    const sample_set *s = w->set;
    if (y != NO_PARAMETER)
        return PLOT_HEAT;
    if (x != NO_PARAMETER)
        return x == s->variant ? PLOT_LADDER : PLOT_LINES;
    int first = longest(w, false, NO_PARAMETER), second = longest(w, false, first);
    if (length_of(w, first) < (length_of(w, longest(w, true, NO_PARAMETER)) > 1 ? 3 : 2))
        return PLOT_LADDER;
    if (length_of(w, second) < 3)
        return PLOT_LINES;
    // The time at one size says little about that at another, so sizes are better along a line.
    bool sizes = parameter_is_problem(s->focus.facts.info, s->names[first]);
    return sizes && length_of(w, second) <= FEW_LINES ? PLOT_LINES : PLOT_HEAT;
}

static bool find_parameter(plot *p, const sample_set *s, const char *name, int *position) {
    *position = samples_parameter(s, name);
    if (!name || *position != NO_PARAMETER)
        return true;
    text_list names = {0};
    for (int i = 0; i < s->parameter_count; i++)
        text_list_add(&names, s->names[i]);
    failure why = {0};
    unknown_name(&why, "parameter", name, &names);
    p->problem = text_copy(why.text);
    text_list_free(&names);
    return false;
}

static void build_sweep(plot *p, const sample_set *s) {
    int x, y;
    if (!find_parameter(p, s, s->choice->x, &x) || !find_parameter(p, s, s->choice->y, &y))
        return;
    sweeps w = {.set = s};
    for (int i = 0; i < s->parameter_count; i++)
        w.lengths[i] = sweep_length(s, i);
    p->kind = s->choice->kind == PLOT_AUTO ? suitable_kind(&w, x, y) : s->choice->kind;
    if (p->kind == PLOT_LADDER) {
        int other = longest(&w, true, NO_PARAMETER);
        bool by_variant = length_of(&w, s->variant) > 1 || length_of(&w, other) < 2;
        build_ladder(p, s, x != NO_PARAMETER ? x : by_variant ? s->variant : other);
        return;
    }
    x = x != NO_PARAMETER ? x : longest_of_any(&w, p->kind == PLOT_HEAT ? y : NO_PARAMETER);
    y = y != NO_PARAMETER && y != x ? y : longest_of_any(&w, x);
    if (p->kind == PLOT_HEAT && (x == NO_PARAMETER || y == NO_PARAMETER))
        p->problem = text_copy("a heat map needs a sweep over two parameters");
    else if (p->kind == PLOT_HEAT)
        build_heat(p, s, x, y);
    else if (x == NO_PARAMETER)
        p->problem = text_copy("a line needs a sweep over a parameter");
    else
        build_lines(p, s, x);
}

static void add_columns_of(plot *p, const record *row) {
    field f = {0};
    while (row_next_parameter(row, &f))
        continue;
    while (f.name && record_next(row, &f)) {
        const column_info *info = column_find(f.name);
        if ((!info || info->number) && !isnan(record_number(row, f.name)) &&
            !text_equal(f.name, "format") &&
            text_list_find(&p->columns, f.name) == p->columns.count)
            text_list_add(&p->columns, f.name);
    }
}

static void list_choices(plot *p, const sample_set *s) {
    for (int i = 0; i < s->parameter_count; i++)
        if (s->varies[i])
            text_list_add(&p->parameters, s->names[i]);
    add_columns_of(p, s->focus.row);
    for (size_t i = 0; i < s->count; i += s->count / 16 + 1)
        add_columns_of(p, s->items[i].row);
}

static void explain_no_values(plot *p, const sample_set *s) {
    failure why = {0};
    if (!column_find(s->column) && p->columns.count)
        unknown_name(&why, "column", s->column, &p->columns);
    else if (row_emulated(s->focus.row) && row_ok(s->focus.row))
        failure_set(&why, WL_INVALID, "emulated runs have no %s", s->column);
    else
        failure_set(&why, WL_INVALID, "no ok run of %s has a number for %s",
                    s->focus.facts.experiment, s->column);
    p->problem = text_copy(why.text);
}

static void place_cursor(plot *p, const sample_set *s) {
    for (size_t i = p->count; i-- > 0;)
        p->at_series = p->series[i].look == SERIES_GUIDE ? p->at_series : i;
    for (size_t i = 0; i < p->count && p->kind != PLOT_TIMELINE; i++) {
        for (size_t k = 0; p->series[i].look != SERIES_GUIDE && k < p->series[i].count; k++) {
            if (p->series[i].points[k].row != s->focus.position)
                continue;
            p->at_series = i;
            p->at_point = k;
        }
    }
}

plot *plot_build(const record *rows, size_t count, const catalogue *c, const plot_choice *choice) {
    plot *p = allocate(1, sizeof *p);
    p->kind = choice->kind == PLOT_AUTO ? PLOT_LADDER : choice->kind;
    bool own_axes = p->kind == PLOT_ROOFLINE || p->kind == PLOT_TIMELINE;
    sample_set s = {rows, count, c, choice,
                    choice->column && !own_axes ? choice->column : "time_us"};
    if (!samples_gather(&s)) {
        p->problem = text_copy("there are no runs to plot yet");
        return p;
    }
    list_choices(p, &s);
    p->higher_is_better =
        text_position("speedup,gb_per_s,gflop_per_s,peak_pct,occupancy_pct", s.column) >= 0;
    if (p->kind == PLOT_ROOFLINE)
        build_roofline(p, &s);
    else if (s.count == 0)
        explain_no_values(p, &s);
    else if (p->kind == PLOT_TIMELINE)
        build_timeline(p, &s);
    else
        build_sweep(p, &s);
    if (s.failed && !own_axes)
        plot_note(p, "%zu run%s not ok", s.failed, s.failed == 1 ? " is" : "s are");
    if (!p->problem)
        place_cursor(p, &s);
    samples_free(&s);
    return p;
}
