#include "views/plot/samples.h"

#include "lab/base/index.h"
#include "lab/model/rows.h"
#include "views/survey.h"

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
        if (!record_is(row, "experiment", experiment))
            continue;
        double value = value_of(s, row);
        if (!row_ok(row)) {
            s->failed++;
        } else if (fabs(value) < 1e300) {
            learn_names(s, row);
            s->items[s->count++] =
                (sample){row, i, .value = value, .estimate = figure_is_estimate(row, s->column)};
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
    return point;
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

// ---- Words ----

// A parameter for which a variant has no use does not set that variant apart; a missing file does.
static bool differ_in(const sample_set *s, const sample *const *chosen, size_t count,
                      int parameter) {
    bool problem = role_by_name(chosen[0]->facts.info, s->names[parameter]) == PARAMETER_PROBLEM;
    const char *first = NULL;
    for (size_t i = 0; i < count; i++) {
        const char *value = chosen[i]->settings[parameter].asked;
        if (!*value && !problem)
            continue;
        first = first ? first : value;
        if (!text_equal(first, value))
            return true;
    }
    return false;
}

static bool origins_differ(const sample *const *chosen, size_t count) {
    for (size_t i = 1; i < count; i++)
        if (chosen[i]->facts.origin_key != chosen[0]->facts.origin_key)
            return true;
    return false;
}

static void add_setting(text_list *words, const char *name, const char *value) {
    char *word = text_format("%s=%s", name, value);
    text_list_add(words, text_position("variant,memory", name) >= 0 ? value : word);
    free(word);
}

static char *joined(text_list *words) {
    char *text = text_list_join(words, " ");
    text_list_free(words);
    return text;
}

// The value worth telling of a parameter that `chosen` were all asked to have, or "".
static const char *shared_value(const sample_set *s, const sample *const *chosen, size_t count,
                                int parameter) {
    const char *name = s->names[parameter];
    setting value = {"", ""};
    for (size_t i = 0; i < count; i++) {
        setting other = chosen[i]->settings[parameter];
        if (!*value.used)
            value = other;
        else if (*other.used && !text_equal(value.used, other.used))
            value.used = "auto";
    }
    if (role_by_name(chosen[0]->facts.info, name) != PARAMETER_PROBLEM &&
        text_equal(value.asked, "auto"))
        return "";
    bool usual = text_equal(name, "memory") && text_equal(value.used, "device");
    return usual || (setting_is_quiet(name, value.used) && !s->varies[parameter]) ? "" : value.used;
}

void samples_describe(const sample_set *s, const sample *const *chosen, size_t count, int first,
                      int second, const char *subject, plot *p) {
    text_list words = {0};
    const char *variant = "";
    for (int i = 0; i < s->parameter_count; i++) {
        if (i == first || i == second || differ_in(s, chosen, count, i))
            continue;
        const char *value = shared_value(s, chosen, count, i);
        if (i == s->variant)
            variant = value;
        else if (*value)
            add_setting(&words, s->names[i], value);
    }
    p->settings = joined(&words);
    p->title =
        text_format("%s%s%s: %s", s->focus.facts.experiment, *variant ? " " : "", variant, subject);
    bool mixed = origins_differ(chosen, count);
    p->origin = mixed ? text_copy("") : row_origin(chosen[0]->row);
    p->stand_in = !mixed && chosen[0]->facts.origin != TIME_MEASURED;
}

char *sample_name(const sample_set *s, const sample *a, const sample *const *chosen, size_t count,
                  int apart_from) {
    text_list words = {0};
    if (origins_differ(chosen, count)) {
        // It comes first, where a narrow legend cannot cut it off.
        char *brief = row_brief_origin(a->row);
        char *word = text_format("[%s]", brief);
        text_list_add(&words, word);
        free(word);
        free(brief);
    }
    bool variants = differ_in(s, chosen, count, s->variant);
    for (int i = 0; i < s->parameter_count; i++) {
        const char *value = a->settings[i].asked;
        if (i != apart_from && *value && !(variants && text_equal(value, "auto")) &&
            differ_in(s, chosen, count, i))
            add_setting(&words, s->names[i], value);
    }
    if (words.count == 0)
        text_list_add(&words, a->facts.variant);
    return joined(&words);
}

figure launch_detail(const record *row, const char *first, const char *second) {
    figure f = {""};
    for (const common_parameter *c = FIRST_LAUNCH; c->role == PARAMETER_LAUNCH; c++) {
        const char *name = c->parameter.name, *value = record_get(row, name);
        size_t length = strlen(f.text);
        if (*value && !(first && text_equal(first, name)) && !(second && strstr(second, name)))
            snprintf(f.text + length, sizeof f.text - length, "%s%s=%s", length ? " " : "", name,
                     value);
    }
    return f;
}
