// One experiment in the console, with its own settings and runs.
#pragma once
#include "tui/model/basics.h"
#include "tui/model/run_table.h"

typedef struct {
    char *name;
    const experiment_info *experiment;
    record given;             // canonical values; the other parameters have their defaults
    int selected, first_line; // the form's cursor and scroll
    bool wants_run;
    record provisional;   // the row so far of the run in progress; or empty
    run_table *own;       // what was measured or opened
    run_table *temporary; // shown instead while not NULL: a recorded set, or a lesson's step
    char *columns;        // of both tables, as for table_choose
    char *swept;          // the first parameter of the latest sweep; or NULL
    char *baseline_tried; // the request of a baseline that is not to start by itself again
} tab;

tab *tab_new(const char *experiment, const catalogue *all);
void tab_free(tab *t);
void tab_bind(tab *t, const catalogue *all); // to the catalogue of a new worker

run_table *tab_runs(const tab *t);     // the one on show
const record *tab_shown(const tab *t); // its selected row; or NULL
size_t tab_shown_number(const tab *t); // counts from 1
void tab_set_temporary(tab *t, run_table *s);
void tab_choose_columns(tab *t, const char *columns);
// Selects the latest sweep's run of the form's settings, if it has one.
void tab_show_own_settings(tab *t);
// Makes the latest run a spare one, unless it failed or its inputs can change unnoticed.
void tab_offer_latest(tab *t);

const variant_info *tab_variant(const tab *t);
const wl_parameter *tab_selected(const tab *t);
const char *tab_value(const tab *t, const wl_parameter *p);
char *tab_request(const tab *t); // the caller frees it
// Takes all settings from a row's request.
bool tab_restore(tab *t, const record *row, failure *why);

// The experiment's recorded sets, starting with the one that is most like its latest sweep.
void tab_recordings(const tab *t, text_list *sets);
bool tab_has_recordings(const tab *t);
