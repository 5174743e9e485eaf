#include "tui/model/neighbours.h"

#include "lab/model/program_rows.h"
#include "lab/model/settings.h"
#include <stdlib.h>

static void add_steps(const workspace *w, const wl_parameter *p, text_list *requests) {
    const tab *t = w->tab;
    for (int direction = 1; direction >= -1 && variant_obeys(tab_variant(t), p); direction -= 2) {
        char *value = value_step(p, tab_value(t, p), workspace_value_used(w, p), direction);
        record given = record_copy(&t->given);
        record_set(&given, p->name, value);
        char *request = request_format(t->experiment, &given);
        if (!text_equal(value, tab_value(t, p)) &&
            text_list_find(requests, request) == requests->count)
            text_list_add(requests, request);
        free(request);
        record_free(&given);
        free(value);
    }
}

// All kernels of a program are in one build. An experiment's sizes seldom change its kernel.
static bool chooses_kernel(const experiment_info *e, const wl_parameter *p) {
    return is_program_name(e->name) ? p->kind <= WL_REAL
                                    : role_of(p) <= PARAMETER_LAUNCH || *p->only;
}

void neighbours_list(const workspace *w, text_list *requests) {
    const experiment_info *e = w->tab->experiment;
    if (chooses_kernel(e, tab_selected(w->tab)))
        add_steps(w, tab_selected(w->tab), requests);
    for (const wl_parameter *p = e->parameters; p < e->parameters + e->parameter_count; p++)
        if (chooses_kernel(e, p))
            add_steps(w, p, requests);
}
