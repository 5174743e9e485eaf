// What a plot says of its samples: its title, the settings that they share and those that differ.
#include "views/plot/samples.h"

#include "views/survey.h"

#include <stdlib.h>
#include <string.h>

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
    // An emulated run's answer is real, and owes nothing to the estimate.
    bool answer = text_starts(s->column, "result") || strstr(s->column, "error") ||
                  text_equal(s->column, "residual");
    p->origin = mixed                                    ? text_copy("")
                : answer && row_emulated(chosen[0]->row) ? text_copy("emulated")
                                                         : row_origin(chosen[0]->row);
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

text_list samples_differences(const sample_set *s, const sample *const *chosen, size_t count,
                              int first, int second) {
    text_list names = {0};
    for (int i = 0; i < s->parameter_count; i++)
        if (i != first && i != second && differ_in(s, chosen, count, i))
            text_list_add(&names, s->names[i]);
    return names;
}

figure settings_detail(const record *row, const text_list *names) {
    text_list words = {0};
    for (size_t i = 0; i < names->count; i++)
        if (record_has(row, names->items[i]))
            add_setting(&words, names->items[i], record_get(row, names->items[i]));
    char *text = joined(&words);
    figure f;
    COPY_TEXT(f.text, text);
    free(text);
    return f;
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
