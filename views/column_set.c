#include "views/column_set.h"

#include "lab/model/columns.h"
#include "views/convergence.h"

#include <math.h>
#include <stdlib.h>

enum { WIDEST_CHOSEN = 100, USUAL_FIGURE = 9, USUAL_TEXT = 13 };

bool column_set_names(const char *typed, text_list *names, failure *why) {
    text_list_split(names, typed, "+, ");
    return (names->count > 0 && names->count <= MOST_CHOSEN_COLUMNS) ||
           failure_set(why, WL_BAD_INPUT, "choose from 1 to %d columns, as in sectors,registers",
                       MOST_CHOSEN_COLUMNS);
}

static void add_name(column_set *set, const char *name) {
    size_t at = set->names.count;
    if (at == MOST_CHOSEN_COLUMNS || text_list_find(&set->names, name) < at ||
        text_equal(name, "status"))
        return;
    text_list_add(&set->names, name);
    set->columns[at] = (table_column){set->names.items[at], set->names.items[at]};
    for (size_t i = 0; i < LAYOUT_EXTRAS; i++)
        if (text_equal(layout_extras[i].name, name))
            set->columns[at].heading = layout_extras[i].heading;
}

void column_set_read(column_set *set, const char *typed) {
    column_set_free(set);
    text_list names = {0};
    column_set_names(typed, &names, &(failure){0});
    for (size_t i = 0; i < names.count; i++)
        add_name(set, names.items[i]);
    set->replaces = *typed && *typed != '+';
    text_list_free(&names);
}

void column_set_of_convergence(column_set *set, const record *row) {
    const char *column = convergence_column(row);
    if (column && set->names.count == 0) {
        add_name(set, "result");
        add_name(set, column);
    }
}

void column_set_free(column_set *set) {
    text_list_free(&set->names);
    *set = (column_set){0};
}

static bool is_parameter(const record *row, const char *name) {
    for (field f = {0}; row_next_parameter(row, &f);)
        if (text_equal(f.name, name))
            return true;
    return false;
}

void column_set_widen(column_set *set, const record *row, bool guess) {
    for (table_column *c = set->columns; c < set->columns + set->names.count; c++) {
        const column_info *info = column_find(c->name);
        bool parameter = is_parameter(row, c->name), filled = record_has(row, c->name);
        bool number =
            info && !parameter ? info->number : !filled || !isnan(record_number(row, c->name));
        if (c->width == 0 || filled) {
            c->measured = number && !parameter;
            c->align = number ? ALIGN_RIGHT : ALIGN_LEFT;
        }
        char *text = layout_cell(c, row);
        int likely = !guess || parameter                         ? 0
                     : !number || text_starts(c->name, "result") ? USUAL_TEXT
                                                                 : USUAL_FIGURE;
        c->width = (int)fmax(c->width, fmin(WIDEST_CHOSEN, fmax(likely, text_width(text) + guess)));
        free(text);
    }
}

void column_set_add_to(const column_set *set, table_layout *l, int rank) {
    for (const table_column *c = set->columns; c < set->columns + set->names.count; c++) {
        if (!layout_find(l, c->name) && l->count + 1 < LAYOUT_COLUMNS) // the last is the status
            layout_add(l, *c);
        table_column *added = layout_find(l, c->name);
        if (added && !text_equal(c->name, "time_us"))
            added->rank = rank;
    }
}
