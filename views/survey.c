#include "views/survey.h"

#include "views/canvas.h"

#include <stdlib.h>
#include <string.h>

static void widen(int *width, int needed) { *width = needed > *width ? needed : *width; }

// Rows nearly always have their parameters in the same order, so `hint` is tried first.
static parameter_survey *parameter_named(survey *s, const char *name, size_t hint) {
    for (size_t i = 0; i < s->parameter_count; i++) {
        parameter_survey *p = &s->parameters[(hint + i) % s->parameter_count];
        if (strcmp(p->name, name) == 0)
            return p;
    }
    s->parameters = reallocate(s->parameters, s->parameter_count + 1, sizeof *s->parameters);
    s->parameters[s->parameter_count] = (parameter_survey){name, ""};
    return &s->parameters[s->parameter_count++];
}

static void add_value(parameter_survey *p, const char *value) {
    if (!*value || strcmp(p->first, value) == 0)
        return;
    if (*p->first)
        p->varies = true;
    else
        p->first = value;
    widen(&p->width, text_width(value));
    p->text |= value[strspn(value, "0123456789.e+-")] != 0 && !text_equal(value, "auto");
}

static void add_origin(survey *s, const record *row, const row_facts *facts) {
    if (s->rows == 0 || (s->origin == TIME_EMULATED && facts->origin == TIME_ESTIMATED)) {
        s->origin = facts->origin;
        s->origin_key = facts->origin_key;
        s->origin_row = s->rows;
    }
    s->origins_vary |= facts->origin_key != s->origin_key &&
                       !(s->origin == TIME_ESTIMATED && facts->origin == TIME_EMULATED);
    s->any_estimated |= facts->origin == TIME_ESTIMATED;
    if (s->rows == 0 || facts->origin_key != s->latest_key) {
        s->latest_key = facts->origin_key;
        char *origin = row_brief_origin(row);
        widen(&s->origin_width, text_width(origin));
        free(origin);
    }
}

void survey_add(survey *s, const record *row, const row_facts *facts) {
    add_origin(s, row, facts);
    if (s->rows++ == 0)
        s->first = *facts;
    if (!facts->ok)
        widen(&s->status_width, text_width(record_get(row, "status")));
    size_t hint = 0;
    for (field f = {0}; row_next_parameter(row, &f);) {
        parameter_survey *p = parameter_named(s, f.name, hint++);
        add_value(p, f.value);
        // A run with no file is of another problem than one with a file.
        if (!*f.value && !p->lacked && facts->ok)
            p->lacked = role_by_name(facts->info, f.name) == PARAMETER_PROBLEM;
        p->varies |= p->lacked && *p->first;
    }
}

void survey_free(survey *s) {
    free(s->parameters);
    *s = (survey){0};
}

bool setting_is_quiet(const char *name, const char *value) {
    return !*value || text_position("seed,cpu_threads", name) >= 0 ||
           (text_equal(name, "cache") && text_equal(value, "hot"));
}

char *survey_shared(const survey *s) {
    char *text = text_copy(s->rows ? s->first.experiment : "");
    for (size_t i = 0; i < s->parameter_count; i++) {
        const parameter_survey *p = &s->parameters[i];
        if (p->varies || setting_is_quiet(p->name, p->first) ||
            !(role_by_name(NULL, p->name) == PARAMETER_PROBLEM || text_equal(p->name, "cache")))
            continue;
        char *longer = text_format("%s %s=%s", text, p->name, p->first);
        free(text);
        text = longer;
    }
    return text;
}
