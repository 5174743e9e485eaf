#include "lab/program/runtime/streams.h"

#include "lab/program/runtime/guard.h"
#include "lab/program/runtime/report.h"
#include <math.h>
#include <search.h>
#include <stdlib.h>
#include <unistd.h>

struct CUstream_st {
    int number, priority;
    unsigned flags;
    double end_us;
    cudaGraph_t capture;
    struct CUstream_st *next;
};

struct CUevent_st {
    unsigned flags;
    bool recorded;
    double at_us;
    cudaGraph_t capture; // in which it was recorded
};

static struct CUstream_st default_stream = {0}; // the others follow it
static void *events;                            // a tree of those that exist
static double all_end_us, blocking_end_us;      // of all work, and of that which the default awaits

static cudaStream_t find_stream(cudaStream_t stream) {
    cudaStream_t s = &default_stream;
    while (s && s != stream && (uintptr_t)stream > (uintptr_t)cudaStreamFireAndForget)
        s = s->next;
    return s;
}

cudaError_t stream_check(cudaStream_t stream) {
    return find_stream(stream)
               ? cudaSuccess
               : refuse(cudaErrorInvalidResourceHandle, "the stream does not exist");
}

bool stream_captures(cudaStream_t stream) { return find_stream(stream)->capture; }

// ---- Clocks ----

// The default stream and the others wait for each other, unless those are non-blocking.
static double ready_us(cudaStream_t s) {
    return s == &default_stream               ? blocking_end_us
           : s->flags & cudaStreamNonBlocking ? s->end_us
                                              : fmax(s->end_us, default_stream.end_us);
}

static void advance(cudaStream_t s, double end_us) {
    s->end_us = fmax(s->end_us, end_us);
    all_end_us = fmax(all_end_us, end_us);
    if (!(s->flags & cudaStreamNonBlocking))
        blocking_end_us = fmax(blocking_end_us, end_us);
}

static cudaError_t wait_until(double us) {
    runtime.clocks.stream_us[0] = us;
    schedule_wait(&runtime.clocks, 0);
    guard_release(us);
    device_output_flush();
    return context_wait();
}

cudaError_t streams_wait_all(void) { return wait_until(all_end_us); }

void event_add_times(record *event, int stream, double us) {
    record_setf(event, "stream", "%d", stream);
    record_setf(event, "start_us", "%.3f", runtime.clocks.stream_us[0] - (isnan(us) ? 0 : us));
    if (!isnan(us))
        record_setf(event, "us", "%.6g", us);
}

static void call_host(cudaStream_t s, const task *t) {
    guard_release(ready_us(s));
    if (t->function)
        t->function(t->data);
    else
        t->callback(s == &default_stream ? NULL : s, cudaSuccess, t->data);
}

static cudaError_t run_task(cudaStream_t s, const task *t) {
    bool waited = t->blocking;
    runtime.caller = t->caller;
    runtime.clocks.stream_us[0] = ready_us(s);
    if (!context_failed() && t->kind != TASK_EMPTY) {
        guard_open();
        if (t->kind == TASK_LAUNCH)
            launch_run(t, s->number);
        else if (t->kind == TASK_HOST)
            call_host(s, t);
        else
            waited |= copy_run(t, s->number);
    }
    advance(s, runtime.clocks.stream_us[0]);
    return waited ? wait_until(s->end_us) : cudaSuccess;
}

cudaError_t stream_submit(cudaStream_t stream, task *t) {
    cudaStream_t s = find_stream(stream);
    cudaError_t error = stream_check(stream);
    t->caller = runtime.caller;
    if (!error && s->capture)
        graph_add(s->capture, t);
    else if (!error)
        error = run_task(s, t);
    free(t->values);
    return error;
}

// The host pays for one call, however many tasks there are.
cudaError_t stream_run(cudaStream_t stream, const task *tasks, size_t count) {
    cudaStream_t s = find_stream(stream);
    double host_us = runtime.clocks.host_us;
    for (const task *t = tasks; t < tasks + count; t++) {
        runtime.clocks.host_us = host_us;
        if (s->capture)
            graph_add(s->capture, t);
        else
            run_task(s, t);
    }
    runtime.clocks.host_us = host_us + runtime.card.call_us;
    return cudaSuccess;
}

// ---- Streams ----

static cudaError_t make_stream(cudaStream_t *stream, unsigned flags, int priority) {
    static int made;
    if (!stream || flags > cudaStreamNonBlocking)
        return cudaErrorInvalidValue;
    *stream = allocate(1, sizeof **stream);
    **stream = (struct CUstream_st){++made, priority, flags, .next = default_stream.next};
    default_stream.next = *stream;
    return cudaSuccess;
}

static cudaError_t drop_stream(cudaStream_t stream) {
    for (cudaStream_t *link = &default_stream.next; *link; link = &(*link)->next)
        if (*link == stream) {
            *link = stream->next;
            free(stream);
            return cudaSuccess;
        }
    return refuse(cudaErrorInvalidResourceHandle, "the stream does not exist");
}

static cudaError_t wait_for_stream(cudaStream_t s) {
    if (s->capture)
        return refuse(cudaErrorStreamCaptureUnsupported, "waits for a stream that is capturing");
    return wait_until(ready_us(s));
}

cudaError_t cudaStreamCreate(cudaStream_t *stream) { return CALL(make_stream(stream, 0, 0)); }
cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags) {
    return block_running() ? GIVE(stream, NULL) : CALL(make_stream(stream, flags, 0));
}
cudaError_t cudaStreamCreateWithPriority(cudaStream_t *stream, unsigned flags, int priority) {
    return CALL(make_stream(stream, flags, priority));
}
cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned *flags) {
    return CALL(stream_check(stream) ?: GIVE(flags, find_stream(stream)->flags));
}
cudaError_t cudaStreamGetPriority(cudaStream_t stream, int *priority) {
    return CALL(stream_check(stream) ?: GIVE(priority, find_stream(stream)->priority));
}
// These two are hints for the L2.
cudaError_t cudaStreamSetAttribute(cudaStream_t stream, cudaStreamAttrID attribute,
                                   const cudaStreamAttrValue *value) {
    return CALL(attribute && value ? stream_check(stream) : cudaErrorInvalidValue);
}
cudaError_t cudaCtxResetPersistingL2Cache(void) { return CALL(cudaSuccess); }
cudaError_t cudaStreamDestroy(cudaStream_t stream) {
    return block_running() ? cudaSuccess : CALL(drop_stream(stream));
}
cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
    return CALL(stream_check(stream) ?: wait_for_stream(find_stream(stream)));
}
cudaError_t cudaStreamQuery(cudaStream_t stream) { return CALL(cudaStreamSynchronize(stream)); }
cudaError_t cudaDeviceSynchronize(void) { return CALL(streams_wait_all()); }

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void *data,
                                  unsigned flags) {
    task t = {TASK_HOST, .callback = callback, .data = data};
    return CALL(!callback || flags ? cudaErrorInvalidValue : stream_submit(stream, &t));
}
cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void *data) {
    task t = {TASK_HOST, .function = function, .data = data};
    return CALL(!function ? cudaErrorInvalidValue : stream_submit(stream, &t));
}

// ---- Capture ----

static cudaError_t begin_capture(cudaStream_t stream) {
    cudaStream_t s = find_stream(stream);
    if (!stream || stream == cudaStreamLegacy)
        return refuse(cudaErrorStreamCaptureUnsupported, "the default stream cannot be captured");
    return s->capture ? cudaErrorIllegalState : cudaGraphCreate(&s->capture, 0);
}

static cudaError_t end_capture(cudaStream_t stream, cudaGraph_t *made) {
    cudaGraph_t captured = find_stream(stream)->capture;
    for (cudaStream_t s = &default_stream; s; s = s->next)
        s->capture = s->capture == captured ? NULL : s->capture;
    return captured ? GIVE(made, captured) : cudaErrorIllegalState;
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
    (void)mode;
    return CALL(stream_check(stream) ?: begin_capture(stream));
}
cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *made) {
    return CALL(stream_check(stream) ?: end_capture(stream, made));
}
cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus *status) {
    return CALL(stream_check(stream)
                    ?: GIVE(status, (cudaStreamCaptureStatus)stream_captures(stream)));
}

// ---- Events ----

static int by_address(const void *a, const void *b) { return (a > b) - (a < b); }

static cudaError_t check_event(cudaEvent_t event) {
    return tfind(event, &events, by_address)
               ? cudaSuccess
               : refuse(cudaErrorInvalidResourceHandle, "the event does not exist");
}

static cudaError_t make_event(cudaEvent_t *event, unsigned flags) {
    if (!event)
        return cudaErrorInvalidValue;
    *event = allocate(1, sizeof **event);
    (*event)->flags = flags;
    return tsearch(*event, &events, by_address) ? cudaSuccess : cudaErrorMemoryAllocation;
}

static cudaError_t drop_event(cudaEvent_t event) {
    tdelete(event, &events, by_address);
    free(event);
    return cudaSuccess;
}

static cudaError_t record_event(cudaEvent_t event, cudaStream_t s) {
    event->capture = s->capture;
    event->recorded = true;
    advance(s, event->at_us = fmax(ready_us(s), runtime.clocks.host_us));
    return cudaSuccess;
}

// A stream that waits for a captured event joins the capture.
static cudaError_t await_event(cudaStream_t s, cudaEvent_t event) {
    for (cudaStream_t other = &default_stream; other; other = other->next)
        if (event->capture && other->capture == event->capture)
            s->capture = event->capture;
    advance(s, event->at_us);
    return cudaSuccess;
}

static cudaError_t time_between(float *ms, cudaEvent_t start, cudaEvent_t end) {
    static bool said;
    if (!start->recorded || !end->recorded || (start->flags | end->flags) & cudaEventDisableTiming)
        return refuse(cudaErrorInvalidResourceHandle,
                      "an event was not recorded, or has no timing");
    if (!said)
        dprintf(STDERR_FILENO,
                "warplab: there is no GPU, so the times of events are estimates for %s\n",
                runtime.card.name);
    said = true;
    return GIVE(ms, (float)((end->at_us - start->at_us) / 1e3));
}

cudaError_t cudaEventCreate(cudaEvent_t *event) { return CALL(make_event(event, 0)); }
cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags) {
    return CALL(make_event(event, flags));
}
cudaError_t cudaEventDestroy(cudaEvent_t event) {
    return CALL(check_event(event) ?: drop_event(event));
}
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
    return CALL(check_event(event) ?: stream_check(stream) ?: record_event(event, find_stream(stream)));
}
cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
    (void)flags;
    return CALL(check_event(event) ?: stream_check(stream) ?: await_event(find_stream(stream), event));
}
cudaError_t cudaEventSynchronize(cudaEvent_t event) {
    return CALL(check_event(event) ?: wait_until(event->at_us));
}
cudaError_t cudaEventQuery(cudaEvent_t event) { return CALL(cudaEventSynchronize(event)); }
cudaError_t cudaEventElapsedTime(float *ms, cudaEvent_t start, cudaEvent_t end) {
    return CALL(check_event(start) ?: check_event(end) ?: time_between(ms, start, end));
}
