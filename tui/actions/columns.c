#include "tui/actions/actions.h"

#include "lab/model/columns.h"
#include "views/column_set.h"
#include <math.h>
#include <stdlib.h>

static const char *help_for(const experiment_info *e, const char *name) {
    for (size_t i = 0; i < e->parameter_count; i++)
        if (text_equal(e->parameters[i].name, name))
            return e->parameters[i].help;
    for (size_t i = 0; i < e->column_count; i++)
        if (text_equal(e->columns[i].name, name))
            return e->columns[i].help;
    if (text_equal(name, "speedup")) // here it is of an estimate too
        return "the CPU's time, over the run's";
    return column_find(name) ? column_find(name)->help : "";
}

// An emulated row shows its estimates under the names of the measured columns.
static bool is_offered(const record *row, field f) {
    if (text_position("experiment,variant,status,time_us,timeline,format", f.name) >= 0 ||
        (column_find(f.name) && text_starts(f.name, "estimated_")))
        return false;
    return !isnan(row_figure(row, f.name)) || (*f.value && isnan(record_number(row, f.name)));
}

static bool take_columns(console *c, const char *answer, failure *why) {
    text_list names = {0};
    bool good = !*answer || column_set_names(answer, &names, why);
    text_list_free(&names);
    if (!good)
        return false;
    tab_choose_columns(c->work->tab, answer);
    table *t = tab_runs(c->work->tab)->table;
    table_layout shown = *table_lay_out(t, c->layout.header.width - 3);
    size_t hidden = table_lay_out(t, INT16_MAX)->count - shown.count;
    if (*answer && hidden)
        notify(c->work, "%zu column%s no room in a terminal this narrow", hidden,
               hidden == 1 ? " has" : "s have");
    return true;
}

// Those on show come first, then the other figures, and last the settings.
void columns_ask(console *c) {
    const tab *t = c->work->tab;
    const record *row = tab_shown(t);
    if (!row) {
        notify(c->work, "there is no run yet; r makes one");
        return;
    }
    text_list ticked = {0};
    text_list_split(&ticked, t->columns, ",");
    const table_layout *l = table_lay_out(tab_runs(t)->table, c->layout.header.width - 3);
    for (size_t i = 0; !*t->columns && i < l->count; i++)
        if (l->columns[i].rank > RANK_VARIES || (l->columns[i].rank && l->columns[i].measured))
            text_list_add(&ticked, l->columns[i].name);
    record items = {0};
    for (size_t i = 0; i < ticked.count; i++)
        record_set(&items, ticked.items[i], help_for(t->experiment, ticked.items[i]));
    for (int settings = 0; settings < 2; settings++)
        for (field f = {0}; record_next(row, &f);)
            if (is_offered(row, f) &&
                settings == (catalogue_parameter(t->experiment, f.name, NULL) != NULL))
                record_set(&items, f.name, help_for(t->experiment, f.name));
    char *names = text_list_join(&ticked, ",");
    dialog_pick(&c->dialog, "Columns, beside the time and the settings that vary", &items, names,
                take_columns);
    free(names);
    record_free(&items);
    text_list_free(&ticked);
}
