// The heat map: a cell for each pair of values of two parameters.
#include "views/plot/samples.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    const sample **items;
    size_t count;
} sample_list;

// The runs that differ from the anchor in x and y, and all others of the same problems. Of a run
// that was repeated, the latest counts.
static sample_list find_candidates(const sample_set *s, const sample *anchor, int x, int y) {
    hash_index problems = {0}, seen = {0};
    uint64_t key = sample_key_without(s, anchor, x, y);
    for (const sample *a = s->items; a < s->items + s->count; a++)
        if (sample_key_without(s, a, x, y) == key)
            index_add(&problems, a->facts.comparison_key);
    sample_list found = {allocate(s->count, sizeof(sample *))};
    for (size_t i = s->count; i-- > 0;) {
        const sample *a = &s->items[i];
        if (*a->settings[x].used && *a->settings[y].used &&
            sample_is_auto(a, x) <= sample_is_auto(anchor, x) &&
            sample_is_auto(a, y) <= sample_is_auto(anchor, y) &&
            index_find(&problems, a->facts.comparison_key) < problems.count &&
            index_add(&seen, a->key) == found.count)
            found.items[found.count++] = a;
    }
    index_free(&problems);
    index_free(&seen);
    return found;
}

static sample_list fastest_of_each_cell(sample_list candidates, int x, int y) {
    sample_list cells = {allocate(candidates.count, sizeof(sample *))};
    hash_index places = {0};
    for (size_t i = 0; i < candidates.count; i++) {
        const sample *a = candidates.items[i];
        uint64_t place = settings_hash(0, "x", a->settings[x].used);
        const sample **fastest =
            &cells.items[index_add(&places, settings_hash(place, "y", a->settings[y].used))];
        if (!*fastest || a->facts.time < (*fastest)->facts.time)
            *fastest = a;
    }
    cells.count = places.count;
    index_free(&places);
    return cells;
}

// Shades by size would only show that a larger problem takes longer.
static bool shades_are_relative(sample_list cells, const double *best) {
    bool several = false, contest = false, positive = true;
    for (size_t i = 0; i < cells.count; i++) {
        several |= cells.items[i]->facts.comparison_key != cells.items[0]->facts.comparison_key;
        contest |= !isnan(best[i]);
        positive &= cells.items[i]->value > 0;
    }
    return several && contest && positive;
}

static void add_cells(plot *p, sample_list cells, int x, int y, const text_list *rest) {
    hash_index columns = categories_index(&p->x.categories);
    hash_index rows = categories_index(&p->rows.categories);
    for (size_t i = 0; i < rows.count; i++)
        plot_add_series(p, p->rows.categories.items[i], SERIES_LINE);
    double *best = allocate(cells.count, sizeof *best);
    samples_find_best(p, cells.items, cells.count, best);
    p->relative = shades_are_relative(cells, best);
    p->shades.low = INFINITY;
    p->shades.high = -INFINITY;
    for (size_t i = 0; i < cells.count; i++) {
        const sample *a = cells.items[i];
        plot_point *point = series_add_sample(&p->series[sample_category(&rows, a, y)],
                                              (double)sample_category(&columns, a, x), a);
        point->detail = rest->count ? settings_detail(a->row, rest)
                                    : launch_detail(a->row, p->x.name, p->rows.name);
        point->marked = a->value == best[i];
        point->shaded =
            p->relative ? fmax(1, fmax(a->value / best[i], best[i] / a->value)) : a->value;
        p->shades.low = fmin(p->shades.low, point->shaded);
        p->shades.high = fmax(p->shades.high, point->shaded);
    }
    for (size_t i = 0; i < p->count; i++)
        series_sort(&p->series[i]);
    free(best);
    index_free(&columns);
    index_free(&rows);
}

void build_heat(plot *p, const sample_set *s, int x, int y) {
    const sample *anchor = samples_anchor(s, x, y);
    if (!anchor) {
        p->problem = text_format("no ok run has both %s and %s", s->names[x], s->names[y]);
        return;
    }
    sample_list all = find_candidates(s, anchor, x, y), cells = fastest_of_each_cell(all, x, y);
    samples_categories(s, cells.items, cells.count, x, &p->x.categories);
    samples_categories(s, cells.items, cells.count, y, &p->rows.categories);
    axis_name(&p->x, s->names[x], s->names[x]);
    axis_name(&p->rows, s->names[y], s->names[y]);
    axis_name(&p->y, s->column, format_label(s->column));
    text_list rest = samples_differences(s, all.items, all.count, x, y);
    add_cells(p, cells, x, y, &rest);
    axis_fit_x(p, SCALE_LINEAR);
    p->y.log = p->shades.log = p->shades.low > 0 && s->choice->y_scale != SCALE_LINEAR;

    char *subject = text_format("%s by %s and %s", p->y.label, p->x.label, p->rows.label);
    samples_describe(s, all.items, all.count, x, y, subject, p);
    if (all.count > cells.count && rest.count) {
        char *names = text_list_join(&rest, ", ");
        plot_note(p, "the fastest over %s", names);
        p->urgent = true;
        free(names);
    }
    if (all.count < s->count)
        plot_note(p, "%zu of %zu runs shown", all.count, s->count);
    free(subject);
    text_list_free(&rest);
    free(cells.items);
    free(all.items);
}
