#include "cli/judge.h"

#include "lab/model/rows.h"
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LOOK_EVERY_MS = 20 };

// A worker, and its share of the cases.
typedef struct {
    judge *judge;
    client *client;
    size_t at;      // the case that it is on
    bool asks_card; // NVRTC is still to be asked about the kernel
} lane;

struct judge {
    const workbench *bench;
    const client_options *options;
    const variant_info *variant;
    const case_grid *grid;
    case_outcome *outcomes;
    atomic_bool *ready;
    size_t count, handed_out;
    atomic_size_t needed; // cases from here on are not
    lane lanes[2];        // the first is the calling thread's
    size_t lane_count;
    pthread_t second;
};

static atomic_bool interrupted;

static void on_interrupt(int number) {
    (void)number;
    interrupted = true;
}

static bool wanted(const lane *l) { return !interrupted && l->at < l->judge->needed; }

// The row of the job that was just submitted; an empty one if the case is no longer wanted.
static record await_row(lane *l, case_outcome *o) {
    for (event e; wanted(l);) {
        if (!client_next(l->client, &e)) {
            poll(&(struct pollfd){client_fd(l->client), POLLIN}, 1, LOOK_EVERY_MS);
            continue;
        }
        if (e.kind == EVENT_ROW) {
            o->bad_input |= e.bad_input;
            return e.body;
        }
        if (e.kind == EVENT_LOG)
            text_list_add(&o->log, record_get(&e.body, "line"));
        else if (e.kind == EVENT_FINDING)
            findings_add(&o->findings, finding_decode(&e.body));
        record_free(&e.body);
    }
    client_cancel(l->client);
    return (record){0};
}

static record run_job(lane *l, job_kind kind, const char *request, case_outcome *o) {
    if (wanted(l))
        client_submit(l->client, &(job){.kind = kind, .request = request});
    return await_row(l, o);
}

static void ask_card(lane *l, const char *request, case_outcome *o) {
    client_submit_compile(l->client, request);
    record answer = await_row(l, o);
    if (!row_ok(&answer)) {
        record_set(&o->row, "status", record_get(&answer, "status"));
        record_setf(&o->row, "message", "%s (from NVRTC, a card's compiler)",
                    record_get(&answer, "message"));
    }
    l->asks_card = !row_ok(&answer);
    record_free(&answer);
}

// The trace comes first: it names a fault's line, where the device would only crash.
static void try_kernel(lane *l, const char *request, case_outcome *o) {
    bool traced = !(l->judge->variant->flags & WL_CUBLAS);
    record trace = traced ? run_job(l, JOB_TRACE_ALL, request, o) : (record){0};
    wl_status status = traced ? row_status(&trace) : WL_OK;
    bool emulated = record_is(l->judge->bench->device, "backend", "emulated");
    if (status == WL_FAULT || status == WL_TIMEOUT || status == WL_UNAVAILABLE ||
        (emulated && status == WL_COMPILE_ERROR)) {
        o->row = trace;
        return;
    }
    o->row = run_job(l, JOB_CHECK, request, o);
    if (row_ok(&o->row) && status != WL_OK && status != WL_INVALID) {
        record_set(&o->row, "status", status_name(status));
        record_setf(&o->row, "message", "the answer is right, but the fault checks cannot run: %s",
                    record_get(&trace, "message"));
    }
    record_free(&trace);
    if (row_ok(&o->row) && l->asks_card)
        ask_card(l, request, o);
}

static void outcome_free(case_outcome *o) {
    record_free(&o->row);
    findings_free(&o->findings);
    text_list_free(&o->log);
}

static char *request_for(const lane *l, const char *variant) {
    const case_grid *grid = l->judge->grid;
    return case_request(l->judge->bench->experiment, variant,
                        &grid->problems.items[l->at / grid->shapes.count],
                        &grid->shapes.items[l->at % grid->shapes.count]);
}

// Whether a user's file is to blame shows in what the original kernel does with the same case. A
// changed argument list is `invalid` too, and a machine may be too slow or lack a header.
static case_verdict ask_original(lane *l, bool refusal, case_outcome *o) {
    char *request = request_for(l, l->judge->variant->host_variant);
    case_outcome original = {0};
    if (refusal)
        original.row = run_job(l, JOB_CHECK, request, &original);
    else
        try_kernel(l, request, &original);
    wl_status status = row_status(&original.row);
    bool same = status == row_status(&o->row);
    case_verdict verdict = same && refusal                    ? CASE_REFUSED
                           : same || status == WL_UNAVAILABLE ? CASE_UNGRADED
                                                              : CASE_FAILED;
    if (verdict == CASE_UNGRADED)
        record_setf(&o->row, "message", "the original kernel fails here too: %s",
                    record_get(&original.row, "message"));
    outcome_free(&original);
    free(request);
    return verdict;
}

// The cases are small, so it is the machine that has too little.
static bool lacks_memory(const char *message) {
    return text_starts(message, "this size does not fit") ||
           text_starts(message, "there is no memory") ||
           text_starts(message, "the emulator has no memory") ||
           text_ends(message, "(CUDA_ERROR_OUT_OF_MEMORY)");
}

static case_verdict decide(lane *l, case_outcome *o) {
    const variant_info *v = l->judge->variant;
    wl_status status = row_status(&o->row);
    bool refusal = status == WL_INVALID || status == WL_DIVERGED;
    if (status == WL_OK)
        return CASE_PASSED;
    if (status == WL_UNAVAILABLE)
        return v->flags & WL_CUBLAS ? CASE_REFUSED : CASE_UNGRADED;
    if (lacks_memory(record_get(&o->row, "message")))
        return CASE_UNGRADED;
    if (v->origin != ORIGIN_FORK)
        return refusal ? CASE_REFUSED : CASE_FAILED;
    // The original of a loaded experiment may be a stub for students to finish.
    bool trusted = !*l->judge->bench->experiment->folder;
    bool doubtful = trusted && (status == WL_COMPILE_ERROR || status == WL_TIMEOUT);
    return refusal || doubtful ? ask_original(l, refusal, o) : CASE_FAILED;
}

static void finish_case(lane *l) {
    judge *j = l->judge;
    case_outcome *o = &j->outcomes[l->at];
    wl_status status = row_status(&o->row);
    o->final = o->verdict == CASE_UNGRADED || status == WL_COMPILE_ERROR || status == WL_TIMEOUT;
    for (size_t seen = j->needed; o->final && l->at < seen;)
        if (atomic_compare_exchange_weak(&j->needed, &seen, l->at + 1))
            break;
    j->ready[l->at] = true;
    l->at += j->lane_count;
}

static void try_case(lane *l) {
    case_outcome *o = &l->judge->outcomes[l->at];
    char *request = request_for(l, l->judge->variant->name);
    try_kernel(l, request, o);
    free(request);
    o->verdict = decide(l, o);
    finish_case(l);
}

// A worker ends with the thread that started it, so this thread has one of its own.
static void *run_second_lane(void *context) {
    lane *l = context;
    client_options options = *l->judge->options;
    options.device = "cpu";
    failure why = {0};
    l->client = client_open(&options, &why);
    while (l->client && wanted(l))
        try_case(l);
    if (!l->client) {
        case_outcome *o = &l->judge->outcomes[l->at];
        o->verdict = CASE_UNGRADED;
        record_set(&o->row, "message", why.text);
        finish_case(l);
    }
    client_close(l->client);
    return NULL;
}

judge *judge_open(const workbench *w, const client_options *options, const variant_info *v,
                  const case_grid *grid) {
    sigaction(SIGINT, &(struct sigaction){.sa_handler = on_interrupt, .sa_flags = SA_RESTART},
              NULL);
    size_t count = grid->problems.count * grid->shapes.count;
    judge *j = allocate(1, sizeof *j);
    *j = (judge){w,
                 options,
                 v,
                 grid,
                 allocate(count, sizeof *j->outcomes),
                 allocate(count, sizeof *j->ready),
                 count,
                 .needed = count};
    // A card compiles the kernel itself, and may allow only one process.
    bool emulated = record_is(w->device, "backend", "emulated");
    j->lanes[0] = (lane){j, w->client, 0, emulated && v->origin != ORIGIN_BUILT_IN};
    j->lanes[1] = (lane){j, NULL, 1};
    j->lane_count = emulated && count > 1 ? 2 : 1;
    if (j->lane_count > 1 && pthread_create(&j->second, NULL, run_second_lane, &j->lanes[1]) != 0)
        j->lane_count = 1;
    return j;
}

const case_outcome *judge_next(judge *j) {
    while (!interrupted && !j->ready[j->handed_out]) {
        if (wanted(&j->lanes[0]))
            try_case(&j->lanes[0]);
        else
            usleep(1000);
    }
    return interrupted ? NULL : &j->outcomes[j->handed_out++];
}

void judge_close(judge *j) {
    j->needed = 0;
    if (j->lane_count > 1)
        pthread_join(j->second, NULL);
    for (size_t i = 0; i < j->count; i++)
        outcome_free(&j->outcomes[i]);
    free(j->outcomes);
    free((void *)j->ready);
    free(j);
}
