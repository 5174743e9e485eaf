// The ladder: a bar for each variant, or for each value of another parameter.
#include "views/plot/samples.h"

#include "lab/model/program_rows.h"

#include <math.h>
#include <stdlib.h>

// Bars may differ in their launch, which each variant does in its own way, and in nothing else.
static bool is_rival(const sample_set *s, const sample *a, const sample *anchor, int x) {
    bool sizes = role_by_name(a->facts.info, s->names[x]) == PARAMETER_PROBLEM;
    for (int i = 0; i < s->parameter_count; i++) {
        bool counts = role_by_name(a->facts.info, s->names[i]) == PARAMETER_PROBLEM ||
                      text_position("variant,memory,cache", s->names[i]) >= 0;
        const setting *ours = &a->settings[i], *theirs = &anchor->settings[i];
        if (i != x && counts &&
            !(sizes ? text_equal(ours->asked, theirs->asked)
                    : text_equal(ours->used, theirs->used)))
            return false;
    }
    return a->facts.origin_key == anchor->facts.origin_key && *a->settings[x].used;
}

static int by_size(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

// One very slow variant would leave nothing to see of the others, so its bar is cut.
static void fit_bars(plot *p, plot_scale scale) {
    if (scale == SCALE_LOG) {
        axis_fit_y(p, scale);
        p->y.low /= 2;
        return;
    }
    double *values = allocate(p->count, sizeof *values);
    size_t count = 0;
    for (size_t i = 0; i < p->count; i++)
        if (p->series[i].look != SERIES_GUIDE)
            values[count++] = p->series[i].points[0].y;
    qsort(values, count, sizeof *values, by_size);
    bool cuts = scale == SCALE_AUTO && !p->higher_is_better && count > 2;
    double limit = cuts && values[0] > 0 ? fmax(6 * values[count / 2], 16 * values[0]) : INFINITY;
    bool cut = false;
    for (size_t i = 0; i < p->count; i++) {
        double value = p->series[i].points[0].y;
        if (value >
            (p->series[i].look == SERIES_GUIDE ? fmin(limit, 2 * values[count - 1]) : limit))
            cut = true;
        else
            p->y.high = fmax(p->y.high, value * (1 + p->series[i].points[0].spread));
    }
    p->y.high = p->y.high > 0 ? p->y.high * (cut ? 1.2 : 1) : 1;
    free(values);
}

// Says of each time how it stands to the baseline's, or else to the best. The CPU gets no ratio,
// since a result beside the plot has one to its own run.
static void add_ratios(plot *p, const sample *const *bars, const sample *anchor, bool by_variant) {
    size_t base = 0;
    for (size_t i = 0; i < p->count; i++)
        base = bars[i]->value < bars[base]->value ? i : base;
    const char *name = "best";
    for (size_t i = 0; by_variant && i < p->count; i++) {
        if (bars[i]->facts.baseline) {
            base = i;
            name = "baseline";
        }
    }
    for (size_t i = 0; p->count > 1 && i < p->count; i++)
        p->series[i].note = (bars[base]->estimate ? format_estimate_against : format_against)(
            p->series[i].points[0].y, bars[base]->value);
    snprintf(p->series[base].note.text, sizeof(figure), "%s", p->count > 1 ? name : "");
    double cpu = record_number(anchor->row, "cpu_us");
    if (cpu > 0 && text_equal(p->y.name, "time_us"))
        series_add_point(plot_add_series(p, "CPU", SERIES_GUIDE), 0, cpu, anchor->position);
}

// Returns whether they are of one problem. Otherwise none of them is the best.
static bool add_bars(plot *p, const sample *const *bars, size_t count) {
    double *best = allocate(count, sizeof *best);
    samples_find_best(p, bars, count, best);
    bool one_problem = true;
    for (size_t i = 0; i < count; i++)
        one_problem &= bars[i]->facts.comparison_key == bars[0]->facts.comparison_key;
    for (size_t i = 0; i < count; i++) {
        plot_series *series = plot_add_series(p, p->x.categories.items[i], SERIES_LINE);
        plot_point *bar = series_add_sample(series, 0, bars[i]);
        bar->detail = launch_detail(bars[i]->row, p->x.name, NULL);
        bar->marked = one_problem && bar->y == best[i];
    }
    free(best);
    return one_problem;
}

// Among its own kernels, a program is no rival. Returns its latest run; or NULL.
static const sample *take_whole_program(const sample **rivals, size_t *count) {
    const sample *whole = NULL;
    size_t kernels = 0;
    for (size_t i = 0; i < *count; i++)
        if (row_of_program(rivals[i]->row) && text_equal(rivals[i]->facts.variant, WHOLE_PROGRAM))
            whole = rivals[i];
        else
            rivals[kernels++] = rivals[i];
    *count = kernels ? kernels : *count;
    return kernels ? whole : NULL;
}

void build_ladder(plot *p, const sample_set *s, int x) {
    const sample *anchor = samples_anchor(s, x, x);
    if (!anchor) {
        p->problem = text_format("no ok run has a value for %s", s->names[x]);
        return;
    }
    const sample **rivals = allocate(s->count, sizeof(sample *));
    size_t count = 0;
    for (const sample *a = s->items; a < s->items + s->count; a++)
        if (is_rival(s, a, anchor, x))
            rivals[count++] = a;
    const sample *whole = x == s->variant ? take_whole_program(rivals, &count) : NULL;
    samples_categories(s, rivals, count, x, &p->x.categories);
    hash_index places = categories_index(&p->x.categories);
    const sample **bars = allocate(places.count, sizeof(sample *));
    for (size_t i = 0; i < count; i++) {
        const sample **bar = &bars[sample_category(&places, rivals[i], x)];
        if (!*bar || !(rivals[i]->facts.time > (*bar)->facts.time))
            *bar = rivals[i];
    }
    axis_name(&p->x, s->names[x], s->names[x]);
    axis_name(&p->y, s->column, format_label(s->column));
    bool one_problem = add_bars(p, bars, places.count);
    if (text_equal(format_unit(s->column), "us") && (one_problem || text_equal(p->x.name, "cache")))
        add_ratios(p, bars, anchor, x == s->variant);
    if (whole) {
        plot_series *bar = plot_add_series(p, WHOLE_PROGRAM, SERIES_GUIDE);
        series_add_sample(bar, 0, whole);
        bar->note = (figure){"all kernels"};
    }
    fit_bars(p, s->choice->y_scale);
    char *subject = text_format("%s by %s", p->y.label, p->x.label);
    samples_describe(s, bars, places.count, x, NO_PARAMETER, subject, p);
    if (count + (whole != NULL) < s->count && !s->choice->focus)
        plot_note(p, "%zu of %zu runs shown", places.count, s->count);
    if (count > places.count)
        plot_note(p, "the fastest run of each %s", s->names[x]);
    free(subject);
    free(bars);
    free(rivals);
    index_free(&places);
}
