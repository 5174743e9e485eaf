#include "tui/model/tracer.h"

#include "lab/model/settings.h"
#include <stdlib.h>

// A problem's `auto` is smaller on the emulator, so the request has the values that were used.
static char *request_as_used(const experiment_info *e, const record *row) {
    record given = {0};
    request_parse(record_get(row, "request"), &given, NULL);
    for (field f = {0}; row_next_parameter(row, &f);)
        if (*f.value && record_is(&given, f.name, "auto") &&
            role_by_name(e, f.name) == PARAMETER_PROBLEM)
            record_set(&given, f.name, f.value);
    char *request = request_format(e, &given);
    record_free(&given);
    return request;
}

static char *key_of(const experiment_info *e, const record *row) {
    char *key = request_as_used(e, row);
    text_replace(&key, text_format("%s %s", key, record_get(row, "source_hash")));
    return key;
}

// A trace of other code or of another launch says nothing about the row.
static bool same_kernel(const record *row, const record *trace) {
    static const char *const names[] = {"source_hash", "threads", "blocks", "tile"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (!record_is(row, names[i], record_get(trace, names[i])))
            return false;
    return true;
}

static void keep_counts(run_table *s, size_t at, const record *trace) {
    s->traced[at] = record_copy(&s->rows.items[at]);
    if (!row_ok(trace) || !same_kernel(&s->traced[at], trace))
        return;
    for (field f = {0}; record_next(trace, &f);)
        if (column_is_counted(f.name) && !record_has(&s->traced[at], f.name))
            record_set(&s->traced[at], f.name, f.value);
    // The bars name the limit better than the guess from the time alone, as with --counts.
    if (record_has(trace, "limit_launch_us")) {
        static const char *const verdict[] = {"limited_by", "diagnosis"};
        for (size_t i = 0; i < COUNT_OF(verdict); i++) {
            record_set(&s->traced[at], verdict[i], record_get(trace, verdict[i]));
            record_set(&s->rows.items[at], verdict[i], record_get(trace, verdict[i]));
        }
    }
}

static bool is_about(const tracer *t, const experiment_info *e, const record *row) {
    char *key = row && t->key ? key_of(e, row) : NULL;
    bool same = key && text_equal(key, t->key);
    free(key);
    return same;
}

bool tracer_explains(const tracer *t, const experiment_info *e, const record *row) {
    return !t->busy && t->findings.count && is_about(t, e, row) && same_kernel(row, &t->row);
}

void tracer_free(tracer *t) {
    text_replace(&t->key, NULL);
    record_free(&t->row);
    findings_free(&t->findings);
    t->busy = false;
}

static void take_events(tracer *t, client *worker) {
    for (event e; client_next(worker, &e); record_free(&e.body)) {
        if (t->busy && e.kind == EVENT_FINDING)
            findings_add(&t->findings, finding_decode(&e.body));
        if (t->busy && e.kind == EVENT_ROW) {
            t->row = record_copy(&e.body);
            t->busy = false;
        }
    }
}

void tracer_update(tracer *t, workspace *w, bool idle) {
    const experiment_info *e = w->tab->experiment;
    run_table *s = tab_runs(w->tab);
    size_t at = table_selected(s->table);
    const record *row = run_table_row(s, at);
    if (w->trace_client)
        take_events(t, w->trace_client);
    if (t->busy && !(idle && w->trace_client && is_about(t, e, row))) {
        if (w->trace_client)
            client_cancel(w->trace_client);
        tracer_free(t);
    }
    // Nothing runs by itself for a row that another machine made.
    bool ours = row && record_is(row, "device", record_get(&w->device, "device"));
    if (t->busy || !idle || !row || !(ours || row_recorded(row)))
        return;
    bool lacks_counts = row_ok(row) && row_time_origin(row) == TIME_MEASURED &&
                        record_has(&w->device, "card") && !s->traced[at].size;
    bool ran = row_ok(row) || row_status(row) == WL_WRONG || row_status(row) == WL_FAULT;
    if (is_about(t, e, row)) {
        if (lacks_counts)
            keep_counts(s, at, &t->row);
    } else if ((lacks_counts || (t->wants_costs && ran)) && workspace_start_tracer(w)) {
        tracer_free(t);
        char *request = request_as_used(e, row);
        client_submit(w->trace_client, &(job){.kind = JOB_TRACE, .request = request});
        *t = (tracer){t->wants_costs, key_of(e, row), .busy = true, .serial = t->serial + 1};
        free(request);
    }
}
