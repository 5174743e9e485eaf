// A line joins the rows that were asked to differ in nothing but x.
#include "views/plot/samples.h"

#include "views/index.h"

#include <stdlib.h>

enum { MOST_LINES = 12 };

typedef struct {
    const sample *first;
    uint64_t key;
    size_t length, rung;
    int distance;
    bool long_enough; // has two values of x, or none at all
} line;

static int by_nearness(const void *left, const void *right) {
    const line *a = left, *b = right;
    if (a->distance != b->distance)
        return a->distance - b->distance;
    if (a->length != b->length)
        return a->length > b->length ? -1 : 1;
    return a->first > b->first ? -1 : 1;
}

static int by_ladder(const void *left, const void *right) {
    const line *a = left, *b = right;
    if (a->rung != b->rung)
        return a->rung < b->rung ? -1 : 1;
    return a->first < b->first ? -1 : 1;
}

static size_t rung_of(const sample *a) {
    const experiment_info *e = a->facts.info;
    const variant_info *v = e ? catalogue_variant(e, a->facts.variant, NULL) : NULL;
    return v ? (size_t)(v - e->variants) : SIZE_MAX;
}

static size_t find_lines(const sample_set *s, int x, line *lines) {
    hash_index index = {0};
    for (const sample *a = s->items; a < s->items + s->count; a++) {
        uint64_t key = sample_key_without(s, a, x, NO_PARAMETER);
        line *l = &lines[index_add(&index, key)];
        if (l->length++ == 0)
            *l = (line){a, key, 1, rung_of(a), sample_distance(s, a, x, s->variant)};
        l->long_enough |=
            !*a->settings[x].used || !text_equal(a->settings[x].used, l->first->settings[x].used);
    }
    size_t count = index.count;
    index_free(&index);
    return count;
}

// Keeps the lines nearest to the focus. Stray single runs with other settings would bury a sweep.
static size_t choose_lines(line *lines, size_t count, int x) {
    bool swept = false;
    for (size_t i = 0; i < count; i++)
        swept |= lines[i].long_enough && *lines[i].first->settings[x].used;
    qsort(lines, count, sizeof *lines, by_nearness);
    size_t kept = 0;
    for (size_t i = 0; i < count && kept < MOST_LINES; i++)
        if (!swept || lines[i].long_enough || lines[i].distance == 0)
            lines[kept++] = lines[i];
    qsort(lines, kept, sizeof *lines, by_ladder);
    return kept;
}

static void add_points(plot *p, const sample_set *s, const sample *const *chosen, size_t count,
                       int x, hash_index *lines) {
    hash_index categories = {0};
    for (size_t i = 0; i < p->x.categories.count; i++)
        index_add(&categories, text_hash_string(0, p->x.categories.items[i]));
    for (size_t i = 0; i < count; i++) {
        const sample *a = chosen[i];
        plot_series *series = &p->series[index_find(lines, sample_key_without(s, a, x, -1))];
        const char *value = a->settings[x].used;
        if (!*value != (series->look == SERIES_LEVEL))
            continue;
        double position = s->text[x] ? (double)index_find(&categories, text_hash_string(0, value))
                                     : strtod(value, NULL);
        series_add_point(series, position, a->value, a->position)->detail =
            launch_detail(a->row, s->names[x], series->name);
    }
    for (size_t i = 0; i < p->count; i++)
        series_sort(&p->series[i]);
    index_free(&categories);
}

void build_lines(plot *p, const sample_set *s, int x) {
    line *lines = allocate(s->count, sizeof *lines);
    size_t all = find_lines(s, x, lines), count = choose_lines(lines, all, x), members = 0;
    const sample *firsts[MOST_LINES], **chosen = allocate(s->count, sizeof(sample *));
    hash_index index = {0};
    for (size_t i = 0; i < count; i++) {
        firsts[i] = lines[i].first;
        index_add(&index, lines[i].key);
    }
    for (size_t i = 0; i < count; i++) {
        char *name = sample_name(s, firsts[i], firsts, count, x);
        plot_add_series(p, name, *firsts[i]->settings[x].used ? SERIES_LINE : SERIES_LEVEL);
        free(name);
    }
    for (const sample *a = s->items; a < s->items + s->count; a++)
        if (index_find(&index, sample_key_without(s, a, x, NO_PARAMETER)) < count)
            chosen[members++] = a;
    if (s->text[x])
        samples_categories(s, chosen, members, x, &p->x.categories);
    add_points(p, s, chosen, members, x, &index);

    axis_name(&p->x, s->names[x], s->names[x]);
    axis_name(&p->y, s->column, format_label(s->column));
    axis_fit_x(p, s->choice->x_scale);
    axis_fit_y(p, s->choice->y_scale);
    char *subject = text_format("%s by %s", p->y.label, p->x.label);
    samples_describe(s, chosen, members, x, NO_PARAMETER, subject, p);
    if (members < s->count)
        plot_note(p, "%zu of %zu runs shown", members, s->count);
    free(subject);
    index_free(&index);
    free(chosen);
    free(lines);
}
