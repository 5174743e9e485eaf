// A line joins the rows that were asked to differ in nothing but x.
#include "views/plot/samples.h"

#include "views/convergence.h"

#include <stdlib.h>

enum { FEW_COMPANIONS = 3 };

typedef struct {
    const sample *first;
    uint64_t key;
    size_t length;
    size_t variant; // its place in the ladder
    int distance;
    bool swept; // has two values of x
} line;

static int by_nearness(const void *left, const void *right) {
    const line *a = left, *b = right;
    if (a->swept != b->swept)
        return a->swept ? -1 : 1;
    if (a->distance != b->distance)
        return a->distance - b->distance;
    if (a->length != b->length)
        return a->length > b->length ? -1 : 1;
    return a->first > b->first ? -1 : 1;
}

static int by_ladder(const void *left, const void *right) {
    const line *a = left, *b = right;
    if (a->variant != b->variant)
        return a->variant < b->variant ? -1 : 1;
    return a->first < b->first ? -1 : 1;
}

static size_t variant_place(const sample *a) {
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
            *l = (line){a, key, 1, variant_place(a),
                        sample_distance(s, a, &s->focus, x, s->variant)};
        l->swept |= !text_equal(a->settings[x].used, l->first->settings[x].used);
    }
    size_t count = index.count;
    index_free(&index);
    return count;
}

static bool accompanies(const sample_set *s, const line *l, const line *swept, size_t count,
                        int x) {
    for (size_t i = 0; i < count; i++)
        if (sample_distance(s, l->first, swept[i].first, x, s->variant) == 0)
            return true;
    return false;
}

static bool is_yardstick(const line *l, int x) {
    const sample *a = l->first;
    bool vendor = l->variant != SIZE_MAX && (a->facts.info->variants[l->variant].flags & WL_CUBLAS);
    return !*a->settings[x].used && (a->facts.baseline || vendor);
}

// Keeps the sweeps nearest to the focus, and the focus. Single runs of other variants would bury
// them, so of more than a few only the baseline's and the vendor's levels stay.
static size_t choose_lines(const sample_set *s, line *lines, size_t count, int x) {
    qsort(lines, count, sizeof *lines, by_nearness);
    size_t swept = 0, companions = 0;
    while (swept < count && swept < MOST_LINES && lines[swept].swept)
        swept++;
    for (size_t i = swept; i < count && companions <= FEW_COMPANIONS; i++)
        companions += !lines[i].swept && accompanies(s, &lines[i], lines, swept, x);
    uint64_t focus = sample_key_without(s, &s->focus, x, NO_PARAMETER);
    size_t kept = swept;
    for (const line *l = lines + swept; l < lines + count && kept < MOST_LINES; l++)
        if (swept == 0 || l->key == focus ||
            ((companions <= FEW_COMPANIONS || is_yardstick(l, x)) &&
             accompanies(s, l, lines, swept, x)))
            lines[kept++] = *l;
    qsort(lines, kept, sizeof *lines, by_ladder);
    return kept;
}

static bool shows_convergence(const sample_set *s, const record *row, int x) {
    const char *column = parameter_refines(s->names[x]) ? convergence_column(row) : NULL;
    return column && text_equal(column, s->column);
}

static figure result_detail(const record *row) {
    figure f;
    snprintf(f.text, sizeof f.text, "result %.30s", format_row_figure(row, "result").text);
    return f;
}

// Where the longest line ends: at the most levels or iterations, or the least tolerance.
static void note_result(plot *p, const sample_set *s) {
    const plot_series *series = p->series;
    for (const plot_series *other = series; other < p->series + p->count; other++)
        series = other->count > series->count ? other : series;
    const plot_point *end = &series->points[text_equal(p->x.name, "tol") ? 0 : series->count - 1];
    plot_note(p, "%s at %s=%s", end->detail.text, p->x.name,
              record_get(&s->rows[end->row], p->x.name));
    p->urgent = true;
}

static void add_points(plot *p, const sample_set *s, const sample *const *chosen, size_t count,
                       int x, hash_index *lines) {
    hash_index categories = categories_index(&p->x.categories);
    for (size_t i = 0; i < count; i++) {
        const sample *a = chosen[i];
        plot_series *series = &p->series[index_find(lines, sample_key_without(s, a, x, -1))];
        const char *value = a->settings[x].used;
        if (!*value != (series->look == SERIES_LEVEL))
            continue;
        double position =
            s->text[x] ? (double)sample_category(&categories, a, x) : strtod(value, NULL);
        series_add_sample(series, position, a)->detail =
            shows_convergence(s, a->row, x) ? result_detail(a->row)
                                            : launch_detail(a->row, s->names[x], series->name);
    }
    for (size_t i = 0; i < p->count; i++)
        series_sort(&p->series[i]);
    index_free(&categories);
}

void build_lines(plot *p, const sample_set *s, int x) {
    line *lines = allocate(s->count, sizeof *lines);
    size_t all = find_lines(s, x, lines), count = choose_lines(s, lines, all, x), members = 0;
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
    if (shows_convergence(s, chosen[0]->row, x))
        note_result(p, s);
    if (members < s->count)
        plot_note(p, "%zu of %zu runs shown", members, s->count);
    free(subject);
    index_free(&index);
    free(chosen);
    free(lines);
}
