// Settles what the user left open, and hands over to the builder of that kind of plot.
#include "views/plot/samples.h"

#include "lab/model/columns.h"
#include "lab/model/rows.h"
#include "views/convergence.h"

#include <math.h>
#include <stdlib.h>

// The runs that differ in nothing but one or two parameters.
typedef struct {
    size_t runs;
    const sample *latest;
} sweep_group;

// The group of the focus if the user chose one that has the parameter, and otherwise the largest.
static sweep_group find_group(const sample_set *s, int first, int second) {
    hash_index runs = {0}, keys = {0};
    sweep_group *groups = allocate(s->count + 1, sizeof *groups), found = {0};
    for (const sample *a = s->items; a < s->items + s->count; a++) {
        sweep_group *g = &groups[index_add(&keys, sample_key_without(s, a, first, second))];
        size_t known = runs.count;
        *g = (sweep_group){g->runs + (index_add(&runs, a->key) == known), a};
        found = g->runs >= found.runs ? *g : found;
    }
    if (s->choice->focus && *s->focus.settings[first].used)
        found = groups[index_find(&keys, sample_key_without(s, &s->focus, first, second))];
    free(groups);
    index_free(&runs);
    index_free(&keys);
    return found;
}

typedef struct {
    int parameter; // or NO_PARAMETER
    sweep_group group;
} sweep_axis;

typedef enum { NUMBERS = 1, MODES = 2, VARIANTS = 4, WORDS = MODES | VARIANTS } parameter_kinds;

// The parameter that was swept furthest, alone or together with `beside`.
static sweep_axis longest(const sample_set *s, parameter_kinds kinds, int beside) {
    sweep_axis best = {NO_PARAMETER};
    for (int i = 0; i < s->parameter_count; i++) {
        parameter_kinds kind = i == s->variant ? VARIANTS : s->text[i] ? MODES : NUMBERS;
        if (!s->varies[i] || i == beside || !(kinds & kind))
            continue;
        sweep_group group = beside == NO_PARAMETER ? find_group(s, i, i) : find_group(s, beside, i);
        if (best.parameter == NO_PARAMETER || group.runs > best.group.runs)
            best = (sweep_axis){i, group};
    }
    return best;
}

typedef struct {
    plot_kind kind;
    int x, y;
} plot_shape;

static plot_shape suitable_shape(const sample_set *s) {
    enum { FEW_LINES = 6, FEW_BARS = 4 };
    sweep_axis number = longest(s, NUMBERS, NO_PARAMETER), word = longest(s, WORDS, NO_PARAMETER);
    if (number.group.runs < (word.group.runs > 1 ? 3 : 2)) {
        // Bars would leave out most of a sweep over variants and modes. A few such runs around a
        // focus are no sweep, but come from trying a mode.
        sweep_axis other = longest(s, WORDS, s->variant);
        bool grid = word.group.runs > 1 && s->varies[s->variant] &&
                    other.group.runs >= 2 * word.group.runs &&
                    (!s->choice->focus || other.group.runs > FEW_BARS);
        return grid ? (plot_shape){PLOT_HEAT, other.parameter, s->variant}
                    : (plot_shape){PLOT_LADDER, NO_PARAMETER, NO_PARAMETER};
    }
    // Two sweeps that only cross have no more runs than two lines. The time at one size says little
    // about that at another, so a few sweeps over sizes are better as lines too.
    sweep_axis second = longest(s, NUMBERS, number.parameter);
    bool sizes = role_by_name(s->focus.facts.info, s->names[number.parameter]) == PARAMETER_PROBLEM;
    bool grid = second.group.runs > (sizes ? FEW_LINES : 2) * number.group.runs;
    return (plot_shape){grid ? PLOT_HEAT : PLOT_LINES, number.parameter,
                        grid ? second.parameter : NO_PARAMETER};
}

static int bars_parameter(const sample_set *s) {
    sweep_axis word = longest(s, WORDS, NO_PARAMETER);
    bool variants = find_group(s, s->variant, s->variant).runs > 1;
    return variants || word.group.runs < 2 ? s->variant : word.parameter;
}

// Never the variant: a line from one to the next would suggest that there is something between
// them.
static int line_parameter(const sample_set *s, int beside) {
    int x = longest(s, NUMBERS, beside).parameter;
    return x != NO_PARAMETER ? x : longest(s, MODES, beside).parameter;
}

// Fills in what the user left open of `asked`.
static plot_shape settle(const sample_set *s, plot_shape asked) {
    plot_shape shape = asked;
    if (asked.kind == PLOT_AUTO && asked.x == NO_PARAMETER && asked.y == NO_PARAMETER)
        shape = suitable_shape(s);
    else if (asked.kind == PLOT_AUTO)
        shape.kind = asked.y != NO_PARAMETER ? PLOT_HEAT
                     : asked.x == s->variant ? PLOT_LADDER
                                             : PLOT_LINES;
    if (shape.kind != PLOT_HEAT || shape.y == shape.x)
        shape.y = NO_PARAMETER;
    if (shape.x == NO_PARAMETER)
        shape.x = shape.kind == PLOT_LADDER ? bars_parameter(s) : line_parameter(s, shape.y);
    if (shape.kind == PLOT_HEAT && shape.y == NO_PARAMETER)
        shape.y = longest(s, NUMBERS | WORDS, shape.x).parameter;
    return shape;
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

static void build_sweep(plot *p, sample_set *s) {
    plot_shape shape = {s->choice->kind};
    if (!find_parameter(p, s, s->choice->x, &shape.x) ||
        !find_parameter(p, s, s->choice->y, &shape.y))
        return;
    bool line = shape.y == NO_PARAMETER && (shape.kind == PLOT_AUTO || shape.kind == PLOT_LINES);
    for (int i = 0; line && i < s->parameter_count; i++)
        if (s->varies[i] && (shape.x == NO_PARAMETER || shape.x == i))
            samples_join_steps(s, i, p);
    shape = settle(s, shape);
    p->kind = shape.kind;
    if (shape.x == NO_PARAMETER || (p->kind == PLOT_HEAT && shape.y == NO_PARAMETER)) {
        p->problem = text_copy(p->kind == PLOT_HEAT
                                   ? "a heat map needs a sweep over two parameters"
                                   : "a line needs a sweep over a parameter other than variant");
        return;
    }
    if (!s->choice->focus)
        samples_focus_on(s, find_group(s, shape.x, shape.y).latest);
    if (p->kind == PLOT_LADDER)
        build_ladder(p, s, shape.x);
    else if (p->kind == PLOT_HEAT)
        build_heat(p, s, shape.x, shape.y);
    else
        build_lines(p, s, shape.x);
}

static void add_columns_of(plot *p, const record *row) {
    field f = {0};
    while (row_next_parameter(row, &f))
        continue;
    while (f.name && record_next(row, &f)) {
        const column_info *info = column_find(f.name);
        if ((!info || info->number) && !isnan(row_figure(row, f.name)) &&
            !text_equal(f.name, "format") && !(info && text_starts(f.name, "estimated_")) &&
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
    const char *note = record_get(s->focus.row, "estimate_note");
    bool ok = s->focus.facts.ok;
    if (!column_find(s->column) && p->columns.count)
        unknown_name(&why, "column", s->column, &p->columns);
    else if (ok && s->focus.facts.origin == TIME_EMULATED)
        failure_set(&why, WL_INVALID, "these emulated runs have no estimate, and so no %s%s%s",
                    format_label(s->column), *note ? ": " : "", note);
    else if (ok && s->focus.facts.origin == TIME_ESTIMATED)
        failure_set(&why, WL_INVALID, "emulated runs have no %s", s->column);
    else if (ok && column_is_counted(s->column))
        failure_set(&why, WL_INVALID, "on a GPU, only warplab run --counts fills %s", s->column);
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

// The stretch moves in steps, so that the picture holds still while the focus walks along.
static void keep_near_focus(plot *p, sample_set *s) {
    enum { STEP = PLOT_NEAR_ROWS / 5, BEFORE = 2 * STEP };
    size_t at = s->to - 1;
    while (at > 0 && &s->rows[at] != s->choice->focus)
        at--;
    at = at / STEP * STEP;
    size_t from = at > BEFORE ? at - BEFORE : 0, last_from = s->to - PLOT_NEAR_ROWS;
    s->from = from < last_from ? from : last_from;
    s->to = s->from + PLOT_NEAR_ROWS;
    p->urgent = true;
    plot_note(p, "from runs %zu to %zu", s->from + 1, s->to);
}

static void note_spread(plot *p) {
    const plot_point *widest = p->series[0].points;
    for (const plot_series *s = p->series; s < p->series + p->count; s++)
        for (const plot_point *point = s->points; point < s->points + s->count; point++)
            widest = point->spread > widest->spread ? point : widest;
    if (widest->spread > 0)
        plot_note(p, "spread up to %s", plot_spread_text(widest).text);
}

static plot *build(const record *rows, size_t count, const catalogue *c,
                   const plot_choice *choice) {
    plot *p = allocate(1, sizeof *p);
    p->kind = choice->kind == PLOT_AUTO ? PLOT_LADDER : choice->kind;
    bool own_axes = p->kind == PLOT_ROOFLINE || p->kind == PLOT_TIMELINE;
    sample_set s = {rows, 0,      count,
                    c,    choice, choice->column && !own_axes ? choice->column : "time_us"};
    if (choice->focus && count > PLOT_NEAR_ROWS)
        keep_near_focus(p, &s);
    if (!samples_gather(&s)) {
        p->problem = text_copy("there are no runs to plot yet");
        return p;
    }
    list_choices(p, &s);
    p->higher_is_better =
        text_ends(s.column, "gb_per_s") || text_ends(s.column, "gflop_per_s") ||
        text_position("speedup,peak_pct,occupancy_pct,active_lanes_pct", s.column) >= 0;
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
    if (s.unestimated && !own_axes)
        plot_note(p, "%zu run%s no estimate", s.unestimated,
                  s.unestimated == 1 ? " has" : "s have");
    if (!p->problem) {
        note_spread(p);
        place_cursor(p, &s);
    }
    samples_free(&s);
    return p;
}

// Several lines compare their times. One alone, along levels or iterations, shows its convergence.
static const char *column_that_suits(const plot *p, const record *rows) {
    size_t lines = 0;
    for (size_t i = 0; i < p->count; i++)
        lines += p->series[i].count > 1;
    bool refined = !p->problem && p->kind == PLOT_LINES && parameter_refines(p->x.name);
    return refined && lines == 1 ? convergence_column(&rows[plot_cursor_row(p)]) : NULL;
}

plot *plot_build(const record *rows, size_t count, const catalogue *c, const plot_choice *choice) {
    plot *p = build(rows, count, c, choice);
    plot_choice other = *choice;
    other.column = choice->kind == PLOT_AUTO && !choice->column ? column_that_suits(p, rows) : NULL;
    if (!other.column)
        return p;
    plot_free(p);
    return build(rows, count, c, &other);
}
