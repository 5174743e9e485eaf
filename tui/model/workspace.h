// What all panes show: the worker and its device, a tab for each experiment, and the notice.
#pragma once
#include "lab/worker/client.h"
#include "tui/model/tab.h"

typedef struct {
    client *client;
    client *trace_client; // a second worker, on the emulator; NULL until it is needed
    bool tracer_failed;   // it would not start
    client_options options;
    record device;
    record_list recorded; // loaded only with no GPU
    tab **tabs, *tab;     // all of them, and the one on show
    size_t tab_count;
    bool live;      // every change of a setting runs
    bool in_lesson; // the tabs' temporary tables are those of its steps
    char *notice;   // on the status line until the next key; or NULL
    style notice_style;
} workspace;

// Starts the worker and opens the device.
workspace *workspace_open(const client_options *options, failure *why);
// Replaces the worker by one with the present `options`, and keeps all settings and runs.
bool workspace_reopen(workspace *w, failure *why);
bool workspace_start_tracer(workspace *w); // true if `trace_client` is there afterwards
void workspace_close(workspace *w);
// Goes to an experiment, and sets values as they were typed ("threads" is "1k").
bool workspace_choose(workspace *w, const char *experiment, const record *typed, failure *why);

void workspace_notify(workspace *w, style s, char *text); // takes over the text
#define notify(w, ...) workspace_notify(w, ROLE_PLAIN, text_format(__VA_ARGS__))
#define notify_problem(w, ...) workspace_notify(w, ROLE_BAD, text_format(__VA_ARGS__))

const catalogue *workspace_catalogue(const workspace *w);
bool workspace_emulated(const workspace *w);
tab *workspace_tab(const workspace *w, const char *name); // or NULL

// The run of the form's present settings, perhaps still provisional; or NULL.
const record *workspace_current_row(const workspace *w);
// A parameter's value or, for `auto`, the one that was last used; "" if that is not known.
const char *workspace_value_used(const workspace *w, const wl_parameter *p);
// The file that runs for the form's settings, as the `source` column names it.
const char *workspace_source(const workspace *w);
const char *source_that_ran(const variant_info *v, const record *row); // `row` may be NULL

// The row to compare `row` with: the pinned one, or else the baseline variant's with its own
// defaults. Always of the same problem and device. NULL if there is none.
const record *workspace_baseline(const workspace *w, const record *row);
// The request that measures the baseline for the problem of `row`; or NULL. The caller frees it.
char *baseline_request(const experiment_info *e, const record *row);
