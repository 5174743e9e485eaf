#include "export/recorded.h"

#include "export/csv.h"
#include "lab/base/embedded.h"
#include "lab/model/rows.h"
#include "lab/model/settings.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define FOLDER "examples/recorded/"

void recorded_names(text_list *names) {
    for (const embedded_file *file = embedded_files; file->path; file++) {
        if (!text_starts(file->path, FOLDER) || !text_ends(file->path, ".csv"))
            continue;
        const char *name = file->path + strlen(FOLDER);
        char *stem = text_format("%.*s", (int)(strlen(name) - strlen(".csv")), name);
        text_list_add(names, stem);
        free(stem);
    }
}

// `experiment` may be NULL for all.
static bool load_set(const char *set, const char *experiment, record_list *rows, failure *why) {
    char *path = text_format(FOLDER "%s.csv", set);
    const char *text = embedded_text(path);
    record_list loaded = {0};
    bool good = csv_load_text(path, text, strlen(text), &loaded, NULL, why);
    for (record *row = loaded.items; row && row < loaded.items + loaded.count; row++) {
        if (experiment && !record_is(row, "experiment", experiment))
            continue;
        record_set(row, "recorded", set);
        record_list_take(rows, row);
    }
    record_list_free(&loaded);
    free(path);
    return good;
}

bool recorded_load(const char *name, record_list *rows, failure *why) {
    text_list names = {0};
    recorded_names(&names);
    bool all = !name || text_equal(name, "all"), good = true;
    size_t before = rows->count;
    if (!all && text_list_find(&names, name) < names.count) {
        good = load_set(name, NULL, rows, why);
    } else {
        for (size_t i = 0; good && i < names.count; i++)
            good = load_set(names.items[i], all ? NULL : name, rows, why);
        if (good && !all && rows->count == before)
            good = unknown_name(why, "recorded set", name, &names);
    }
    text_list_free(&names);
    return good;
}

static bool has_setting(const record *candidate, const experiment_info *e, field wanted,
                        const char *used) {
    field theirs = {wanted.name, record_get(candidate, wanted.name)};
    const char *asked = parameter_asked(record_get(candidate, "request"), theirs);
    if (role_by_name(e, wanted.name) == PARAMETER_PROBLEM && *used && !text_equal(used, "auto"))
        return text_equal(theirs.value, used);
    if (text_equal(wanted.value, "auto"))
        return text_equal(asked, "auto");
    return !*theirs.value || text_equal(theirs.value, wanted.value);
}

static bool has_settings(const record *candidate, const record *asked, const record *row,
                         const experiment_info *e) {
    for (field f = {0}; record_next(asked, &f);) {
        // The CPU's threads change no GPU time, and the recorded row tells how many it had.
        if (text_equal(f.name, "cpu_threads"))
            continue;
        bool problem = role_by_name(e, f.name) == PARAMETER_PROBLEM && !text_equal(f.value, "auto");
        const char *used = record_has(row, f.name) ? record_get(row, f.name)
                           : problem               ? f.value
                                                   : "";
        if (!has_setting(candidate, e, f, used))
            return false;
    }
    // A request leaves out what has no value, such as a `file` that the candidate may have read.
    for (field f = {0}; row_next_parameter(candidate, &f);)
        if (*f.value && !record_has(asked, f.name))
            return false;
    return true;
}

const record *recorded_find(const record_list *recorded, const record *row, const catalogue *c) {
    record asked = {0};
    const record *found = NULL;
    if (request_parse(record_get(row, "request"), &asked, NULL)) {
        const char *name = record_get(&asked, "experiment");
        const experiment_info *e = c ? catalogue_experiment(c, name, NULL) : NULL;
        for (size_t i = 0; i < recorded->count && !(found && record_has(found, "timeline")); i++) {
            const record *candidate = &recorded->items[i];
            if (!record_is(candidate, "experiment", name) ||
                !record_is(candidate, "variant", record_get(&asked, "variant")))
                continue;
            if ((!found || record_has(candidate, "timeline")) &&
                has_settings(candidate, &asked, row, e) && !isnan(row_time(candidate)))
                found = candidate;
        }
    }
    record_free(&asked);
    return found;
}

const record *recorded_find_request(const record_list *recorded, const char *request,
                                    const catalogue *c) {
    record typed = {0}, given = {0}, row = {0};
    const experiment_info *e = NULL;
    if (c && request_parse(request, &typed, NULL))
        e = catalogue_experiment(c, record_get(&typed, "experiment"), NULL);
    char *whole = e && settings_read(e, &typed, &given, NULL) ? request_format(e, &given) : NULL;
    record_set(&row, "request", whole ? whole : request);
    const record *found = recorded_find(recorded, &row, c);
    free(whole);
    record_free(&typed);
    record_free(&given);
    record_free(&row);
    return found;
}
