#include "lab/model/rows.h"

#include "lab/base/index.h"
#include "lab/model/columns.h"
#include "lab/model/program_rows.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

wl_status row_status(const record *row) { return status_named(record_get(row, "status")); }
bool row_ok(const record *row) { return row_status(row) == WL_OK; }
bool row_emulated(const record *row) { return record_is(row, "backend", "emulated"); }
bool row_recorded(const record *row) { return record_has(row, "recorded"); }

// A parameter may have the name of one of these columns: see column_is_reserved.
static double result_number(const record *row, const char *name) {
    field f = {0};
    while (row_next_parameter(row, &f))
        if (text_equal(f.name, name))
            return NAN;
    return record_number(row, name);
}

static bool is_time(double us) { return isfinite(us) && us > 0; }

time_origin row_time_origin(const record *row) {
    if (!row_emulated(row))
        return row_recorded(row) ? TIME_RECORDED : TIME_MEASURED;
    return record_has(row, "estimated_for") && is_time(result_number(row, "estimated_us"))
               ? TIME_ESTIMATED
               : TIME_EMULATED;
}

bool row_estimated(const record *row) { return row_time_origin(row) == TIME_ESTIMATED; }

// The column that stands in for a measured one in an emulated row, or NULL.
static const char *estimated_column(const char *column) {
    static const char *const pairs[][2] = {
        {"time_us", "estimated_us"},
        {"copy_in_us", "estimated_copy_in_us"},
        {"copy_out_us", "estimated_copy_out_us"},
        {"total_us", "estimated_total_us"},
        {"gb_per_s", "estimated_gb_per_s"},
        {"gflop_per_s", "estimated_gflop_per_s"},
    };
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (text_equal(column, pairs[i][0]))
            return pairs[i][1];
    return NULL;
}

// An experiment draws its own times and rates from time_us, so they are the emulator's too.
static bool times_the_emulator(const char *column) {
    if (column_find(column))
        return text_position("time_min_us,noise_pct,samples", column) >= 0;
    return text_ends(column, "_us") || text_ends(column, "_ms") || text_ends(column, "_per_s");
}

double row_figure(const record *row, const char *column) {
    if (!row_emulated(row))
        return record_number(row, column);
    const char *estimated = estimated_column(column);
    if (estimated)
        return row_estimated(row) ? result_number(row, estimated) : NAN;
    if (text_equal(column, "speedup"))
        return record_number(row, "cpu_us") / row_figure(row, "time_us");
    if (text_equal(column, "peak_pct"))
        return 100 * fmax(row_figure(row, "gb_per_s") / record_number(row, "peak_gb_per_s"),
                          row_figure(row, "gflop_per_s") / record_number(row, "peak_gflop_per_s"));
    double value = record_number(row, column);
    return times_the_emulator(column) && !isnan(result_number(row, column)) ? NAN : value;
}

// An experiment's own parameter or column of the same name would come before `format`.
static bool follows_format(const record *row, const char *column) {
    for (field f = {0}; record_next(row, &f) && !text_equal(f.name, "format");)
        if (text_equal(f.name, column))
            return false;
    return true;
}

bool figure_is_estimate(const record *row, const char *column) {
    if (text_starts(column, "estimated_") || text_starts(column, "limit_") ||
        text_equal(column, "instructions"))
        return column_find(column) && follows_format(row, column);
    return (estimated_column(column) ||
            text_position("speedup,peak_pct,registers,occupancy_pct,waves", column) >= 0) &&
           row_emulated(row);
}

bool column_is_counted(const char *column) {
    const column_info *info = column_find(column);
    return info && info >= column_find("limit_memory_us") &&
           info <= column_find("active_lanes_pct");
}

double row_time(const record *row) {
    double time = row_ok(row) ? row_figure(row, "time_us") : NAN;
    return is_time(time) ? time : NAN;
}

char *row_origin(const record *row) {
    if (row_estimated(row))
        return text_format("estimated for %s", record_get(row, "estimated_for"));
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

// Goes on from the field after `status`.
static void study_results(const record *row, field f, row_facts *facts) {
    const char *device = "", *card = "";
    bool emulated = false, recorded = false;
    double estimate = NAN;
    while (f.name && record_next(row, &f))
        if (named(f, "time_us"))
            facts->time = strtod(f.value, NULL);
        else if (named(f, "estimated_us"))
            estimate = strtod(f.value, NULL);
        else if (named(f, "estimated_for"))
            card = f.value;
        else if (named(f, "request"))
            facts->request = f.value;
        else if (named(f, "backend"))
            emulated = text_equal(f.value, "emulated");
        else if (named(f, "device"))
            device = f.value;
        else if (named(f, "recorded"))
            recorded = *f.value;
    facts->origin = recorded ? TIME_RECORDED : TIME_MEASURED;
    if (emulated) {
        bool estimated = *card && is_time(estimate);
        facts->origin = estimated ? TIME_ESTIMATED : TIME_EMULATED;
        facts->time = estimated ? estimate : NAN;
        device = estimated ? card : "";
    }
    facts->origin_key = settings_hash(facts->origin, "device", device);
}

// Nothing says which of a program's constants change its problem, but its copies show it. Where
// they do not, or the answer is another, all count. Kernels are rivals of each other, but not of
// the whole program, of which they are parts.
static uint64_t program_problem_key(const record *row) {
    uint64_t key = settings_hash(0, "experiment", record_get(row, "experiment"));
    key += record_is(row, "variant", WHOLE_PROGRAM);
    bool shown = record_number(row, "bytes_in") > 0 && !row_answer_differs(row);
    for (field f = {0}; row_next_parameter(row, &f);)
        if (shown ? named(f, PROGRAM_ARGUMENTS) : !named(f, "variant"))
            key = settings_hash(key, f.name, f.value);
    return settings_hash(key, "bytes_in", shown ? record_get(row, "bytes_in") : "");
}

row_facts row_study(const record *row, const catalogue *c) {
    row_facts facts = {record_get(row, "experiment"), "", "", .time = NAN};
    facts.info = c ? catalogue_experiment(c, facts.experiment, NULL) : NULL;
    uint64_t key = settings_hash(0, "experiment", facts.experiment);
    field f = {0};
    while (row_next_parameter(row, &f))
        if (named(f, "variant"))
            facts.variant = f.value;
        else if (named(f, "cache") || role_by_name(facts.info, f.name) == PARAMETER_PROBLEM)
            key = settings_hash(key, f.name, f.value);
    facts.ok = f.name && named(f, "status") && status_named(f.value) == WL_OK;
    study_results(row, f, &facts);
    if (!facts.ok || !is_time(facts.time))
        facts.time = NAN;
    facts.baseline = is_baseline(facts.info, facts.variant);
    facts.comparison_key =
        (is_program_name(facts.experiment) ? program_problem_key(row) : key) + facts.origin_key;
    return facts;
}

uint64_t row_comparison_key(const record *row, const catalogue *c) {
    return row_study(row, c).comparison_key;
}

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
