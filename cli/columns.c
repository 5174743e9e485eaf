#include "cli/columns.h"

#include "cli/saved.h"
#include "lab/model/columns.h"
#include "views/column_set.h"

bool columns_check_for_runs(workbench *w, const arguments *a, failure *why) {
    const experiment_info *e = w->experiment;
    const char *typed = record_get(&a->options, "columns");
    text_list names = {0}, known = {0};
    for (size_t i = 0; i < e->parameter_count; i++)
        text_list_add(&known, e->parameters[i].name);
    for (size_t i = 0; i < e->column_count; i++)
        text_list_add(&known, e->columns[i].name);
    for (size_t i = 0; i < result_column_count; i++)
        text_list_add(&known, result_columns[i].name);
    bool good = !*typed || column_set_names(typed, &names, why);
    for (size_t i = 0; good && i < names.count; i++) {
        good = text_list_find(&known, names.items[i]) < known.count ||
               unknown_name(why, "parameter or column", names.items[i], &known);
        w->counts |= column_is_counted(names.items[i]);
    }
    text_list_free(&names);
    text_list_free(&known);
    return good;
}

bool columns_check_for_rows(const record_list *rows, const arguments *a, failure *why) {
    if (!record_has(&a->options, "columns"))
        return true;
    text_list names = {0};
    bool good = column_set_names(record_get(&a->options, "columns"), &names, why);
    for (size_t i = 0; good && i < names.count; i++)
        good = saved_has_column(rows, names.items[i], why);
    text_list_free(&names);
    return good;
}
