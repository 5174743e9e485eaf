#include "lab/worker/client.h"

#include "lab/model/columns.h"
#include "lab/model/program_rows.h"
#include "lab/model/settings.h"
#include "lab/worker/child.h"
#include "lab/worker/compilers.h"
#include "lab/worker/death.h"
#include "lab/worker/wire.h"
#include <math.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/timerfd.h>
#include <unistd.h>

enum {
    CANCEL_GRACE_US = 600000, // longer than a compile, and about what a new CUDA context costs
    LOG_LINES_A_JOB = 2000,
    LOOK_AGAIN_US = 100000,
};

struct client {
    char *program;
    record options; // the body of MESSAGE_DESCRIBE
    double timeout_s;
    catalogue catalogue;
    record device;

    child worker;
    compilers *compilers;
    int events, timer; // an epoll descriptor over the worker's two, the compilers' and the timer
    int answers_due;   // to the requests that set up a new worker
    bool device_open;

    record waiting; // the job that goes out when the worker is free
    record running; // the job that it has
    bool wanted;    // false once that one is cancelled
    record draft;
    double solving;                   // the solve whose clock is running
    double deadline_us;               // 0 for none
    double began_cpu_s, looked_cpu_s; // the worker's, when that solve began and at the last look
    double stage_began_us;
    size_t log_lines;
    char last_line[256], stage[32];
    event *queue; // not yet handed out
    size_t queued, handed_out;
};

static void push(client *c, event e) {
    c->queue = reallocate(c->queue, c->queued + 1, sizeof *c->queue);
    c->queue[c->queued++] = e;
}

// The timer also wakes the caller for events that are already queued.
static void arm_timer(const client *c) {
    double when_us = c->handed_out < c->queued ? 1 : c->deadline_us;
    struct itimerspec when = {
        .it_value = {(time_t)(when_us / 1e6), (long)(fmod(when_us, 1e6) * 1e3)}};
    timerfd_settime(c->timer, TFD_TIMER_ABSTIME, &when, NULL);
}

// Takes a bounded amount, since a kernel may print without end.
static void take_log(client *c, bool rest) {
    char *line;
    for (int i = 0; i < 4096 && (line = child_log_line(&c->worker, rest)); i++) {
        snprintf(c->last_line, sizeof c->last_line, "%s", line);
        if (++c->log_lines <= LOG_LINES_A_JOB) {
            event e = {.kind = EVENT_LOG};
            record_set(&e.body, "line",
                       c->log_lines < LOG_LINES_A_JOB
                           ? line
                           : "(the rest of this run's output is left out)");
            push(c, e);
        }
        free(line);
    }
}

static void watch(const client *c, int fd) {
    epoll_ctl(c->events, EPOLL_CTL_ADD, fd, &(struct epoll_event){.events = EPOLLIN});
}

static bool start_worker(client *c, failure *why) {
    if (!child_start(&c->worker, c->program, why))
        return false;
    watch(c, c->worker.socket);
    watch(c, c->worker.log);
    wire_send(c->worker.socket, MESSAGE_DESCRIBE, 0, &c->options);
    c->answers_due = 1;
    c->device_open = false;
    return true;
}

static int end_worker(client *c, int grace_ms) {
    int status = child_end(&c->worker, grace_ms);
    take_log(c, true);
    epoll_ctl(c->events, EPOLL_CTL_DEL, c->worker.socket, NULL);
    epoll_ctl(c->events, EPOLL_CTL_DEL, c->worker.log, NULL);
    child_close(&c->worker);
    c->answers_due = 0;
    c->deadline_us = 0;
    return status;
}

static void finish_job(client *c, record *row, bool bad_input) {
    if (c->wanted)
        push(c, (event){EVENT_ROW, *row, bad_input});
    else
        record_free(row);
    *row = (record){0};
    record_free(&c->running);
    record_free(&c->draft);
    c->wanted = false;
    c->deadline_us = c->solving = 0;
}

// The row of a job that the worker could not finish.
static void fail_job(client *c, const failure *why) {
    record row = record_copy(&c->draft);
    if (row.size == 0) {
        request_parse(record_get(&c->running, "request"), &row, NULL);
        for (size_t i = 0; i < result_column_count; i++)
            if (!record_has(&row, result_columns[i].name))
                record_set(&row, result_columns[i].name,
                           record_get(&c->device, result_columns[i].name));
        record_set(&row, "request", record_get(&c->running, "request"));
        record_set(&row, "version", WARPLAB_VERSION);
        record_setf(&row, "format", "%d", RESULT_FORMAT);
    }
    record_set(&row, "status", status_name(why->status));
    record_set(&row, "message", why->text);
    finish_job(c, &row, why->status == WL_BAD_INPUT);
}

static void explain_death(client *c, failure *why) {
    death d = {end_worker(c, 500), c->solving > 0, c->stage, c->last_line,
               record_get(&c->draft, "message")};
    death_explain(&d, why);
}

static void send_waiting(client *c) {
    if (c->waiting.size == 0 || c->running.size > 0 || compilers_busy(c->compilers))
        return;
    c->running = c->waiting;
    c->waiting = (record){0};
    c->wanted = true;
    c->log_lines = 0;
    *c->last_line = *c->stage = '\0';
    failure why = {0};
    if (!c->worker.pid && !start_worker(c, &why)) {
        fail_job(c, &why);
        return;
    }
    if (!c->device_open) {
        wire_send(c->worker.socket, MESSAGE_OPEN, 0, NULL);
        c->answers_due++;
        c->device_open = true;
    }
    wire_send(c->worker.socket, record_has(&c->running, "kind") ? MESSAGE_RUN : MESSAGE_COMPILE, 0,
              &c->running);
}

static void take_event(client *c, message *m) {
    if (!c->wanted)
        return;
    if (m->detail == EVENT_PROGRESS) {
        double solving = record_has(&m->body, "solving") ? record_number(&m->body, "solving") : 0;
        if (solving != c->solving)
            c->deadline_us = solving > 0 ? wl_now_us() + c->timeout_s * 1e6 : 0;
        if (solving != c->solving && solving > 0)
            c->began_cpu_s = c->looked_cpu_s = child_look(&c->worker).cpu_s;
        c->solving = solving;
        if (text_equal(c->stage, "sizing") && !record_is(&m->body, "stage", "sizing"))
            compilers_note_sizing(c->compilers, wl_now_us() - c->stage_began_us);
        if (!record_is(&m->body, "stage", c->stage))
            c->stage_began_us = wl_now_us();
        snprintf(c->stage, sizeof c->stage, "%s", record_get(&m->body, "stage"));
    }
    push(c, (event){(event_kind)m->detail, record_copy(&m->body)});
}

static void take_message(client *c, message *m) {
    if (m->type == MESSAGE_DONE) {
        c->answers_due--;
        if (record_has(&m->body, "problem")) {
            failure why = {0};
            failure_set(&why, WL_UNAVAILABLE, "%s", record_get(&m->body, "problem"));
            end_worker(c, 0);
            fail_job(c, &why);
        } else if (c->answers_due == 0 && !c->wanted && c->running.size > 0) {
            c->deadline_us = wl_now_us() + CANCEL_GRACE_US;
        }
    } else if (m->type == MESSAGE_DRAFT) {
        record_free(&c->draft);
        c->draft = record_copy(&m->body);
    } else if (m->type == MESSAGE_STORED) {
        compilers_note_miss(c->compilers);
    } else if (m->type == MESSAGE_EVENT) {
        take_event(c, m);
    } else if (m->type == MESSAGE_ROW) {
        double kind = record_number(&c->running, "kind");
        take_log(c, true);
        // After an illegal address, CUDA fails every call until the process ends.
        if (m->detail == WL_FAULT && kind != JOB_TRACE && kind != JOB_TRACE_ALL &&
            !row_of_program(&m->body))
            end_worker(c, 0);
        finish_job(c, &m->body, m->detail == WL_BAD_INPUT);
    }
    record_free(&m->body);
}

// On a busy host a solve is late without being slow. It goes on until it has had its time on a
// core, unless it is asleep and using none.
static bool kept_waiting(client *c) {
    if (!c->wanted || c->solving == 0)
        return false;
    child_activity now = child_look(&c->worker);
    bool idle = now.asleep && now.cpu_s - c->looked_cpu_s < 0.25 * LOOK_AGAIN_US / 1e6;
    c->looked_cpu_s = now.cpu_s;
    return !idle && now.cpu_s - c->began_cpu_s < c->timeout_s;
}

// Messages come before the clock: a parent that was suspended must not time out a finished solve.
static void pump(client *c) {
    failure why = {0};
    message m;
    if (c->worker.pid)
        take_log(c, false);
    while (c->worker.pid && c->queued == c->handed_out && wire_readable(c->worker.socket, 0)) {
        if (wire_receive(c->worker.socket, &m))
            take_message(c, &m);
        else
            explain_death(c, &why);
    }
    bool late = c->deadline_us > 0 && wl_now_us() >= c->deadline_us;
    if (late && kept_waiting(c)) {
        c->deadline_us = wl_now_us() + LOOK_AGAIN_US;
    } else if (late && !wire_readable(c->worker.socket, 0)) {
        end_worker(c, 0);
        failure_set(&why, WL_TIMEOUT, "one solve took over %g s, the limit that --timeout sets",
                    c->timeout_s);
    }
    if (why.status != WL_OK && c->running.size > 0)
        fail_job(c, &why);
    compilers_update(c->compilers);
    send_waiting(c);
}

bool client_next(client *c, event *e) {
    if (c->handed_out == c->queued) {
        c->handed_out = c->queued = 0;
        pump(c);
    }
    bool any = c->handed_out < c->queued;
    if (any)
        *e = c->queue[c->handed_out++];
    arm_timer(c);
    return any;
}

static void drop_job(client *c) {
    record_free(&c->waiting);
    size_t kept = 0;
    for (size_t i = c->handed_out; i < c->queued; i++) {
        if (c->queue[i].kind == EVENT_LOG)
            c->queue[kept++] = c->queue[i];
        else
            record_free(&c->queue[i].body);
    }
    c->handed_out = 0;
    c->queued = kept;
    if (c->wanted) {
        wire_send(c->worker.socket, MESSAGE_CANCEL, 0, NULL);
        c->wanted = false;
        // A worker that is still opening its device is not to blame for being slow.
        c->deadline_us = c->answers_due > 0 ? 0 : wl_now_us() + CANCEL_GRACE_US;
    }
}

void client_cancel(client *c) {
    drop_job(c);
    compilers_stop(c->compilers);
    arm_timer(c);
}

void client_submit(client *c, const job *j) {
    drop_job(c);
    compilers_prepare(c->compilers, j);
    if (compilers_busy(c->compilers)) {
        event e = {EVENT_PROGRESS};
        record_set(&e.body, "stage", "compiling");
        push(c, e);
    }
    record_setf(&c->waiting, "kind", "%d", j->kind);
    record_set(&c->waiting, "request", j->request ? j->request : "");
    record_set(&c->waiting, "dump", j->dump ? j->dump : "");
    record_set(&c->waiting, "timeline", j->timeline ? "yes" : "");
    record_set(&c->waiting, "counts", j->counts ? "yes" : "");
    record_set(&c->waiting, "samples", j->samples ? "yes" : "");
    record_set(&c->waiting, "brief", j->brief ? "yes" : "");
    record_setf(&c->waiting, "timeout", "%.17g", c->timeout_s);
    send_waiting(c);
    arm_timer(c);
}

void client_submit_compile(client *c, const char *request) {
    client_cancel(c);
    record_set(&c->waiting, "request", request);
    send_waiting(c);
    arm_timer(c);
}

void client_compile_ahead(client *c, const text_list *requests) {
    if (c->waiting.size == 0 && !c->wanted)
        compilers_guess(c->compilers, requests);
}

int client_fd(const client *c) { return c->events; }

// Waits for the answers that are due. The last one's entries and body are the caller's.
static bool await_answers(client *c, record_list *entries, record *done, failure *why) {
    while (c->answers_due > 0) {
        message m;
        poll((struct pollfd[]){{c->worker.socket, POLLIN}, {c->worker.log, POLLIN}}, 2, -1);
        take_log(c, false);
        if (!wire_readable(c->worker.socket, 0))
            continue;
        if (!wire_receive(c->worker.socket, &m)) {
            explain_death(c, why);
            return false;
        }
        if (m.type == MESSAGE_ENTRY && c->answers_due == 1 && entries)
            record_list_take(entries, &m.body);
        c->answers_due -= m.type == MESSAGE_DONE;
        bool refused = m.type == MESSAGE_DONE && record_has(&m.body, "problem");
        if (refused) {
            failure_set(why, WL_BAD_INPUT, "%s", record_get(&m.body, "problem"));
            end_worker(c, 0);
        } else if (c->answers_due == 0 && done) {
            *done = record_copy(&m.body);
        }
        record_free(&m.body);
        if (refused)
            return false;
    }
    arm_timer(c);
    return true;
}

static bool ask(client *c, message_type question, record_list *entries, record *done,
                failure *why) {
    if (!c->worker.pid && !start_worker(c, why))
        return false;
    wire_send(c->worker.socket, question, 0, NULL);
    c->answers_due++;
    return await_answers(c, entries, done, why);
}

const record *client_device(client *c, failure *why) {
    if (c->device.size == 0)
        c->device_open = ask(c, MESSAGE_OPEN, NULL, &c->device, why);
    return c->device.size > 0 ? &c->device : NULL;
}

bool client_list_devices(client *c, record_list *devices, failure *why) {
    return ask(c, MESSAGE_LIST, devices, NULL, why);
}

const catalogue *client_catalogue(const client *c) { return &c->catalogue; }

client *client_open(const client_options *options, failure *why) {
    client *c = allocate(1, sizeof *c);
    *c = (client){.program = options->program ? text_copy(options->program) : NULL,
                  .timeout_s = options->timeout_s > 0 ? options->timeout_s : USUAL_TIMEOUT_S,
                  .events = epoll_create1(EPOLL_CLOEXEC),
                  .timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC)};
    c->compilers = compilers_open(c->program, &c->options, &c->device);
    watch(c, c->timer);
    watch(c, compilers_fd(c->compilers));
    record_set(&c->options, "device", options->device ? options->device : "auto");
    record_set(&c->options, "card", options->card ? options->card : "");
    const char *const names[] = {"load", "source", "file", "flag", "argument"};
    const text_list *lists[] = {&options->loads, &options->sources, &options->files,
                                &options->flags, &options->arguments};
    for (size_t k = 0; k < COUNT_OF(lists); k++)
        for (size_t i = 0; i < lists[k]->count; i++)
            record_append(&c->options, names[k], lists[k]->items[i]);
    record_list entries = {0};
    bool described = start_worker(c, why) && await_answers(c, &entries, NULL, why);
    catalogue_build(&c->catalogue, &entries);
    if (described)
        return c;
    for (size_t i = 0; i < c->queued; i++)
        fprintf(stderr, "%s\n", record_get(&c->queue[i].body, "line"));
    client_close(c);
    return NULL;
}

void client_close(client *c) {
    if (!c)
        return;
    compilers_close(c->compilers);
    // An idle worker ends by itself, which lets a profiler around it write its report.
    if (c->worker.pid)
        end_worker(c, c->running.size > 0 ? 0 : 5000);
    for (size_t i = c->handed_out; i < c->queued; i++)
        record_free(&c->queue[i].body);
    free(c->queue);
    record *records[] = {&c->options, &c->device, &c->waiting, &c->running, &c->draft};
    for (size_t i = 0; i < COUNT_OF(records); i++)
        record_free(records[i]);
    catalogue_free(&c->catalogue);
    close(c->events);
    close(c->timer);
    free(c->program);
    free(c);
}
