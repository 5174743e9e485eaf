#include "cli/requirement.h"

#include "lab/base/tokens.h"
#include "lab/model/columns.h"
#include "lab/model/rows.h"
#include "lab/series/condition.h"
#include <stdlib.h>
#include <string.h>

void requirement_names(const char *condition, text_list *names) {
    for (token t = token_code_at(condition); t.kind; t = token_after(t)) {
        char *name = strndup(t.start, (size_t)token_length(t));
        if (t.kind == TOKEN_WORD && text_list_find(names, name) == names->count)
            text_list_add(names, name);
        free(name);
    }
}

static bool needs_gpu(const experiment_info *e, const char *name) {
    if (catalogue_parameter(e, name, NULL) || text_starts(name, "estimated_") ||
        text_starts(name, "limit_"))
        return false;
    return text_ends(name, "_us") ||
           text_position("noise_pct,samples,timer,speedup,gb_per_s,gflop_per_s,peak_pct", name) >=
               0;
}

static void refuse_measured(const char *name, failure *why) {
    char *estimate = text_format("estimated_%s", text_equal(name, "time_us") ? "us" : name);
    failure_set(why, WL_BAD_INPUT, "--require: %s is measured only on a GPU%s%s", name,
                column_find(estimate) ? "; the estimate is " : "",
                column_find(estimate) ? estimate : "");
    free(estimate);
}

bool requirement_usable(const char *condition, const experiment_info *e, const record *device,
                        failure *why) {
    text_list names = {0};
    requirement_names(condition, &names);
    record trial = {0};
    for (size_t i = 0; i < names.count; i++)
        record_set(&trial, names.items[i], "1");
    failure unread = {0};
    if (*condition && !condition_holds_in_row(condition, e, &trial, &unread) && unread.status)
        failure_set(why, WL_BAD_INPUT, "--require: %s", unread.text);
    for (size_t i = 0; i < names.count; i++)
        if (row_emulated(device) && needs_gpu(e, names.items[i]))
            refuse_measured(names.items[i], why);
    record_free(&trial);
    text_list_free(&names);
    return why->status == WL_OK;
}

void requirement_complete_row(record *row, const record *other) {
    for (field f = {0}; record_next(other, &f);) {
        const column_info *column = column_find(f.name);
        if (column && column >= column_find("limited_by") && !record_has(row, f.name))
            record_set(row, f.name, f.value);
    }
}

// The end of the parenthesis that `open` begins.
static const char *group_end(token open) {
    int depth = 0;
    token t = open;
    while ((depth += token_among(t, "(") - token_among(t, ")")) > 0 && t.kind)
        t = token_after(t);
    return t.end;
}

// The terms that must all hold: those between its outermost &&, or else the whole.
static void split_terms(const char *condition, text_list *terms) {
    token first = token_code_at(condition), t = first;
    const char *end = first.start, *split = NULL, *left_end = NULL;
    bool alternatives = false;
    for (; t.kind; t = token_code_at(end)) {
        alternatives |= text_starts(t.start, "||");
        if (!split && text_starts(t.start, "&&"))
            split = t.start + 2, left_end = end;
        end = token_among(t, "(") ? group_end(t) : t.end;
    }
    bool divides = split && !alternatives;
    bool enclosed = token_among(first, "(") && group_end(first) == end;
    int length = (int)((divides ? left_end : end) - first.start) - 2 * enclosed;
    char *part = text_format("%.*s", length, first.start + enclosed);
    if (divides || enclosed)
        split_terms(part, terms);
    else
        text_list_add(terms, part);
    if (divides)
        split_terms(split, terms);
    free(part);
}

// "sectors is 4096 and N is 64". `missing` gets a number that the row lacks.
static char *list_values(const char *condition, const record *row, failure *missing) {
    text_list names = {0}, values = {0};
    requirement_names(condition, &names);
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i], *value = record_get(row, name);
        const column_info *column = column_find(name);
        if (!*value && (!column || column->number))
            failure_set(missing, WL_UNAVAILABLE, "%s", name);
        char *text = text_format("%s is %s", name, *value ? value : "empty");
        text_list_add(&values, text);
        free(text);
    }
    char *list = text_list_join(&values, names.count == 2 ? " and " : ", ");
    text_list_free(&names);
    text_list_free(&values);
    return list;
}

static wl_status test_term(const char *term, const experiment_info *e, const record *row,
                           char **sentence) {
    if (condition_holds_in_row(term, e, row, &(failure){0}))
        return WL_OK;
    failure missing = {0};
    char *values = list_values(term, row, &missing);
    bool idle = record_is(row, "launches", "0");
    const char *note = record_get(row, "estimate_note");
    *sentence = idle ? text_format("%s is required, but no kernel was launched", term)
                : missing.status
                    ? text_format("%s is required, and this run has no value for %s%s%s", term,
                                  missing.text, *note ? ": " : "", note)
                    : text_format("%s is required%s%s", term, *values ? ", but " : "", values);
    free(values);
    return missing.status && !idle ? WL_UNAVAILABLE : WL_WRONG;
}

char *requirement_apply(const char *condition, const experiment_info *e, record *row) {
    text_list terms = {0};
    split_terms(condition, &terms);
    wl_status worst = WL_OK;
    char *values = list_values(condition, row, NULL);
    char *sentence = text_format("the requirement is met%s%s", *values ? ": " : "", values);
    // A term that is false decides, even after one that cannot be told.
    for (size_t i = 0; i < terms.count && worst != WL_WRONG; i++) {
        char *said = NULL;
        wl_status status = test_term(terms.items[i], e, row, &said);
        if (status != WL_OK) {
            free(sentence);
            sentence = said;
            worst = status;
        }
    }
    if (worst != WL_OK) {
        record_set(row, "status", status_name(worst));
        record_set(row, "message", sentence);
    }
    free(values);
    text_list_free(&terms);
    return sentence;
}

// Estimates come only from the emulator.
static void add_estimates(client_options options, const char *request, record *row) {
    options.device = "cpu";
    workbench emulator = {client_open(&options, &(failure){0})};
    record estimated = {0};
    if (emulator.client && client_device(emulator.client, &(failure){0}))
        workbench_run(&emulator, &(job){JOB_ESTIMATE, request}, NULL, &estimated, NULL);
    requirement_complete_row(row, &estimated);
    record_free(&estimated);
    client_close(emulator.client);
}

char *requirement_run(const char *condition, workbench *w, const client_options *options, job j,
                      record *row) {
    j = (job){JOB_MEASURE, j.request, .counts = true};
    if (!workbench_run(w, &j, NULL, row, NULL))
        return NULL;
    if (!row_ok(row))
        return text_format("%s, at the size for the requirement: %s", record_get(row, "status"),
                           record_get(row, "message"));
    if (!row_emulated(row) && strstr(condition, "estimated_"))
        add_estimates(*options, j.request, row);
    return requirement_apply(condition, w->experiment, row);
}
