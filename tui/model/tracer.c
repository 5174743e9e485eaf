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

void tracer_update(tracer *t, const workspace *w, bool idle) {
    if (!w->trace_client)
        return;
    for (event e; client_next(w->trace_client, &e); record_free(&e.body)) {
        if (e.kind == EVENT_ROW && t->tab) {
            keep_counts(t->tab->own, t->row, &e.body);
            t->tab = NULL;
        }
    }
    size_t at = table_selected(w->tab->own->table);
    if (t->tab && (!idle || t->tab != w->tab || t->row != at)) {
        client_cancel(w->trace_client);
        t->tab = NULL;
    }
    const record *row = run_table_row(w->tab->own, at);
    if (t->tab || !idle || !row || !row_ok(row) || w->tab->own->traced[at].size ||
        !record_is(row, "device", record_get(&w->device, "device")))
        return;
    char *request = request_as_used(w->tab->experiment, row);
    client_submit(w->trace_client, &(job){.kind = JOB_TRACE, .request = request});
    *t = (tracer){w->tab, at};
    free(request);
}
