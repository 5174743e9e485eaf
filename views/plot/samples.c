#include "views/plot/samples.h"

#include "lab/model/rows.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

int samples_parameter(const sample_set *s, const char *name) {
    for (int i = 0; name && i < s->parameter_count; i++)
        if (text_equal(s->names[i], name))
            return i;
    return NO_PARAMETER;
}

// A timeline has its own times, so its row needs none.
static double value_of(const sample_set *s, const record *row) {
    return s->choice->kind == PLOT_TIMELINE ? 0 : row_figure(row, s->column);
}

// The noise is that of the time, and so of all that is drawn from it.
static double spread_of(const sample_set *s, const record *row) {
    bool timed = text_position("time_us,gb_per_s,gflop_per_s,speedup,peak_pct", s->column) >= 0;
    double share = timed ? row_figure(row, "noise_pct") / 100 : 0;
    return share > 0 ? fmin(share, 0.9) : 0;
}

bool samples_include(const sample_set *s, size_t row) {
    return !s->choice->left_out || !s->choice->left_out[row];
}

static const record *default_focus(const sample_set *s) {
    for (size_t i = s->to; i-- > s->from;)
        if (row_ok(&s->rows[i]) && !isnan(value_of(s, &s->rows[i])))
            return &s->rows[i];
    return s->to ? &s->rows[s->to - 1] : NULL;
}

// Rows nearly always have their parameters in the same order, so `hint` is tried first.
static int position_of(const sample_set *s, const char *name, int hint) {
    bool there = hint < s->parameter_count && text_equal(s->names[hint], name);
    return there ? hint : samples_parameter(s, name);
}

static void learn_names(sample_set *s, const record *row) {
    int at = 0;
    for (field f = {0}; row_next_parameter(row, &f); at++)
        if (position_of(s, f.name, at) == NO_PARAMETER && s->parameter_count < MOST_PARAMETERS)
            s->names[s->parameter_count++] = f.name;
}

// `auto` counts as no value, and so does the default of a parameter that only some variants have.
// Then a variant that has no use for the parameter is like the others.
static uint64_t setting_key(const sample_set *s, const sample *a, int parameter) {
    const char *asked = parameter == NO_PARAMETER ? "" : a->settings[parameter].asked;
    bool neutral = !*asked || text_equal(asked, "auto") || text_equal(asked, s->neutral[parameter]);
    return neutral ? 0 : settings_hash(0, s->names[parameter], asked);
}

static void find_neutral_values(sample_set *s) {
    const experiment_info *e = row_study(s->focus.row, s->catalogue).info;
    for (int i = 0; i < s->parameter_count; i++) {
        const wl_parameter *p = e ? catalogue_parameter(e, s->names[i], NULL) : NULL;
        s->neutral[i] = p && *p->only ? p->initial : "";
    }
}

static void lay_out(const sample_set *s, sample *a) {
    a->facts = row_study(a->row, s->catalogue);
    a->key = a->facts.origin_key;
    a->settings = allocate((size_t)s->parameter_count, sizeof *a->settings);
    for (int i = 0; i < s->parameter_count; i++)
        a->settings[i] = (setting){"", ""};
    int hint = 0;
    for (field f = {0}; row_next_parameter(a->row, &f);) {
        int at = position_of(s, f.name, hint++);
        if (at == NO_PARAMETER || !*f.value)
            continue;
        a->settings[at] = (setting){f.value, parameter_asked(a->facts.request, f)};
        a->key += setting_key(s, a, at);
    }
}

static void find_what_varies(sample_set *s, int parameter) {
    const char *first = "";
    for (const sample *a = s->items; a < s->items + s->count; a++) {
        const setting *value = &a->settings[parameter];
        first = *first ? first : value->asked;
        s->varies[parameter] |= *value->asked && !text_equal(first, value->asked);
        if (!s->text[parameter] && value->used[strspn(value->used, "0123456789")]) {
            char *end;
            s->text[parameter] = !isfinite(strtod(value->used, &end)) || *end;
        }
    }
}

bool samples_gather(sample_set *s) {
    s->focus.row = s->choice->focus ? s->choice->focus : default_focus(s);
    if (!s->focus.row)
        return false;
    const char *experiment = record_get(s->focus.row, "experiment");
    s->names[s->parameter_count++] = "variant";
    learn_names(s, s->focus.row);
    s->items = allocate(s->to - s->from + 1, sizeof *s->items);
    s->focus.position = s->to;
    for (size_t i = s->from; i < s->to; i++) {
        const record *row = &s->rows[i];
        if (row == s->focus.row)
            s->focus.position = i;
        if (!record_is(row, "experiment", experiment) || !samples_include(s, i))
            continue;
        double value = value_of(s, row);
        if (!row_ok(row)) {
            s->failed++;
        } else if (fabs(value) < 1e300) {
            learn_names(s, row);
            s->items[s->count++] = (sample){row, i, .value = value, .spread = spread_of(s, row),
                                            .estimate = figure_is_estimate(row, s->column)};
        } else {
            s->unestimated += row_time_origin(row) == TIME_EMULATED;
        }
    }
    find_neutral_values(s);
    lay_out(s, &s->focus);
    for (size_t i = 0; i < s->count; i++)
        lay_out(s, &s->items[i]);
    for (int i = 0; i < s->parameter_count; i++)
        find_what_varies(s, i);
    return true;
}

// True if each value of one parameter comes with one value of the other, and there are a few.
static bool in_step(const sample_set *s, int first, int second) {
    enum { FEWEST = 3 };
    hash_index ours = {0}, theirs = {0};
    bool paired = true;
    for (const sample *a = s->items; paired && a < s->items + s->count; a++)
        paired = index_add(&ours, text_hash_string(0, a->settings[first].asked)) ==
                 index_add(&theirs, text_hash_string(0, a->settings[second].asked));
    paired &= ours.count >= FEWEST;
    index_free(&ours);
    index_free(&theirs);
    return paired;
}

static void drop_setting(const sample_set *s, sample *a, int parameter) {
    a->key -= setting_key(s, a, parameter);
    a->settings[parameter] = (setting){"", ""};
}

void samples_join_steps(sample_set *s, int x, plot *p) {
    for (int i = 0; !s->text[x] && i < s->parameter_count; i++) {
        if (i == x || !s->varies[i] || s->text[i] || !in_step(s, x, i))
            continue;
        plot_note(p, "%s goes in step with %s", s->names[i], s->names[x]);
        p->urgent = true;
        s->varies[i] = false;
        drop_setting(s, &s->focus, i);
        for (sample *a = s->items; a < s->items + s->count; a++)
            drop_setting(s, a, i);
    }
}

void samples_free(sample_set *s) {
    for (size_t i = 0; i < s->count; i++)
        free(s->items[i].settings);
    free(s->items);
    free(s->focus.settings);
}

void samples_focus_on(sample_set *s, const sample *a) {
    setting *own = s->focus.settings;
    s->focus = *a;
    s->focus.settings = memcpy(own, a->settings, (size_t)s->parameter_count * sizeof *own);
}

plot_point *series_add_sample(plot_series *series, double x, const sample *a) {
    plot_point *point = series_add_point(series, x, a->value, a->position);
    point->estimate = a->estimate;
    point->spread = a->spread;
    return point;
}

void samples_find_best(const plot *p, const sample *const *chosen, size_t count, double *best) {
    struct {
        double best, worst;
    } *problems = allocate(count + 1, sizeof *problems);
    hash_index keys = {0};
    for (size_t i = 0; i < count; i++) {
        size_t known = keys.count, at = index_add(&keys, chosen[i]->facts.comparison_key);
        double value = chosen[i]->value;
        if (at == known || plot_prefers(p, value, problems[at].best))
            problems[at].best = value;
        if (at == known || plot_prefers(p, problems[at].worst, value))
            problems[at].worst = value;
    }
    for (size_t i = 0; i < count; i++) {
        size_t at = index_find(&keys, chosen[i]->facts.comparison_key);
        bool contest = problems[at].best != problems[at].worst && !text_starts(p->y.name, "result");
        best[i] = contest ? problems[at].best : NAN;
    }
    index_free(&keys);
    free(problems);
}

const sample *samples_anchor(const sample_set *s, int x, int y) {
    const sample *anchor = NULL;
    int least = 0;
    for (const sample *a = s->items; a < s->items + s->count; a++) {
        if (!*a->settings[x].used || !*a->settings[y].used)
            continue;
        int cost = sample_distance(s, a, &s->focus, x, y);
        if (x != y)
            cost += MOST_PARAMETERS * (sample_is_auto(a, x) + sample_is_auto(a, y));
        if (!anchor || cost <= least) {
            anchor = a;
            least = cost;
        }
    }
    return anchor;
}

bool sample_is_auto(const sample *a, int parameter) {
    return text_equal(a->settings[parameter].asked, "auto");
}

hash_index categories_index(const text_list *categories) {
    hash_index index = {0};
    for (size_t i = 0; i < categories->count; i++)
        index_add(&index, text_hash_string(0, categories->items[i]));
    return index;
}

size_t sample_category(const hash_index *categories, const sample *a, int parameter) {
    return index_find(categories, text_hash_string(0, a->settings[parameter].used));
}

uint64_t sample_key_without(const sample_set *s, const sample *a, int first, int second) {
    return a->key - setting_key(s, a, first) - (second == first ? 0 : setting_key(s, a, second));
}

int sample_distance(const sample_set *s, const sample *a, const sample *b, int first, int second) {
    int distance = a->facts.origin_key != b->facts.origin_key;
    for (int i = 0; i < s->parameter_count; i++) {
        const char *ours = a->settings[i].asked, *theirs = b->settings[i].asked;
        if (i != first && i != second && !text_equal(ours, theirs))
            distance +=
                (*ours && *theirs) || role_by_name(a->facts.info, s->names[i]) == PARAMETER_PROBLEM;
    }
    return distance;
}

static int by_number(const void *left, const void *right) {
    double a = strtod(*(char *const *)left, NULL), b = strtod(*(char *const *)right, NULL);
    return (a > b) - (a < b);
}

void samples_categories(const sample_set *s, const sample *const *chosen, size_t count,
                        int parameter, text_list *categories) {
    text_list found = {0}, choices = {0};
    hash_index seen = {0};
    for (size_t i = 0; i < count; i++) {
        const char *value = chosen[i]->settings[parameter].used;
        if (*value && index_add(&seen, text_hash_string(0, value)) == found.count)
            text_list_add(&found, value);
    }
    if (!s->text[parameter] && found.count)
        qsort(found.items, found.count, sizeof *found.items, by_number);
    const experiment_info *e = s->focus.facts.info;
    const wl_parameter *known = e ? catalogue_parameter(e, s->names[parameter], NULL) : NULL;
    text_list_split(&choices, known ? known->choices : "", ",");
    for (size_t i = 0; i < choices.count; i++)
        if (text_list_find(&found, choices.items[i]) < found.count)
            text_list_add(categories, choices.items[i]);
    for (size_t i = 0; i < found.count; i++)
        if (text_list_find(&choices, found.items[i]) == choices.count)
            text_list_add(categories, found.items[i]);
    text_list_free(&found);
    text_list_free(&choices);
    index_free(&seen);
}
