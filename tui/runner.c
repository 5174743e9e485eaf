#include "tui/runner.h"

#include "export/recorded.h"
#include "lab/model/rows.h"
#include "lab/model/settings.h"
#include "tui/code_pane.h"
#include "tui/log_pane.h"
#include "tui/plot_pane.h"
#include "tui/sweep.h"
#include <stdlib.h>

// A worker that prints without end must not keep the keys waiting.
enum { EVENTS_A_TURN = 500 };

// The request that measures the baseline for the problem of `row`; or NULL.
static char *baseline_request(const experiment_info *e, const record *row) {
    const variant_info *rung = NULL;
    for (size_t i = 0; i < e->variant_count; i++)
        if (e->variants[i].flags & WL_BASELINE)
            rung = &e->variants[i];
    record given = {0};
    char *request = NULL;
    if (rung && request_parse(record_get(row, "request"), &given, NULL)) {
        for (size_t i = 0; i < e->parameter_count; i++) {
            const wl_parameter *p = &e->parameters[i];
            if (role_of(p) != PARAMETER_PROBLEM && role_of(p) != PARAMETER_MEASURING)
                record_remove(&given, p->name);
        }
        record_set(&given, "variant", rung->name);
        request = request_format(e, &given);
    }
    record_free(&given);
    return request;
}

const record *baseline_of(const console *c, const record *row) {
    const catalogue *all = console_catalogue(c);
    const ledger *s = tab_ledger(c->tab), *own = c->tab->own;
    const record *found = ledger_row(s, s->pinned);
    if (found && row_contest(found, all) == row_contest(row, all))
        return found;
    char *request = baseline_request(c->tab->experiment, row);
    if (!request)
        return NULL;
    found = ledger_row(s, ledger_find(s, request, row));
    if (!found)
        found = row_recorded(row) ? recorded_find_request(&c->recorded, request, all)
                                  : ledger_row(own, ledger_find(own, request, row));
    free(request);
    return found && row_ok(found) ? found : NULL;
}

static void forget_job(runner *r) {
    r->task = TASK_NONE;
    text_replace(&r->request, NULL);
    record_free(&r->progress);
    record_free(&r->provisional);
    findings_free(&r->findings);
}

// A run that gives way to another job is still wanted.
static void give_way(runner *r) {
    if (r->task == TASK_RUN)
        r->tab->wants_run = true;
    forget_job(r);
}

static void submit(console *c, task what, tab *t, const job *j) {
    runner *r = &c->runner;
    give_way(r);
    r->task = what;
    r->tab = t;
    r->started_us = wl_now_us();
    r->request = text_copy(j->request);
    c->log.job_start = c->log.count;
    client_submit(c->client, j);
}

static void end_series(runner *r) {
    if (r->series)
        series_free(r->series);
    r->series = NULL;
}

void runner_cancel(console *c) {
    if (c->runner.task != TASK_NONE)
        client_cancel(c->client);
    forget_job(&c->runner);
    end_series(&c->runner);
}

void runner_start_series(console *c, series *s, bool tuning) {
    give_way(&c->runner);
    runner_cancel(c);
    c->runner.series = s;
    c->runner.tuning = tuning;
    c->runner.failed = 0;
    c->runner.tab = c->tab;
    c->tab->wants_run = false;
    if (!c->player.lesson)
        tab_set_aside(c->tab, NULL);
}

// A new row takes the selection, unless the user is reading another while a series goes on.
static void add_row(console *c, ledger *s, const record *row, task what) {
    const record *shown = ledger_shown(s);
    bool browsing = c->focus != PANE_FORM && shown && shown != &s->rows.items[s->rows.count - 1] &&
                    what == TASK_SERIES && series_measure(c->runner.series).done > 1;
    bool hides_recorded = shown && row_recorded(shown) && !row_recorded(row) && what == TASK_SERIES;
    record copy = record_copy(row);
    ledger_take(s, &copy, what != TASK_BASELINE && !browsing && !hides_recorded);
}

static void tell_series(runner *r, const record *row) {
    series_tell(r->series, row);
    r->failed += !row_ok(row);
}

// Several sets may have the same settings, and only some of them a timeline.
static const record *find_recorded(const console *c, const job *j) {
    for (record_list rest = c->recorded;;) {
        const record *row = recorded_find_request(&rest, j->request, console_catalogue(c));
        if (!row || !j->timeline || record_has(row, "timeline"))
            return row;
        size_t passed = (size_t)(row - rest.items) + 1;
        rest.items += passed;
        rest.count -= passed;
    }
}

// A lesson shows what was recorded if there is no GPU. Its steps do not measure a run twice.
static bool answer_from_memory(console *c, tab *t, const job *j, task what) {
    if (!c->player.lesson || !t->aside)
        return false;
    const record *row = find_recorded(c, j);
    if (!row && (what == TASK_SERIES ? !c->runner.tuning : !t->aside->rows.count))
        row = ledger_row(t->own, ledger_find(t->own, j->request, &c->device));
    if (!row || (j->timeline && !record_has(row, "timeline")))
        return false;
    record copy = record_copy(row);
    record_set(&copy, "request", j->request);
    if (what == TASK_SERIES)
        tell_series(&c->runner, &copy);
    add_row(c, t->aside, &copy, what);
    record_free(&copy);
    return true;
}

static bool wants_timeline(const tab *t) {
    return record_is(&tab_ledger(t)->choice, "kind", "timeline");
}

static void continue_series(console *c) {
    runner *r = &c->runner;
    for (job j = {0}; r->task == TASK_NONE;) {
        if (!series_next(r->series, &j)) {
            sweep_conclude(c);
            end_series(r);
            return;
        }
        j.timeline = wants_timeline(r->tab);
        if (!answer_from_memory(c, r->tab, &j, TASK_SERIES))
            submit(c, TASK_SERIES, r->tab, &j);
    }
}

static void start_run(console *c, const char *request) {
    job j = {.kind = JOB_MEASURE, .request = request, .timeline = wants_timeline(c->tab)};
    if (answer_from_memory(c, c->tab, &j, TASK_RUN)) {
        give_way(&c->runner);
        runner_cancel(c);
    } else {
        submit(c, TASK_RUN, c->tab, &j);
    }
    c->tab->wants_run = false;
}

static void start_baseline(console *c) {
    tab *t = c->tab;
    const record *row = console_current_row(c);
    if (!row || !row_ok(row) || row_recorded(row) || baseline_of(c, row) ||
        !record_is(row, "device", record_get(&c->device, "device")))
        return;
    char *request = baseline_request(t->experiment, row);
    if (request && ledger_find(t->own, request, &c->device) == NO_ROW &&
        !(t->baseline_tried && text_equal(t->baseline_tried, request)))
        submit(c, TASK_BASELINE, t, &(job){.kind = JOB_MEASURE, .request = request});
    free(request);
}

static void start_next(console *c) {
    runner *r = &c->runner;
    if (r->series)
        continue_series(c);
    if (r->series)
        return;
    char *request = request_format(c->tab->experiment, &c->tab->given);
    if (c->view == VIEW_EXPLAIN && !code_traced(&c->code, request)) {
        if (r->task != TASK_TRACE || !text_equal(r->request, request))
            submit(c, TASK_TRACE, c->tab, &(job){.kind = JOB_TRACE, .request = request});
    } else if (c->tab->wants_run) {
        start_run(c, request);
    } else if (r->task == TASK_NONE) {
        start_baseline(c);
    }
    free(request);
}

static void finish_job(console *c, record *row) {
    runner *r = &c->runner;
    code_note_errors(c, row);
    if (r->task == TASK_TRACE) {
        code_take_trace(&c->code, r->request, row, &r->findings);
    } else {
        failure why = {0};
        if (!journal_add(&c->journal, row, &why) && c->journal.unsaved == 1)
            console_warn(c, "the journal cannot be written, so export with e: %s", why.text);
        log_add_row(&c->log, row, r->tab->own->rows.count + 1);
        if (r->task == TASK_SERIES)
            tell_series(r, row);
        if (r->task == TASK_RUN && !row_ok(row) && !c->journal.unsaved)
            text_replace(&c->notice, NULL); // the status line is needed for the cause
        if (r->task == TASK_BASELINE)
            text_replace(&r->tab->baseline_tried, text_copy(r->request));
        add_row(c, r->tab->own, row, r->task);
        if (c->player.lesson && r->tab->aside && r->task != TASK_BASELINE)
            add_row(c, r->tab->aside, row, r->task);
    }
    forget_job(r);
}

static void keep(record *place, record *body) {
    record_free(place);
    *place = *body;
    *body = (record){0};
}

static void take_event(console *c, event *e) {
    runner *r = &c->runner;
    if (e->kind == EVENT_LOG)
        log_add(&c->log, record_get(&e->body, "line"));
    else if (r->task == TASK_NONE)
        return;
    else if (e->kind == EVENT_PROGRESS)
        keep(&r->progress, &e->body);
    else if (e->kind == EVENT_PROVISIONAL && r->task == TASK_RUN)
        keep(&r->provisional, &e->body);
    else if (e->kind == EVENT_FINDING)
        findings_add(&r->findings, finding_decode(&e->body));
    else if (e->kind == EVENT_ROW)
        finish_job(c, &e->body);
}

void runner_update(console *c) {
    event e;
    for (int i = 0; i < EVENTS_A_TURN && client_next(c->client, &e); i++) {
        take_event(c, &e);
        record_free(&e.body);
    }
    start_next(c);
}

void runner_run(console *c, int which) {
    (void)which;
    c->tab->wants_run = true;
    if (!c->code.trace_row.size) // a trace that was cancelled
        code_outdate(&c->code);
    if (!c->player.lesson)
        tab_set_aside(c->tab, NULL);
    if (c->runner.series)
        console_tell(c, "that will run when this series ends; Esc ends it now");
}

void runner_settings_changed(console *c) {
    if (c->live)
        runner_run(c, 0);
}

void runner_toggle_live(console *c, int which) {
    (void)which;
    c->live = !c->live;
    console_tell(c, c->live ? "live: every change runs" : "manual: r runs");
    if (!console_current_row(c))
        runner_settings_changed(c);
}

void runner_escape(console *c, int which) {
    (void)which;
    runner *r = &c->runner;
    if (r->series) {
        series_progress p = series_measure(r->series);
        console_tell(c, "cancelled after %zu of %zu runs, which are kept", p.done, p.total);
    } else if (r->task != TASK_NONE) {
        console_tell(c, "cancelled");
    } else if (c->tab->aside && !c->player.lesson && !c->enlarged) {
        plot_pane_leave_recording(c);
    } else if (!c->tab->wants_run) {
        c->enlarged = false;
        c->focus = PANE_FORM;
    }
    if (r->task == TASK_TRACE)
        code_take_trace(&c->code, r->request, &(record){0}, &(finding_list){0});
    // Nothing is to start by itself straight after a cancel.
    const record *row = ledger_shown(tab_ledger(c->tab));
    if (r->task == TASK_BASELINE)
        text_replace(&r->tab->baseline_tried, text_copy(r->request));
    else if (row && r->task != TASK_NONE)
        text_replace(&c->tab->baseline_tried, baseline_request(c->tab->experiment, row));
    c->tab->wants_run = false;
    runner_cancel(c);
}
