// The way into and out of each call, and the errors that calls return.
#include "lab/base/clock.h"
#include "lab/program/runtime/guard.h"
#include "lab/program/runtime/report.h"
#include "lab/program/runtime/runtime.h"
#include <pthread.h>
#include <string.h>

enum {
    UNSEEN_LIMIT = 16,
    TOLD_LIMIT = 100,
    HOST_WORK_US = 500, // less than this between two calls is noise, and stays off the clocks
};

typedef struct {
    uintptr_t caller;
    cudaError_t error;
    char detail[300];
} failed_call;

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static int depth;                    // of calls within calls
static failed_call present;          // the outermost call
static bool result_dropped;          // by its caller
static failed_call fault;            // of queued work
static bool fault_known, fault_seen; // a wait has returned it; and the program has looked
static failed_call unseen[UNSEEN_LIMIT];
static size_t unseen_count;

static __thread cudaError_t last_error;
static __thread bool next_is_unchecked;
// The thread's CPU time near the end of its latest call, and the wall clock then. The first needs a
// system call, so a quick series of calls reads only the second.
static __thread double left_ns, left_wall_us;

void runtime_lock(void) { pthread_mutex_lock(&lock); }
void runtime_unlock(void) { pthread_mutex_unlock(&lock); }
void emulator_unchecked(void) { next_is_unchecked = !block_running(); }

#define NAME_CASE(name, number, text)                                                              \
    case name:                                                                                     \
        return #name;
#define TEXT_CASE(name, number, text)                                                              \
    case name:                                                                                     \
        return text;
const char *cudaGetErrorName(cudaError_t error) {
    switch (error) { EMULATOR_ERRORS(NAME_CASE) }
    return "unrecognized error code";
}
const char *cudaGetErrorString(cudaError_t error) {
    switch (error) { EMULATOR_ERRORS(TEXT_CASE) }
    return "unrecognized error code";
}

static void send_error(const failed_call *call, bool looked_at) {
    static int told;
    if (runtime.watch == WATCH_NOTHING || (looked_at && told++ >= TOLD_LIMIT))
        return;
    record event = event_of("error");
    record_append(&event, "name", cudaGetErrorName(call->error));
    record_append(&event, "detail", *call->detail ? call->detail : cudaGetErrorString(call->error));
    record_append(&event, "looked_at", looked_at ? "1" : "");
    event_send(&event);
}

cudaError_t refuse(cudaError_t error, const char *format, ...) {
    va_list values;
    va_start(values, format);
    vsnprintf(present.detail, sizeof present.detail, format, values);
    va_end(values);
    return error;
}

// The program has got this error from cudaGetLastError, which tells it only of the latest.
static void see_latest(cudaError_t error) {
    size_t kept = 0;
    for (size_t i = 0; i < unseen_count; i++)
        if (unseen[i].error == error)
            send_error(&unseen[i], true);
        else
            unseen[kept++] = unseen[i];
    unseen_count = kept;
}

static void note_error(cudaError_t error) {
    present.error = last_error = error;
    if (fault_known) {
        if (!result_dropped && !fault_seen)
            send_error(&fault, fault_seen = true);
        return;
    }
    if (!result_dropped) {
        send_error(&present, true);
        return;
    }
    for (size_t i = 0; i < unseen_count; i++)
        if (unseen[i].caller == present.caller)
            return;
    if (unseen_count < UNSEEN_LIMIT)
        unseen[unseen_count++] = present;
}

// A kernel may call the runtime too, but the thread that launched it holds the lock.
cudaError_t call_begin(uintptr_t caller) {
    if (block_running())
        return cudaErrorNotSupported;
    runtime_lock();
    if (depth++ == 0) {
        bool paused = wl_now_us() - left_wall_us > HOST_WORK_US;
        double work_us = paused ? (thread_time_ns() - left_ns) / 1e3 : 0;
        runtime.clocks.host_us += left_ns > 0 && work_us > HOST_WORK_US ? work_us : 0;
        runtime.caller = present.caller = caller;
        *present.detail = '\0';
        result_dropped = next_is_unchecked;
    }
    next_is_unchecked = false;
    return fault_known ? fault.error : cudaSuccess;
}

cudaError_t call_end(cudaError_t error) {
    if (block_running())
        return error;
    if (--depth == 0) {
        if (error)
            note_error(error);
        guard_close();
        if (wl_now_us() - left_wall_us > HOST_WORK_US / 10.0) {
            left_ns = thread_time_ns();
            left_wall_us = wl_now_us();
        }
    }
    runtime_unlock();
    return error;
}

static cudaError_t look_at_last(bool clear) {
    if (block_running())
        return cudaSuccess;
    runtime_lock();
    cudaError_t error = fault_known ? fault.error : last_error;
    result_dropped = next_is_unchecked;
    next_is_unchecked = false;
    if (fault_known)
        note_error(error);
    else if (clear || !result_dropped) // to clear an error is to expect it
        see_latest(error);
    last_error = clear ? cudaSuccess : last_error;
    runtime_unlock();
    return error;
}

cudaError_t cudaGetLastError(void) { return look_at_last(true); }
cudaError_t cudaPeekAtLastError(void) { return look_at_last(false); }

void context_fail(cudaError_t error, const char *detail) {
    fault.error = error;
    COPY_TEXT(fault.detail, detail);
}

bool context_failed(void) { return fault.error; }

cudaError_t context_wait(void) {
    fault_known = fault.error;
    return fault.error;
}

void context_restore(void) {
    if (fault.error && !fault_seen)
        send_error(&fault, false);
    fault.error = last_error = cudaSuccess;
    fault_known = fault_seen = false;
}

void errors_finish(void) {
    context_restore();
    for (const failed_call *call = unseen; call < unseen + unseen_count; call++) {
        send_error(call, false);
        if (!was_reported(call->caller))
            report_mistake((mistake){FAULT_UNCHECKED_ERROR, call->caller},
                           "%s; the program never looks at the %s",
                           *call->detail ? call->detail : "this call fails",
                           cudaGetErrorName(call->error));
    }
    unseen_count = 0;
}
