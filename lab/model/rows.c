#include "lab/model/rows.h"

#include "lab/base/index.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

wl_status row_status(const record *row) { return status_named(record_get(row, "status")); }
bool row_ok(const record *row) { return row_status(row) == WL_OK; }
bool row_emulated(const record *row) { return record_is(row, "backend", "emulated"); }
bool row_recorded(const record *row) { return record_has(row, "recorded"); }

double row_time(const record *row) {
    double time = row_ok(row) ? record_number(row, "time_us") : NAN;
    return isfinite(time) && time > 0 ? time : NAN;
}

char *row_origin(const record *row) {
    if (row_emulated(row))
        return text_copy("emulated");
    const char *device = record_has(row, "device") ? record_get(row, "device") : "no device";
    return text_format("%s%s", row_recorded(row) ? "recorded on " : "", device);
}

char *origin_brief(const char *origin) {
    text_list words = {0}, kept = {0};
    text_list_split(&words, origin, " ");
    for (size_t i = 0; i < words.count && !(i && text_ends(words.items[i], "GB")); i++)
        if (text_position("NVIDIA,GeForce,Tesla", words.items[i]) < 0)
            text_list_add(&kept, words.items[i]);
    char *brief = text_list_join(&kept, " ");
    text_list_free(&words);
    text_list_free(&kept);
    return brief;
}

char *row_brief_origin(const record *row) {
    char *origin = row_origin(row), *brief = origin_brief(origin);
    free(origin);
    return brief;
}

bool row_next_parameter(const record *row, field *f) {
    while (record_next(row, f))
        if (strcmp(f->name, "experiment") != 0)
            return strcmp(f->name, "status") != 0;
    return false;
}

const char *parameter_asked(const char *request, field parameter) {
    size_t length = strlen(parameter.name);
    for (const char *at = request; (at = strchr(at, '=')); at++) {
        if (at[1] != 'a' || strncmp(at, "=auto", 5) != 0)
            continue;
        bool named = (size_t)(at - request) > length && *(at - length - 1) == ' ' &&
                     strncmp(at - length, parameter.name, length) == 0;
        if (named && (at[5] == ' ' || at[5] == 0))
            return "auto";
    }
    return parameter.value;
}

uint64_t settings_hash(uint64_t hash, const char *name, const char *value) {
    if (!*value)
        return hash;
    uint64_t of_name = text_hash(TEXT_HASH_START, name, strlen(name) + 1);
    return hash + wl_random(0, text_hash(of_name, value, strlen(value)));
}

static bool is_baseline(const experiment_info *e, const char *variant) {
    for (size_t i = 0; e && i < e->variant_count; i++)
        if ((e->variants[i].flags & WL_BASELINE) && text_equal(e->variants[i].name, variant))
            return true;
    return false;
}

static bool named(field f, const char *name) {
    return f.name[0] == name[0] && strcmp(f.name, name) == 0;
}

row_facts row_study(const record *row, const catalogue *c) {
    row_facts facts = {record_get(row, "experiment"), "", "", "", .time = NAN};
    facts.info = c ? catalogue_experiment(c, facts.experiment, NULL) : NULL;
    facts.contest = settings_hash(0, "experiment", facts.experiment);
    field f = {0};
    while (row_next_parameter(row, &f))
        if (named(f, "variant"))
            facts.variant = f.value;
        else if (named(f, "cache") || role_by_name(facts.info, f.name) == PARAMETER_PROBLEM)
            facts.contest = settings_hash(facts.contest, f.name, f.value);
    facts.ok = f.name && named(f, "status") && status_named(f.value) == WL_OK;
    while (f.name && record_next(row, &f))
        if (named(f, "time_us"))
            facts.time = strtod(f.value, NULL);
        else if (named(f, "request"))
            facts.request = f.value;
        else if (named(f, "backend"))
            facts.emulated = text_equal(f.value, "emulated");
        else if (named(f, "device"))
            facts.device = f.value;
        else if (named(f, "recorded"))
            facts.recorded = *f.value;
    if (!facts.ok || !isfinite(facts.time) || facts.time <= 0)
        facts.time = NAN;
    facts.baseline = is_baseline(facts.info, facts.variant);
    facts.origin = settings_hash(2U * facts.emulated + facts.recorded, "device", facts.device);
    facts.contest += facts.origin;
    return facts;
}

uint64_t row_contest(const record *row, const catalogue *c) { return row_study(row, c).contest; }

row_groups rows_by_experiment(const record_list *rows) {
    row_groups groups = {allocate(rows->count + 1, sizeof *groups.items)};
    hash_index names = {0};
    for (size_t i = 0; i < rows->count; i++) {
        record shared = rows->items[i];
        size_t at = index_add(&names, text_hash_string(0, record_get(&shared, "experiment")));
        record_list_take(&groups.items[at], &shared);
    }
    groups.count = names.count;
    index_free(&names);
    return groups;
}

void row_groups_free(row_groups *groups) {
    for (size_t i = 0; i < groups->count; i++)
        free(groups->items[i].items);
    free(groups->items);
    *groups = (row_groups){0};
}
