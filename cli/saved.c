#include "cli/saved.h"

#include "export/merge.h"
#include "export/recorded.h"
#include "kernels/experiments.h"
#include "lab/base/index.h"
#include "lab/model/columns.h"
#include "lab/model/settings.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool tell(const failure *why) {
    if (why->status != WL_OK)
        complain("%s", why->text);
    return why->status == WL_OK;
}

bool saved_open(saved *s) {
    failure why = {0};
    registry_open(&s->registry, built_in_experiments(), NULL, NULL, &why);
    return tell(&why);
}

void saved_close(saved *s) {
    record_list_free(&s->rows);
    registry_close(&s->registry);
}

bool word_is_filter(const char *word) {
    size_t name = strcspn(word, "=/.");
    return name > 0 && word[name] == '=' && access(word, F_OK) != 0;
}

// The text as typed, the pieces between its commas and, if it is a list or range of numbers, those.
static hash_index wanted_values(const char *name, const char *typed) {
    const wl_parameter number = {name,          "",         WL_REAL,     "auto",
                                 .choices = "", .only = "", .set_by = ""};
    wl_parameter integer = number;
    integer.kind = WL_INTEGER;
    text_list values = {0};
    text_list_add(&values, typed);
    text_list_split(&values, typed, ",");
    if (!values_parse(&integer, typed, &values, NULL))
        values_parse(&number, typed, &values, NULL);
    hash_index index = {0};
    for (size_t i = 0; i < values.count; i++)
        index_add(&index, text_hash_string(0, values.items[i]));
    text_list_free(&values);
    return index;
}

static bool is_wanted(const hash_index *values, const char *value) {
    return index_find(values, text_hash_string(0, value)) < values->count;
}

bool saved_has_column(const record_list *rows, const char *name, failure *why) {
    text_list names = {0};
    bool found = column_find(name) || rows->count == 0;
    for (size_t i = 0; i < rows->count && !found; i++) {
        for (field f = {0}; record_next(&rows->items[i], &f);) {
            found |= text_equal(f.name, name);
            if (i % 256 == 0 && text_list_find(&names, f.name) == names.count)
                text_list_add(&names, f.name);
        }
    }
    found = found || unknown_name(why, "parameter or column", name, &names);
    text_list_free(&names);
    return found;
}

static bool filter(record_list *rows, const char *word, failure *why) {
    if (text_equal(word, "variant=all") || rows->count == 0)
        return true;
    char *name = text_copy(word);
    name[strcspn(name, "=")] = 0;
    bool good = saved_has_column(rows, name, why);
    hash_index values = wanted_values(name, strchr(word, '=') + 1);
    record_list kept = {0};
    for (record *row = rows->items; good && row < rows->items + rows->count; row++) {
        field f = {name, record_get(row, name)};
        if (is_wanted(&values, f.value) ||
            is_wanted(&values, parameter_asked(record_get(row, "request"), f)))
            record_list_take(&kept, row);
    }
    record_list_free(rows);
    *rows = kept;
    index_free(&values);
    free(name);
    return good && (kept.count || failure_set(why, WL_BAD_INPUT, "no run has %.200s", word));
}

bool saved_load(const text_list *words, const char *recorded, record_list *rows) {
    failure why = {0};
    text_list paths = {0}, filters = {0}, warnings = {0};
    for (size_t i = 0; i < words->count; i++)
        text_list_add(word_is_filter(words->items[i]) ? &filters : &paths, words->items[i]);
    bool good = paths.count || *recorded ||
                failure_set(&why, WL_BAD_INPUT, "name a result file, or --recorded NAME");
    if (good && *recorded)
        good = recorded_load(text_equal(recorded, "-") ? NULL : recorded, rows, &why);
    good = good && csv_merge(&paths, rows, &warnings, &why);
    for (size_t i = 0; good && i < filters.count; i++)
        good = filter(rows, filters.items[i], &why);
    for (size_t i = 0; i < warnings.count; i++)
        complain("%s", warnings.items[i]);
    text_list_free(&paths);
    text_list_free(&filters);
    text_list_free(&warnings);
    return tell(&why);
}

static const char *option_or_null(const arguments *a, const char *name) {
    return record_has(&a->options, name) ? record_get(&a->options, name) : NULL;
}

bool saved_plot_choice(const arguments *a, plot_choice *choice, bool *given) {
    const char *kind = option_or_null(a, "kind"), *log = option_or_null(a, "log");
    *choice = (plot_choice){.column = option_or_null(a, "column"),
                            .x = option_or_null(a, "x"),
                            .y = option_or_null(a, "y")};
    *given = kind || log || choice->column || choice->x || choice->y;
    failure why = {0};
    text_list kinds = {0};
    text_list_split(&kinds, PLOT_KIND_NAMES, ",");
    if (kind && text_list_find(&kinds, kind) < kinds.count)
        choice->kind = (plot_kind)text_list_find(&kinds, kind);
    else if (kind)
        unknown_name(&why, "kind of plot", kind, &kinds);
    text_list_free(&kinds);
    if (log && text_position("x,y,xy,none", log) < 0)
        failure_set(&why, WL_BAD_INPUT, "--log takes x, y, xy or none, not '%.40s'", log);
    if (log) {
        choice->x_scale = strchr(log, 'x') ? SCALE_LOG : SCALE_LINEAR;
        choice->y_scale = strchr(log, 'y') ? SCALE_LOG : SCALE_LINEAR;
    }
    // The value of a line plot is on its y axis, so that is what people call it.
    if (choice->y && !choice->column && column_find(choice->y)) {
        choice->column = choice->y;
        choice->y = NULL;
    }
    if (choice->y && choice->kind != PLOT_AUTO && choice->kind != PLOT_HEAT)
        failure_set(&why, WL_BAD_INPUT,
                    "--y is a heat map's second parameter; --column chooses "
                    "what is plotted");
    return tell(&why);
}
