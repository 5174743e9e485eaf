// Settings, errors and progress, as an experiment's hooks see them.
#include "lab/engine/run.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { POLL_US = 2000, PROGRESS_US = 50000 };

void wl_fail(wl_run *run, wl_status status, const char *format, ...) {
    char text[sizeof run->failure.text];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    failure_set(&run->failure, status, "%s", text);
}

bool wl_failed(const wl_run *run) { return run->failure.status != WL_OK; }

static const wl_parameter *parameter(wl_run *run, const char *name) {
    const wl_parameter *p = catalogue_parameter(run->info, name, NULL);
    if (!p)
        wl_fail(run, WL_INVALID, "%s reads the parameter %s, which it does not list",
                run->info->name, name);
    return p;
}

const char *wl_text(wl_run *run, const char *name) {
    return parameter(run, name) ? record_get(&run->settings, name) : "";
}

static const char *value_used(wl_run *run, const char *name) {
    return record_get(record_has(&run->resolved, name) ? &run->resolved : &run->settings, name);
}

int64_t wl_integer(wl_run *run, const char *name) {
    const wl_parameter *p = parameter(run, name);
    const char *value = value_used(run, name);
    return p && p->kind == WL_CHOICE ? text_position(p->choices, value) : strtoll(value, NULL, 10);
}

double wl_real(wl_run *run, const char *name) {
    return parameter(run, name) ? strtod(value_used(run, name), NULL) : 0;
}

void wl_resolve(wl_run *run, const char *name, int64_t value) {
    if (!parameter(run, name))
        return;
    record_setf(&run->resolved, name, "%" PRId64, value);
    record_setf(run->row, name, "%" PRId64, value);
    if (run->preparing)
        record_setf(&run->problem->resolved, name, "%" PRId64, value);
}

void wl_report(wl_run *run, const char *column, double value) {
    bool listed = false;
    for (size_t i = 0; i < run->info->column_count; i++)
        listed |= text_equal(run->info->columns[i].name, column);
    if (!listed) {
        wl_fail(run, WL_INVALID, "%s reports the column %s, which it does not list",
                run->info->name, column);
        return;
    }
    if (text_starts(column, "result") && isfinite(value))
        record_setf(run->row, column, "%.17g", value);
    else
        run_set(run, column, value);
    if (run->preparing)
        record_set(&run->problem->reported, column, record_get(run->row, column));
}

void *wl_state(wl_run *run) { return run->problem->state; }

const wl_limits *wl_device_limits(const wl_run *run) { return &run->limits; }

bool wl_checking(const wl_run *run) { return run->checking; }

int wl_way(const wl_run *run) { return run->way; }

void run_set(wl_run *run, const char *column, double value) {
    if (isnan(value))
        record_set(run->row, column, "");
    else
        record_setf(run->row, column, fabs(value) >= 1e6 && fabs(value) < 1e15 ? "%.0f" : "%.6g",
                    value);
}

void run_warn(wl_run *run, const char *format, ...) {
    char text[256];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    const char *before = record_get(run->row, "message");
    if (!strstr(before, text))
        record_setf(run->row, "message", "%s%s%s", before, *before ? "; " : "", text);
}

void wl_warn(wl_run *run, const char *format, ...) {
    va_list values;
    va_start(values, format);
    char *text = text_vformat(format, values);
    va_end(values);
    text_list *kept = &run->problem->warnings;
    if (run->preparing && text_list_find(kept, text) == kept->count)
        text_list_add(kept, text);
    else if (!run->preparing)
        run_warn(run, "%s", text);
    free(text);
}

void run_tell(wl_run *run, event_kind kind, const record *body) {
    if (run->listener.tell)
        run->listener.tell(run->listener.context, kind, body);
}

void run_send_draft(wl_run *run) {
    if (run->listener.draft)
        run->listener.draft(run->listener.context, run->row);
}

static void tell_progress(wl_run *run, double share) {
    record body = {0};
    record_set(&body, "stage", run->stage);
    if (!isnan(share))
        record_setf(&body, "share", "%.3f", fmin(fmax(share, 0), 1));
    if (run->solve_serial)
        record_setf(&body, "solving", "%" PRId64, run->solve_serial);
    run_tell(run, EVENT_PROGRESS, &body);
    record_free(&body);
    run->told_us = wl_now_us();
}

void run_stage(wl_run *run, const char *stage) {
    run->stage = stage;
    run->solve_serial = 0;
    tell_progress(run, NAN);
    run_keep_going(run);
}

// Quick solves share one start of the clock, so that the parent is not woken during each.
void run_begin_solve(wl_run *run, const char *stage) {
    if (!run->solve_serial || stage != run->stage || wl_now_us() - run->told_us > PROGRESS_US) {
        run->stage = stage;
        run->solve_serial = ++run->solves;
        tell_progress(run, NAN);
    }
    run_keep_going(run);
}

// Only the run's own thread talks to the listener. The others see its flag.
bool run_keep_going(void *context) {
    wl_run *run = context;
    if (pthread_equal(pthread_self(), run->thread)) {
        double now = wl_now_us();
        if (now - run->polled_us > POLL_US && run->listener.cancelled) {
            run->polled_us = now;
            if (run->listener.cancelled(run->listener.context))
                wl_fail(run, WL_CANCELLED, "cancelled");
        }
        if (wl_failed(run))
            atomic_store(&run->stopping, true);
    }
    return !atomic_load_explicit(&run->stopping, memory_order_relaxed);
}

bool wl_progress(wl_run *run, double share) {
    if (pthread_equal(pthread_self(), run->thread) && wl_now_us() - run->told_us > PROGRESS_US)
        tell_progress(run, share);
    return run_keep_going(run);
}
