#include "tui/model/runner.h"

#include "tui/model/neighbours.h"
#include "tui/model/replay.h"

#include "lab/model/program_rows.h"
#include "views/format.h"
#include <stdlib.h>

// A worker that prints without end must not keep the keys waiting.
enum { EVENTS_A_TURN = 500 };

static void forget_job(runner *r) {
    r->task = TASK_NONE;
    text_replace(&r->request, NULL);
    record_free(&r->progress);
    if (r->tab)
        record_free(&r->tab->provisional);
    findings_free(&r->findings);
}

// A run that another job interrupts starts again afterwards.
static void interrupt_job(runner *r) {
    if (r->task == TASK_RUN)
        r->tab->wants_run = true;
    forget_job(r);
}

static void submit(runner *r, task what, tab *t, const job *j) {
    interrupt_job(r);
    r->task = what;
    r->tab = t;
    r->started_us = wl_now_us();
    r->request = text_copy(j->request);
    r->log_start = r->log.count;
    client_submit(r->work->client, j);
    r->ahead_of = NULL;
    r->wants_ahead = true;
}

static void end_series(runner *r) {
    if (r->series)
        series_free(r->series);
    r->series = NULL;
}

void runner_cancel(runner *r) {
    if (r->task != TASK_NONE)
        client_cancel(r->work->client);
    forget_job(r);
    end_series(r);
}

void runner_start_series(runner *r, series *s, bool tuning) {
    interrupt_job(r);
    runner_cancel(r);
    r->series = s;
    r->tuning = tuning;
    r->failed = r->unestimated = 0;
    r->tab = r->work->tab;
    r->work->tab->wants_run = false;
    if (!r->work->in_lesson)
        tab_set_temporary(r->work->tab, NULL);
}

// A new row takes the selection, unless the user is reading another while a series goes on.
static void add_row(runner *r, run_table *s, const record *row, task what) {
    const record *shown = run_table_shown(s);
    bool browsing = r->browsing && shown && shown != &s->rows.items[s->rows.count - 1] &&
                    what == TASK_SERIES && series_measure(r->series).done > 1;
    bool hides_recorded = shown && row_recorded(shown) && !row_recorded(row) && what == TASK_SERIES;
    record copy = record_copy(row);
    run_table_take(s, &copy, what != TASK_BASELINE && !browsing && !hides_recorded);
}

static void tell_series(runner *r, const record *row) {
    series_tell(r->series, row);
    r->failed += !row_ok(row);
    r->unestimated += row_ok(row) && row_time_origin(row) == TIME_EMULATED;
}

static job job_for(const tab *t, const char *request) {
    const run_table *s = tab_runs(t);
    return (job){JOB_MEASURE, request, .timeline = record_is(&s->choice, "kind", "timeline")};
}

// A search ranks the rows that it is given, so it gets no recordings.
static void add_to_step(runner *r, tab *t, const job *j, const record *row, task what) {
    bool search = what == TASK_SERIES && r->tuning;
    record copy = record_copy(search ? row : replay_choose_row(r->work, t, j, row));
    record_set(&copy, "request", j->request);
    if (what == TASK_SERIES)
        tell_series(r, &copy);
    add_row(r, t->temporary, &copy, what);
    record_free(&copy);
}

// A lesson's steps do not measure a run twice.
static bool reuse_row(runner *r, tab *t, const job *j, task what) {
    if (!r->work->in_lesson || !t->temporary || (what == TASK_SERIES && r->tuning))
        return false;
    const record *row =
        replay_known_row(r->work, t, j, what == TASK_SERIES || !t->temporary->rows.count);
    if (row)
        add_to_step(r, t, j, row, what);
    return row != NULL;
}

// " threads=256 blocks=64"; of a program, its first few constants. The caller frees it.
static char *launch_of(const experiment_info *e, const record *row) {
    enum { MOST = 6 };
    char *text = text_copy("");
    for (size_t i = 0, said = 0; i < e->parameter_count && said < MOST; i++) {
        const wl_parameter *p = &e->parameters[i];
        bool wanted =
            is_program_name(e->name) ? p->kind <= WL_REAL : role_of(p) == PARAMETER_LAUNCH;
        if (wanted && record_has(row, p->name) && ++said)
            text_replace(&text, text_format("%s %s=%s", text, p->name, record_get(row, p->name)));
    }
    return text;
}

static void conclude_tuning(runner *r, size_t runs) {
    const record *winner = series_winner(r->series);
    if (r->unestimated && !(winner && row_estimated(winner))) {
        notify_problem(r->work, "these runs have no estimate, so there is no best launch");
    } else if (!winner) {
        notify_problem(r->work, "none of %zu runs was ok%s, so there is no best launch", runs,
                       is_program_name(r->tab->name) ? " with the same answer" : "");
    } else if (r->tab->wants_run || tab_restore(r->tab, winner, &(failure){0})) {
        char *time = describe_time(winner);
        char *launch = launch_of(r->tab->experiment, winner);
        notify(r->work, "best of %zu: %s, at%s", runs, time, launch);
        free(launch);
        free(time);
    }
}

static void conclude_series(runner *r) {
    size_t runs = series_measure(r->series).done;
    if (r->tuning)
        conclude_tuning(r, runs);
    else if (r->failed)
        notify(r->work, "%zu runs done; %zu not ok (the Log says why)", runs, r->failed);
    else if (r->work->in_lesson)
        return;
    else if (r->unestimated)
        notify(r->work, "%zu runs done, all ok; %zu with no estimate%s", runs, r->unestimated,
               tab_has_recordings(r->tab) ? ", so try R" : "");
    else
        notify(r->work, "%zu run%s done, all ok", runs, runs == 1 ? "" : "s");
}

// Bars take a single run that is there already, such as the baseline's, so none is listed twice.
static bool borrow_row(runner *r, const job *j) {
    run_table *s = r->tab->own;
    if (r->tuning || r->tab->temporary || j->counts || !record_is(&s->choice, "kind", "ladder"))
        return false;
    size_t at = run_table_find(s, j->request, &r->work->device);
    if (at == NO_ROW || !s->spare[at])
        return false;
    run_table_lend(s, at);
    tell_series(r, &s->rows.items[at]);
    return true;
}

static void continue_series(runner *r) {
    for (job j = {0}; r->task == TASK_NONE;) {
        if (!series_next(r->series, &j)) {
            conclude_series(r);
            if (!r->tuning && !r->browsing)
                tab_show_own_settings(r->tab);
            end_series(r);
            return;
        }
        j.timeline = job_for(r->tab, j.request).timeline;
        j.counts = !r->tuning && column_is_counted(run_table_column(tab_runs(r->tab)));
        if (!reuse_row(r, r->tab, &j, TASK_SERIES) && !borrow_row(r, &j))
            submit(r, TASK_SERIES, r->tab, &j);
    }
}

static void start_run(runner *r, const char *request) {
    job j = job_for(r->work->tab, request);
    if (reuse_row(r, r->work->tab, &j, TASK_RUN)) {
        interrupt_job(r);
        runner_cancel(r);
    } else {
        submit(r, TASK_RUN, r->work->tab, &j);
    }
    r->work->tab->wants_run = false;
}

static void start_baseline(runner *r) {
    tab *t = r->work->tab;
    const record *row = workspace_current_row(r->work);
    if (!row || !row_ok(row) || row_recorded(row) || workspace_baseline(r->work, row) ||
        !record_is(row, "device", record_get(&r->work->device, "device")))
        return;
    char *request = baseline_request(t->experiment, row);
    if (request && run_table_find(t->own, request, &r->work->device) == NO_ROW &&
        !(t->baseline_tried && text_equal(t->baseline_tried, request)))
        submit(r, TASK_BASELINE, t, &(job){.kind = JOB_MEASURE, .request = request});
    free(request);
}

// After a job, and again when the cursor moves.
static void compile_ahead(runner *r) {
    const tab *t = r->work->tab;
    if (!r->wants_ahead || t != r->tab || r->ahead_of == tab_selected(t) || !r->work->live)
        return;
    r->ahead_of = tab_selected(t);
    text_list requests = {0};
    neighbours_list(r->work, &requests);
    client_compile_ahead(r->work->client, &requests);
    text_list_free(&requests);
}

static void start_next(runner *r) {
    if (r->series)
        continue_series(r);
    if (r->series)
        return;
    char *request = tab_request(r->work->tab);
    if (r->wants_trace && !runner_has_trace(r)) {
        if (r->task != TASK_TRACE || !text_equal(r->request, request))
            submit(r, TASK_TRACE, r->work->tab, &(job){.kind = JOB_TRACE, .request = request});
    } else if (r->work->tab->wants_run) {
        start_run(r, request);
    } else if (r->task == TASK_NONE) {
        start_baseline(r);
    }
    if (r->task == TASK_NONE)
        compile_ahead(r);
    free(request);
}

// Keeps the compiler's errors of a job that has just ended, or drops those that are now mended.
static void note_errors(runner *r, const record *row) {
    if (row_status(row) == WL_COMPILE_ERROR) {
        char *log = log_since(&r->log, r->log_start);
        text_replace(&r->errors, text_format("%s%s", log, record_get(row, "message")));
        text_replace(&r->failed_source, text_copy(record_get(row, "source")));
        free(log);
        r->revision++;
    } else if (r->errors && record_is(row, "source", r->failed_source)) {
        text_replace(&r->errors, NULL);
        r->revision++;
    }
}

static void free_trace(finished_trace *trace) {
    free(trace->request);
    record_free(&trace->row);
    findings_free(&trace->findings);
}

static void keep_trace(runner *r, const record *row) {
    free_trace(&r->trace);
    r->trace =
        (finished_trace){text_copy(r->request), record_copy(row), r->findings, r->trace.serial + 1};
    r->findings = (finding_list){0};
}

// The caller frees it. A compiler's errors have their place in the source.
static char *last_printed(const runner *r, const record *row) {
    enum { MOST_LINES = 8 };
    if (r->log.count == r->log_start || row_status(row) == WL_COMPILE_ERROR)
        return NULL;
    bool many = r->log.count - r->log_start > MOST_LINES;
    return log_since(&r->log, many ? r->log.count - MOST_LINES : r->log_start);
}

static void finish_job(runner *r, record *row) {
    note_errors(r, row);
    if (r->task == TASK_TRACE) {
        keep_trace(r, row);
    } else {
        failure why = {0};
        if (!journal_add(&r->journal, row, &why) && r->journal.unsaved == 1)
            notify_problem(r->work, "the journal cannot be written, so export with e: %s",
                           why.text);
        char *printed = last_printed(r, row);
        log_add_row(&r->log, row, r->tab->own->rows.count + 1);

        if (r->task == TASK_RUN && !row_ok(row) && !r->journal.unsaved)
            text_replace(&r->work->notice, NULL); // the status line is needed for the cause
        if (r->task == TASK_BASELINE)
            text_replace(&r->tab->baseline_tried, text_copy(r->request));
        add_row(r, r->tab->own, row, r->task);
        r->tab->own->printed[r->tab->own->rows.count - 1] = printed;
        if (r->task != TASK_SERIES)
            tab_offer_latest(r->tab);
        job j = job_for(r->tab, r->request);
        if (r->work->in_lesson && r->tab->temporary && r->task != TASK_BASELINE)
            add_to_step(r, r->tab, &j, row, r->task);
        else if (r->task == TASK_SERIES)
            tell_series(r, row);
    }
    forget_job(r);
}

static void record_move(record *place, record *body) {
    record_free(place);
    *place = *body;
    *body = (record){0};
}

static void take_provisional(runner *r, record *row) {
    job j = job_for(r->tab, r->request);
    bool in_step = r->work->in_lesson && r->tab->temporary &&
                   (r->task == TASK_RUN || (r->task == TASK_SERIES && !r->tuning));
    if (in_step && replay_early(r->work, r->tab, &j, row)) {
        client_cancel(r->work->client);
        reuse_row(r, r->tab, &j, r->task);
        forget_job(r);
    } else if (r->task == TASK_RUN) {
        record_move(&r->tab->provisional, row);
    }
}

static void take_event(runner *r, event *e) {
    if (e->kind == EVENT_LOG)
        log_add(&r->log, record_get(&e->body, "line"));
    else if (r->task == TASK_NONE)
        return;
    else if (e->kind == EVENT_PROGRESS)
        record_move(&r->progress, &e->body);
    else if (e->kind == EVENT_PROVISIONAL)
        take_provisional(r, &e->body);
    else if (e->kind == EVENT_FINDING)
        findings_add(&r->findings, finding_decode(&e->body));
    else if (e->kind == EVENT_ROW)
        finish_job(r, &e->body);
}

void runner_update(runner *r) {
    event e;
    for (int i = 0; i < EVENTS_A_TURN && client_next(r->work->client, &e); i++) {
        take_event(r, &e);
        record_free(&e.body);
    }
    start_next(r);
}

static void forget_trace(runner *r) {
    r->revision++;
    text_replace(&r->trace.request, NULL);
}

void runner_run(runner *r) {
    r->work->tab->wants_run = true;
    if (!r->trace.row.size) // a trace that was cancelled
        forget_trace(r);
    if (!r->work->in_lesson)
        tab_set_temporary(r->work->tab, NULL);
    if (r->series)
        notify(r->work, "that will run when this series ends; Esc ends it now");
}

void runner_settings_changed(runner *r) {
    if (r->work->live)
        runner_run(r);
}

void runner_stop(runner *r) {
    tab *t = r->work->tab;
    if (r->task == TASK_TRACE)
        keep_trace(r, &(record){0});
    if (r->task == TASK_BASELINE)
        text_replace(&r->tab->baseline_tried, text_copy(r->request));
    else if (tab_shown(t) && r->task != TASK_NONE)
        text_replace(&t->baseline_tried, baseline_request(t->experiment, tab_shown(t)));
    t->wants_run = r->wants_ahead = false;
    runner_cancel(r);
}

void runner_file_changed(runner *r) {
    forget_trace(r);
    for (size_t i = 0; i < r->work->tab_count; i++)
        run_table_forget_spares(r->work->tabs[i]->own);
}

bool runner_has_trace(const runner *r) {
    char *request = tab_request(r->work->tab);
    bool same = r->trace.request && text_equal(r->trace.request, request);
    free(request);
    return same;
}

void runner_free(runner *r) {
    runner_cancel(r);
    journal_close(&r->journal);
    log_free(&r->log);
    free_trace(&r->trace);
    free(r->failed_source);
    free(r->errors);
}
