// Decides what the worker does next, and stores what it answers. In order: a sweep or search, the
// trace that the Explain view shows, the run that the settings want, the baseline, and last the
// kernels of the settings' neighbours.
#pragma once
#include "lab/model/findings.h"
#include "lab/series/series.h"
#include "tui/model/journal.h"
#include "tui/model/log.h"
#include "tui/model/workspace.h"

typedef enum { TASK_NONE, TASK_RUN, TASK_SERIES, TASK_BASELINE, TASK_TRACE } task;

typedef struct {
    char *request; // NULL if there is none, or a file has changed since
    record row;    // empty if it was cancelled
    finding_list findings;
    unsigned serial; // differs for each trace
} finished_trace;

// Starts as zeros but for `work`.
typedef struct {
    workspace *work;
    bool wants_trace, browsing; // set before an update: Explain is open; the form lacks the focus

    task task; // the job in progress
    tab *tab;
    char *request;
    double started_us;
    size_t log_start;
    record progress;
    finding_list findings;

    bool wants_ahead;             // a job has been run, and the user has not stopped it
    const wl_parameter *ahead_of; // under the cursor when the neighbours were last compiled

    series *series; // or NULL
    bool tuning;
    size_t failed, unestimated; // rows of the series

    journal journal;
    job_log log;
    finished_trace trace;
    char *failed_source, *errors; // of the latest compile error
    unsigned revision;            // goes up when those change, or a kernel's file does
} runner;

// Takes the worker's events and starts the next job. Never waits.
void runner_update(runner *r);
void runner_free(runner *r);

// Asks for a run of the form's settings: in any case, or only in live mode.
void runner_run(runner *r);
void runner_settings_changed(runner *r);
// Takes over `s`, and ends what was running.
void runner_start_series(runner *r, series *s, bool tuning);
// Ends whatever runs; the rows that have finished stay.
void runner_cancel(runner *r);
// The same when the user asks: nothing starts by itself afterwards.
void runner_stop(runner *r);

void runner_file_changed(runner *r);
bool runner_has_trace(const runner *r); // of the form's settings
