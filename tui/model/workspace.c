#include "tui/model/workspace.h"

#include "export/recorded.h"
#include "lab/model/settings.h"
#include <stdlib.h>
#include <string.h>

static client *open_device(const client_options *options, record *device, failure *why) {
    client *worker = client_open(options, why);
    const record *found = worker ? client_device(worker, why) : NULL;
    if (found)
        *device = record_copy(found);
    else if (worker)
        client_close(worker);
    return found ? worker : NULL;
}

bool workspace_start_tracer(workspace *w) {
    if (w->trace_client || w->tracer_failed)
        return w->trace_client;
    client_options options = w->options;
    options.device = "cpu";
    if (!options.card && !workspace_emulated(w) && record_has(&w->device, "card"))
        options.card = record_get(&w->device, "card");
    record device = {0};
    w->trace_client = open_device(&options, &device, &(failure){0});
    w->tracer_failed = !w->trace_client;
    record_free(&device);
    return w->trace_client;
}

workspace *workspace_open(const client_options *options, failure *why) {
    record device = {0};
    client *worker = open_device(options, &device, why);
    if (!worker)
        return NULL;
    workspace *w = allocate(1, sizeof *w);
    *w = (workspace){.client = worker, .options = *options, .device = device, .live = true};
    w->options.sources = w->options.loads = (text_list){0};
    for (size_t i = 0; i < options->sources.count; i++)
        text_list_add(&w->options.sources, options->sources.items[i]);
    for (size_t i = 0; i < options->loads.count; i++)
        text_list_add(&w->options.loads, options->loads.items[i]);
    const catalogue *all = workspace_catalogue(w);
    w->tabs = allocate(all->count, sizeof(tab *));
    for (; w->tab_count < all->count; w->tab_count++)
        w->tabs[w->tab_count] = tab_new(all->experiments[w->tab_count].name, all);
    w->tab = w->tabs[0];
    if (workspace_emulated(w))
        recorded_load(NULL, &w->recorded, &(failure){0});
    return w;
}

bool workspace_reopen(workspace *w, failure *why) {
    record device = {0};
    client *old = w->client, *worker = open_device(&w->options, &device, why);
    bool fits = worker != NULL;
    for (size_t i = 0; fits && i < w->tab_count; i++)
        if (!catalogue_experiment(client_catalogue(worker), w->tabs[i]->name, NULL))
            fits = failure_set(why, WL_BAD_INPUT, "%s has another name now; start warplab again",
                               w->tabs[i]->name);
    record_free(&device);
    if (fits) {
        w->client = worker;
        for (size_t i = 0; i < w->tab_count; i++)
            tab_bind(w->tabs[i], client_catalogue(worker));
        if (w->trace_client)
            client_close(w->trace_client);
        w->trace_client = NULL;
        w->tracer_failed = false;
    }
    if (worker)
        client_close(fits ? old : worker);
    return fits;
}

void workspace_close(workspace *w) {
    for (size_t i = 0; i < w->tab_count; i++)
        tab_free(w->tabs[i]);
    free(w->tabs);
    client_close(w->client);
    if (w->trace_client)
        client_close(w->trace_client);
    record_free(&w->device);
    record_list_free(&w->recorded);
    text_list_free(&w->options.sources);
    text_list_free(&w->options.loads);
    free(w->notice);
    free(w);
}

bool workspace_choose(workspace *w, const char *experiment, const record *typed, failure *why) {
    if (!catalogue_experiment(workspace_catalogue(w), experiment, why))
        return false;
    w->tab = workspace_tab(w, experiment);
    return settings_read(w->tab->experiment, typed, &w->tab->given, why);
}

void workspace_notify(workspace *w, style s, char *text) {
    text_replace(&w->notice, text);
    w->notice_style = s | STYLE_BOLD;
}

const catalogue *workspace_catalogue(const workspace *w) { return client_catalogue(w->client); }

bool workspace_emulated(const workspace *w) { return row_emulated(&w->device); }

tab *workspace_tab(const workspace *w, const char *name) {
    for (size_t i = 0; i < w->tab_count; i++)
        if (text_equal(w->tabs[i]->name, name))
            return w->tabs[i];
    return NULL;
}

const record *workspace_current_row(const workspace *w) {
    char *request = tab_request(w->tab);
    const run_table *s = tab_runs(w->tab);
    const record *row = run_table_shown(s);
    if (record_is(&w->tab->provisional, "request", request))
        row = &w->tab->provisional;
    else if (!row || !record_is(row, "request", request))
        row = run_table_row(s, run_table_find(s, request, &w->device));
    free(request);
    return row;
}

const char *workspace_value_used(const workspace *w, const wl_parameter *p) {
    if (!text_equal(tab_value(w->tab, p), "auto"))
        return tab_value(w->tab, p);
    const record *row = workspace_current_row(w);
    row = row ? row : tab_shown(w->tab);
    const char *used = row ? record_get(row, p->name) : "";
    return text_equal(used, "auto") ? "" : used;
}

// A variant may run another file of its experiment's folder. A row can come from any CSV, so a
// `source` outside that folder is ignored.
const char *source_that_ran(const variant_info *v, const record *row) {
    const char *ran = row && record_is(row, "variant", v->name) ? record_get(row, "source") : "";
    const char *slash = strrchr(v->source, '/');
    size_t folder = slash ? (size_t)(slash - v->source) + 1 : 0;
    bool beside = slash && strncmp(ran, v->source, folder) == 0 && !strchr(ran + folder, '/');
    return beside && v->origin != ORIGIN_FORK && text_ends(ran, ".cu") ? ran : v->source;
}

const char *workspace_source(const workspace *w) {
    const record *row = workspace_current_row(w);
    return source_that_ran(tab_variant(w->tab), row ? row : tab_shown(w->tab));
}

char *baseline_request(const experiment_info *e, const record *row) {
    const variant_info *baseline = NULL;
    for (size_t i = 0; i < e->variant_count; i++)
        if (e->variants[i].flags & WL_BASELINE)
            baseline = &e->variants[i];
    record given = {0};
    char *request = NULL;
    if (baseline && request_parse(record_get(row, "request"), &given, NULL)) {
        for (size_t i = 0; i < e->parameter_count; i++) {
            const wl_parameter *p = &e->parameters[i];
            if (role_of(p) != PARAMETER_PROBLEM && role_of(p) != PARAMETER_MEASURING)
                record_remove(&given, p->name);
        }
        record_set(&given, "variant", baseline->name);
        request = request_format(e, &given);
    }
    record_free(&given);
    return request;
}

const record *workspace_baseline(const workspace *w, const record *row) {
    const catalogue *all = workspace_catalogue(w);
    const run_table *s = tab_runs(w->tab), *own = w->tab->own;
    const record *found = run_table_row(s, s->pinned);
    if (found && row_comparison_key(found, all) == row_comparison_key(row, all))
        return found;
    char *request = baseline_request(w->tab->experiment, row);
    if (!request)
        return NULL;
    found = run_table_row(s, run_table_find(s, request, row));
    if (!found)
        found = row_recorded(row) ? recorded_find_request(&w->recorded, request, all)
                                  : run_table_row(own, run_table_find(own, request, row));
    free(request);
    return found && row_ok(found) ? found : NULL;
}
