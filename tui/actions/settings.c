#include "tui/actions/actions.h"

#include "lab/model/settings.h"
#include "tui/panes/form.h"
#include <stdlib.h>
#include <string.h>

// NULL goes back to the default.
static void set_value(console *c, const wl_parameter *p, const char *value) {
    char *before = text_copy(tab_value(c->work->tab, p));
    if (value)
        record_set(&c->work->tab->given, p->name, value);
    else
        record_remove(&c->work->tab->given, p->name);
    if (!text_equal(before, tab_value(c->work->tab, p)))
        runner_settings_changed(&c->runner);
    free(before);
}

static bool can_change(console *c) {
    if (variant_obeys(tab_variant(c->work->tab), tab_selected(c->work->tab)))
        return true;
    workspace_notify(c->work, ROLE_PLAIN, form_help(c->work->tab));
    return false;
}

void setting_step(console *c, int which) {
    const wl_parameter *p = tab_selected(c->work->tab);
    if (!can_change(c))
        return;
    if (!form_can_step(c->work->tab, p)) {
        notify(c->work, "%s is text: Enter types it", p->name);
        return;
    }
    char *value = value_step(p, tab_value(c->work->tab, p), workspace_value_used(c->work, p),
                             direction_of(which));
    set_value(c, p, value);
    free(value);
}

static bool take_typed(console *c, const char *answer, failure *why) {
    const wl_parameter *p = tab_selected(c->work->tab);
    if (!*answer) {
        set_value(c, p, NULL);
        return true;
    }
    if (form_can_step(c->work->tab, p) && (strpbrk(answer, ",:") || text_equal(answer, "all")))
        return sweep_typed(c, answer, why);
    char *value = value_parse(p, answer, why);
    if (!value)
        return false;
    set_value(c, p, value);
    free(value);
    return true;
}

static char *describe_values(const wl_parameter *p) {
    const char *automatic = text_equal(p->initial, "auto") ? ", or auto" : "";
    if (p->kind == WL_CHOICE) {
        text_list choices = {0};
        text_list_split(&choices, p->choices, ",");
        char *list = text_list_join(&choices, ", ");
        text_list_free(&choices);
        text_replace(&list, text_format("One of %s. ", list));
        return list;
    }
    if (p->kind == WL_TEXT || p->kind == WL_PATH)
        return text_copy("");
    if (p->min == 0 && p->max == 0)
        return text_format("A number%s. ", automatic);
    if (p->max > 1e9)
        return text_format("From %.15g, as in 4096, 1e6, 2^20 or 64k%s. ", p->min, automatic);
    return text_format("From %.15g to %.15g%s. ", p->min, p->max, automatic);
}

void setting_type(console *c) {
    if (!can_change(c))
        return;
    const wl_parameter *p = tab_selected(c->work->tab);
    char *help = form_help(c->work->tab), *values = describe_values(p);
    char *text = text_format("%s\n%sAn empty line gives the default.", help, values);
    dialog_ask(&c->dialog, p->kind == WL_PATH ? DIALOG_PATH : DIALOG_LINE, p->name, text,
               tab_value(c->work->tab, p), take_typed);
    free(text);
    free(values);
    free(help);
}

void setting_reset(console *c) { set_value(c, tab_selected(c->work->tab), NULL); }

void setting_toggle_zero_copy(console *c) {
    const wl_parameter *p = catalogue_parameter(c->work->tab->experiment, "memory", NULL);
    if (!p || p->kind != WL_CHOICE) {
        notify_problem(c->work, "a program chooses its own kind of memory");
        return;
    }
    set_value(c, p, text_equal(tab_value(c->work->tab, p), "zero-copy") ? "device" : "zero-copy");
    c->work->tab->selected = c->layout.form.width ? c->work->tab->selected
                                                  : (int)(p - c->work->tab->experiment->parameters);
}
