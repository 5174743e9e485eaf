#include "tui/console.h"

#include "export/recorded.h"
#include "lab/model/settings.h"
#include "tui/code_pane.h"
#include "tui/dialog.h"
#include "tui/editing.h"
#include "tui/keys.h"
#include "tui/log_pane.h"
#include "tui/panes.h"
#include "tui/runner.h"
#include <stdarg.h>
#include <stdlib.h>

void text_replace(char **text, char *with) {
    free(*text);
    *text = with;
}

const catalogue *console_catalogue(const console *c) { return client_catalogue(c->client); }

bool console_emulated(const console *c) { return row_emulated(&c->device); }

tab *console_tab(const console *c, const char *name) {
    for (size_t i = 0; i < c->tab_count; i++)
        if (text_equal(c->tabs[i]->name, name))
            return c->tabs[i];
    return NULL;
}

ledger *tab_ledger(const tab *t) { return t->aside ? t->aside : t->own; }

void tab_set_aside(tab *t, ledger *s) {
    ledger_free(t->aside);
    t->aside = s;
    ledger_forget_plot(t->own);
}

const variant_info *tab_variant(const tab *t) {
    const experiment_info *e = t->experiment;
    return catalogue_variant(e, settings_value(e, &t->given, e->parameters), NULL);
}

const record *console_current_row(const console *c) {
    char *request = request_format(c->tab->experiment, &c->tab->given);
    const ledger *s = tab_ledger(c->tab);
    const record *row = ledger_shown(s);
    if (record_is(&c->runner.provisional, "request", request))
        row = &c->runner.provisional;
    else if (!row || !record_is(row, "request", request))
        row = ledger_row(s, ledger_find(s, request, &c->device));
    free(request);
    return row;
}

static void set_notice(console *c, style s, const char *format, va_list values) {
    char text[2048];
    vsnprintf(text, sizeof text, format, values);
    text_replace(&c->notice, text_copy(text));
    c->notice_style = s;
}

void console_tell(console *c, const char *format, ...) {
    va_list values;
    va_start(values, format);
    set_notice(c, STYLE_BOLD, format, values);
    va_end(values);
}

void console_warn(console *c, const char *format, ...) {
    va_list values;
    va_start(values, format);
    set_notice(c, ROLE_BAD | STYLE_BOLD, format, values);
    va_end(values);
}

// Points a tab at its experiment in the present catalogue.
static void bind_tab(console *c, tab *t) {
    const catalogue *all = console_catalogue(c);
    t->experiment = catalogue_experiment(all, t->name, NULL);
    t->selected = clamp(t->selected, 0, (int)t->experiment->parameter_count - 1);
    if (!tab_variant(t))
        record_remove(&t->given, "variant");
    ledger_rebind(t->own, all);
    if (t->aside)
        ledger_rebind(t->aside, all);
}

static client *open_device(const client_options *options, record *device, failure *why) {
    client *worker = client_open(options, why);
    const record *found = worker ? client_device(worker, why) : NULL;
    if (found)
        *device = record_copy(found);
    else if (worker)
        client_close(worker);
    return found ? worker : NULL;
}

static void make_tabs(console *c) {
    const catalogue *all = console_catalogue(c);
    c->tab_count = all->count;
    c->tabs = allocate(all->count, sizeof(tab *));
    for (size_t i = 0; i < all->count; i++) {
        tab *t = c->tabs[i] = allocate(1, sizeof *t);
        t->name = text_copy(all->experiments[i].name);
        t->own = ledger_new("Runs", all);
        t->wants_run = true;
        bind_tab(c, t);
    }
    c->tab = c->tabs[0];
}

console *console_open(const client_options *options, failure *why) {
    record device = {0};
    client *worker = open_device(options, &device, why);
    if (!worker)
        return NULL;
    console *c = allocate(1, sizeof *c);
    c->client = worker;
    c->device = device;
    c->options = (client_options){options->program, options->device, options->timeout_s};
    for (size_t i = 0; i < options->sources.count; i++)
        text_list_add(&c->options.sources, options->sources.items[i]);
    for (size_t i = 0; i < options->loads.count; i++)
        text_list_add(&c->options.loads, options->loads.items[i]);
    c->live = c->mouse = true;
    make_tabs(c);
    if (console_emulated(c))
        recorded_load(NULL, &c->recorded, &(failure){0});
    if (record_has(&device, "notice"))
        log_add(&c->log, record_get(&device, "notice"));
    editing_open(c);
    return c;
}

bool console_reopen(console *c, failure *why) {
    record device = {0};
    client *old = c->client, *worker = open_device(&c->options, &device, why);
    bool fits = worker != NULL;
    for (size_t i = 0; fits && i < c->tab_count; i++)
        if (!catalogue_experiment(client_catalogue(worker), c->tabs[i]->name, NULL))
            fits = failure_set(why, WL_BAD_INPUT, "%s has another name now; start warplab again",
                               c->tabs[i]->name);
    record_free(&device);
    if (fits) {
        runner_cancel(c);
        c->client = worker;
        for (size_t i = 0; i < c->tab_count; i++)
            bind_tab(c, c->tabs[i]);
        code_outdate(&c->code);
    }
    if (worker)
        client_close(fits ? old : worker);
    return fits;
}

void console_close(console *c) {
    runner_cancel(c);
    for (size_t i = 0; i < c->tab_count; i++) {
        tab *t = c->tabs[i];
        ledger_free(t->own);
        ledger_free(t->aside);
        record_free(&t->given);
        free(t->swept);
        free(t->baseline_tried);
        free(t->name);
        free(t);
    }
    free(c->tabs);
    client_close(c->client);
    editing_close(c);
    dialog_close(c);
    code_pane_free(&c->code);
    log_free(&c->log);
    journal_close(&c->journal);
    record_free(&c->device);
    record_list_free(&c->recorded);
    text_list_free(&c->options.sources);
    text_list_free(&c->options.loads);
    free(c->notice);
    free(c->export_path);
    free(c);
}

bool console_choose(console *c, const char *experiment, const record *typed, failure *why) {
    if (!catalogue_experiment(console_catalogue(c), experiment, why))
        return false;
    c->tab = console_tab(c, experiment);
    return settings_read(c->tab->experiment, typed, &c->tab->given, why);
}

void console_input(console *c, input in) {
    text_replace(&c->notice, NULL);
    bool from_terminal = in.code == CONTROL('l') || in.code == CONTROL('z');
    if (c->dialog.kind != DIALOG_NONE && !from_terminal)
        dialog_input(c, in);
    else if (in.code == INPUT_CLICK)
        panes_click(c, in.x, in.y);
    else if (in.code == INPUT_WHEEL_UP || in.code == INPUT_WHEEL_DOWN)
        panes_wheel(c, in.x, in.y, in.code == INPUT_WHEEL_UP ? -1 : 1);
    else
        keys_dispatch(c, in.code);
}

void console_update(console *c) {
    editing_update(c);
    runner_update(c);
}
