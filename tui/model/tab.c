#include "tui/model/tab.h"

#include "export/recorded.h"
#include "lab/model/program_rows.h"
#include "lab/model/settings.h"
#include <stdlib.h>

tab *tab_new(const char *experiment, const catalogue *all) {
    tab *t = allocate(1, sizeof *t);
    *t = (tab){.name = text_copy(experiment), .own = run_table_new("Runs", all), .wants_run = true};
    t->columns = text_copy("");
    tab_bind(t, all);
    return t;
}

void tab_free(tab *t) {
    run_table_free(t->own);
    run_table_free(t->temporary);
    record_free(&t->given);
    free(t->columns);
    free(t->swept);
    free(t->baseline_tried);
    free(t->name);
    free(t);
}

void tab_bind(tab *t, const catalogue *all) {
    t->experiment = catalogue_experiment(all, t->name, NULL);
    t->selected = clamp(t->selected, 0, (int)t->experiment->parameter_count - 1);
    if (!tab_variant(t))
        record_remove(&t->given, "variant");
    run_table_rebind(t->own, all);
    if (t->temporary)
        run_table_rebind(t->temporary, all);
    tab_choose_columns(t, t->columns);
}

void tab_choose_columns(tab *t, const char *columns) {
    text_replace(&t->columns, text_copy(columns));
    table_choose(t->own->table, t->columns);
    if (t->temporary)
        table_choose(t->temporary->table, t->columns);
}

run_table *tab_runs(const tab *t) { return t->temporary ? t->temporary : t->own; }

const record *tab_shown(const tab *t) { return run_table_shown(tab_runs(t)); }

size_t tab_shown_number(const tab *t) { return table_selected(tab_runs(t)->table) + 1; }

void tab_set_temporary(tab *t, run_table *s) {
    run_table_free(t->temporary);
    t->temporary = s;
    if (s)
        table_choose(s->table, t->columns);
    run_table_forget_plot(t->own);
}

void tab_show_own_settings(tab *t) {
    run_table *s = tab_runs(t);
    char *request = tab_request(t);
    for (size_t i = s->plot_start; i < s->rows.count; i++)
        if (!s->left_out[i] && record_is(&s->rows.items[i], "request", request))
            run_table_show(s, i);
    free(request);
}

void tab_offer_latest(tab *t) {
    size_t at = t->own->rows.count - 1;
    const record *row = &t->own->rows.items[at];
    const experiment_info *e = t->experiment;
    bool spare = row_ok(row);
    for (const wl_parameter *p = e->parameters; p < e->parameters + e->parameter_count; p++)
        spare &= !record_has(row, p->name) ||
                 (p->kind != WL_PATH && !text_equal(p->name, PROGRAM_ARGUMENTS));
    t->own->spare[at] = spare;
}

const variant_info *tab_variant(const tab *t) {
    const experiment_info *e = t->experiment;
    return catalogue_variant(e, settings_value(e, &t->given, e->parameters), NULL);
}

const wl_parameter *tab_selected(const tab *t) { return &t->experiment->parameters[t->selected]; }

const char *tab_value(const tab *t, const wl_parameter *p) {
    return settings_value(t->experiment, &t->given, p);
}

char *tab_request(const tab *t) { return request_format(t->experiment, &t->given); }

bool tab_restore(tab *t, const record *row, failure *why) {
    record typed = {0}, given = {0};
    bool ok = (record_has(row, "request") ||
               failure_set(why, WL_BAD_INPUT, "the row has no `request` column")) &&
              request_parse(record_get(row, "request"), &typed, why) &&
              settings_read(t->experiment, &typed, &given, why);
    record_free(ok ? &t->given : &given);
    if (ok)
        t->given = given;
    record_free(&typed);
    return ok;
}

void tab_recordings(const tab *t, text_list *sets) {
    text_list all = {0};
    recorded_names(&all);
    char *prefix = text_format("%s-", t->name);
    char *alike = text_format("%s%s", prefix, t->swept ? t->swept : "ladder");
    if (text_list_find(&all, alike) == all.count)
        text_replace(&alike, text_format("%sladder", prefix));
    size_t first = text_list_find(&all, alike);
    for (size_t i = 0; i < all.count; i++)
        if (text_starts(all.items[(first + i) % all.count], prefix))
            text_list_add(sets, all.items[(first + i) % all.count]);
    free(alike);
    free(prefix);
    text_list_free(&all);
}

bool tab_has_recordings(const tab *t) {
    text_list sets = {0};
    tab_recordings(t, &sets);
    bool some = sets.count > 0;
    text_list_free(&sets);
    return some;
}
