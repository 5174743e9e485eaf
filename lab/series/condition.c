#include "lab/series/condition.h"

#include "lab/base/arithmetic.h"
#include "lab/model/columns.h"
#include "lab/model/settings.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const experiment_info *experiment;
    const record *settings;
    failure *why;
    bool columns; // `settings` is a result row
} scope;

// Texts are only compared for equality, so a hash stands for each.
static number number_for(const char *text) {
    return (number){text_hash_string(TEXT_HASH_START, text) >> 2};
}

static bool parameter_value(const scope *s, const char *name, number *n) {
    const wl_parameter *p = catalogue_parameter(s->experiment, name, s->why);
    if (!p)
        return false;
    const char *value = settings_value(s->experiment, s->settings, p);
    char *spelled = p->kind <= WL_REAL && *value ? value_parse(p, value, NULL) : NULL, *end = NULL;
    *n = spelled ? (number){p->kind == WL_REAL ? strtod(spelled, &end) : strtold(spelled, &end),
                            p->kind == WL_REAL}
                 : number_for(value);
    bool known = p->kind > WL_REAL || (spelled && !*end);
    free(spelled);
    return known || failure_set(s->why, WL_BAD_INPUT,
                                "the condition needs a number for %s, which is %s: give it values",
                                p->name, *value ? value : "not set");
}

static bool column_value(const scope *s, const char *name, number *n) {
    const experiment_info *e = s->experiment;
    text_list names = {0};
    for (size_t i = 0; i < e->column_count; i++)
        text_list_add(&names, e->columns[i].name);
    for (size_t i = 0; i < result_column_count; i++)
        text_list_add(&names, result_columns[i].name);
    for (size_t i = 0; i < e->parameter_count; i++)
        text_list_add(&names, e->parameters[i].name);
    size_t place = text_list_find(&names, name);
    bool known = place < names.count || unknown_name(s->why, "column or parameter", name, &names);
    text_list_free(&names);
    double value = record_number(s->settings, name);
    bool is_text = place < e->column_count ? isnan(value) && record_has(s->settings, name)
                                           : known && !column_find(name)->number;
    *n = is_text ? number_for(record_get(s->settings, name)) : (number){value, true};
    return known;
}

static bool look_up(void *context, token t, number *n) {
    bool quoted = t.kind == TOKEN_QUOTED;
    if (quoted && (token_length(t) < 2 || t.end[-1] != *t.start))
        return false;
    char *text = text_format("%.*s", token_length(t) - 2 * quoted, t.start + quoted);
    *n = number_for(text);
    const scope *s = context;
    bool column = s->columns && !catalogue_parameter(s->experiment, text, NULL);
    bool known = quoted || (column ? column_value : parameter_value)(s, text, n);
    free(text);
    return known;
}

static bool holds(const char *condition, scope s) {
    failure *why = s.why;
    arithmetic a = {look_up, &s};
    token t = token_code_at(condition);
    if (arithmetic_read(&t, condition + strlen(condition), &a) && !t.kind)
        return !isnan(a.result.value) && a.result.value != 0;
    if (why->status != WL_OK)
        return false;
    if (!t.kind)
        return failure_set(
            why, WL_BAD_INPUT,
            "the condition '%.60s' is not whole, or has a real where C needs an integer",
            condition);
    return failure_set(why, WL_BAD_INPUT, "the condition cannot be read from '%.40s' on%s", t.start,
                       *t.start == '^'   ? "; write a power of two as 1 << 20"
                       : *t.start == '=' ? "; compare with =="
                                         : "");
}

bool condition_holds(const char *condition, const experiment_info *e, const record *settings,
                     failure *why) {
    return holds(condition, (scope){e, settings, why});
}

bool condition_holds_in_row(const char *condition, const experiment_info *e, const record *row,
                            failure *why) {
    return holds(condition, (scope){e, row, why, true});
}
