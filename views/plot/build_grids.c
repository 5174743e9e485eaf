// The heat map and the ladder: plots whose places are the values that were run, not a scale.
#include "views/plot/samples.h"

#include "lab/base/index.h"

#include <math.h>
#include <stdlib.h>

static hash_index index_of(const text_list *categories) {
    hash_index index = {0};
    for (size_t i = 0; i < categories->count; i++)
        index_add(&index, text_hash_string(0, categories->items[i]));
    return index;
}

static size_t place_of(const hash_index *categories, const sample *a, int parameter) {
    return index_find(categories, text_hash_string(0, a->settings[parameter].used));
}

static bool is_auto(const sample *a, int parameter) {
    return text_equal(a->settings[parameter].asked, "auto");
}

// The latest sample nearest the focus that has both parameters, and had them given if any did.
static const sample *anchor_for(const sample_set *s, int x, int y) {
    const sample *anchor = NULL;
    int least = 0;
    for (const sample *a = s->items; a < s->items + s->count; a++) {
        if (!*a->settings[x].used || !*a->settings[y].used)
            continue;
        int cost = sample_distance(s, a, &s->focus, x, y);
        if (x != y)
            cost += MOST_PARAMETERS * (is_auto(a, x) + is_auto(a, y));
        if (!anchor || cost <= least) {
            anchor = a;
            least = cost;
        }
    }
    return anchor;
}

static void fit_shades(plot *p, plot_scale scale) {
    p->y.low = INFINITY;
    p->y.high = -INFINITY;
    for (const plot_series *s = p->series; s < p->series + p->count; s++) {
        for (size_t i = 0; i < s->count; i++) {
            p->y.low = fmin(p->y.low, s->points[i].y);
            p->y.high = fmax(p->y.high, s->points[i].y);
        }
    }
    p->y.log = p->y.low > 0 && scale != SCALE_LINEAR;
}

void build_heat(plot *p, const sample_set *s, int x, int y) {
    const sample *anchor = anchor_for(s, x, y);
    if (!anchor) {
        p->problem = text_format("no ok run has both %s and %s", s->names[x], s->names[y]);
        return;
    }
    const sample **chosen = allocate(s->count, sizeof(sample *));
    size_t count = 0;
    uint64_t key = sample_key_without(s, anchor, x, y);
    for (const sample *a = s->items; a < s->items + s->count; a++)
        if (sample_key_without(s, a, x, y) == key && *a->settings[x].used && *a->settings[y].used &&
            is_auto(a, x) <= is_auto(anchor, x) && is_auto(a, y) <= is_auto(anchor, y))
            chosen[count++] = a;
    samples_categories(s, chosen, count, x, &p->x.categories);
    samples_categories(s, chosen, count, y, &p->rows.categories);
    hash_index columns = index_of(&p->x.categories), rows = index_of(&p->rows.categories);
    for (size_t i = 0; i < rows.count; i++)
        plot_add_series(p, p->rows.categories.items[i], SERIES_LINE);
    for (size_t i = 0; i < count; i++) {
        const sample *a = chosen[i];
        series_add_sample(&p->series[place_of(&rows, a, y)], (double)place_of(&columns, a, x), a)
            ->detail = launch_detail(a->row, s->names[x], s->names[y]);
    }
    for (size_t i = 0; i < p->count; i++)
        series_sort(&p->series[i]);
    axis_name(&p->x, s->names[x], s->names[x]);
    axis_name(&p->rows, s->names[y], s->names[y]);
    axis_name(&p->y, s->column, format_label(s->column));
    axis_fit_x(p, SCALE_LINEAR);
    fit_shades(p, s->choice->y_scale);
    char *subject = text_format("%s by %s and %s", p->y.label, p->x.label, p->rows.label);
    samples_describe(s, chosen, count, x, y, subject, p);
    if (count < s->count)
        plot_note(p, "%zu of %zu runs shown", count, s->count);
    free(subject);
    free(chosen);
    index_free(&columns);
    index_free(&rows);
}

// ---- The ladder ----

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
            p->y.high = fmax(p->y.high, value);
    }
    p->y.high = p->y.high > 0 ? p->y.high * (cut ? 1.2 : 1) : 1;
    free(values);
}

// Says of each time how it stands to the baseline's, or else to the best.
static void add_ratios(plot *p, const sample *const *bars, bool by_variant) {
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
    double cpu = record_number(bars[base]->row, "cpu_us");
    if (cpu > 0 && text_equal(p->y.name, "time_us"))
        series_add_point(plot_add_series(p, "CPU", SERIES_GUIDE), 0, cpu, bars[base]->position);
    for (size_t i = 0; p->count > 1 && i < p->count; i++)
        p->series[i].note = (bars[base]->estimate ? format_estimate_against : format_against)(
            p->series[i].points[0].y, bars[base]->value);
    snprintf(p->series[base].note.text, sizeof(figure), "%s", p->count > 1 ? name : "");
}

void build_ladder(plot *p, const sample_set *s, int x) {
    const sample *anchor = anchor_for(s, x, x);
    if (!anchor) {
        p->problem = text_format("no ok run has a value for %s", s->names[x]);
        return;
    }
    const sample **rivals = allocate(s->count, sizeof(sample *));
    size_t count = 0;
    for (const sample *a = s->items; a < s->items + s->count; a++)
        if (is_rival(s, a, anchor, x))
            rivals[count++] = a;
    samples_categories(s, rivals, count, x, &p->x.categories);
    hash_index places = index_of(&p->x.categories);
    const sample **bars = allocate(places.count, sizeof(sample *));
    for (size_t i = 0; i < count; i++) {
        const sample **bar = &bars[place_of(&places, rivals[i], x)];
        if (!*bar || !(rivals[i]->facts.time > (*bar)->facts.time))
            *bar = rivals[i];
    }
    for (size_t i = 0; i < places.count; i++)
        series_add_sample(plot_add_series(p, p->x.categories.items[i], SERIES_LINE), 0, bars[i])
            ->detail = launch_detail(bars[i]->row, s->names[x], NULL);
    axis_name(&p->x, s->names[x], s->names[x]);
    axis_name(&p->y, s->column, format_label(s->column));
    if (text_equal(format_unit(s->column), "us") &&
        role_by_name(anchor->facts.info, s->names[x]) != PARAMETER_PROBLEM)
        add_ratios(p, bars, x == s->variant);
    fit_bars(p, s->choice->y_scale);
    char *subject = text_format("%s by %s", p->y.label, p->x.label);
    samples_describe(s, bars, places.count, x, NO_PARAMETER, subject, p);
    if (count < s->count && !s->choice->focus)
        plot_note(p, "%zu of %zu runs shown", places.count, s->count);
    if (count > places.count)
        plot_note(p, "the fastest run of each %s", s->names[x]);
    free(subject);
    free(bars);
    free(rivals);
    index_free(&places);
}
