#include "lab/series/condition.h"

#include "lab/base/arithmetic.h"
#include "lab/model/settings.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const experiment_info *experiment;
    const record *settings;
    failure *why;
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

static bool look_up(void *context, token t, number *n) {
    bool quoted = t.kind == TOKEN_QUOTED;
    if (quoted && (token_length(t) < 2 || t.end[-1] != *t.start))
        return false;
    char *text = text_format("%.*s", token_length(t) - 2 * quoted, t.start + quoted);
    *n = number_for(text);
    bool known = quoted || parameter_value(context, text, n);
    free(text);
    return known;
}

bool condition_holds(const char *condition, const experiment_info *e, const record *settings,
                     failure *why) {
    arithmetic a = {look_up, &(scope){e, settings, why}};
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
