// The library that the driver loads into a program through CUDA_INJECTION64_PATH. It turns what
// CUPTI sees into the events of events.h. warplab holds it as text, and builds it with the user's
// toolkit, so it uses nothing else of warplab's.
#include "lab/program/events.h"
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <cupti.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifndef PROGRAM_EVENTS
#define PROGRAM_EVENTS (-1) // the build gives that of program.h
#endif

enum { BUFFER_BYTES = 1 << 20, MOST_AWAITED = 256, MOST_ERRORS = 16 };

char *__cxa_demangle(const char *name, char *buffer, size_t *size, int *status);
int InitializeInjection(void);

// A copy to pinned memory that the host has not yet waited for.
typedef struct {
    const void *place;
    size_t bytes;
    cudaStream_t stream;
    long number;
} awaited_copy;

static struct {
    pthread_mutex_t lock, writing;
    int events;
    pid_t process;
    uint64_t origin_ns;
    long answers;
    awaited_copy awaited[MOST_AWAITED];
    int awaited_count, errors_told;
    cudaError_t error; // what cudaGetLastError would return
    char error_call[64];
} state = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER};

// ---- Events ----

typedef struct {
    FILE *stream;
    char *bytes;
    size_t size;
} event;

#define PUT(e, name, format, ...) fprintf((e)->stream, name "%c" format "%c", 0, __VA_ARGS__, 0)

static void event_begin(event *e, const char *kind) {
    e->stream = open_memstream(&e->bytes, &e->size);
    fwrite(&(uint32_t){0}, sizeof(uint32_t), 1, e->stream);
    PUT(e, "event", "%s", kind);
}

static void event_send(event *e) {
    fclose(e->stream);
    memcpy(e->bytes, &(uint32_t){(uint32_t)(e->size - sizeof(uint32_t))}, sizeof(uint32_t));
    pthread_mutex_lock(&state.writing);
    ssize_t count = 0;
    for (size_t done = 0; count >= 0 && done < e->size; done += (size_t)count)
        count = write(state.events, e->bytes + done, e->size - done);
    pthread_mutex_unlock(&state.writing);
    free(e->bytes);
}

static void send_note(const char *text, const char *cause) {
    event e;
    event_begin(&e, "note");
    PUT(&e, "text", "%s: %s", text, cause);
    event_send(&e);
}

// A kernel that failed has no times.
static void send_span(event *e, uint32_t stream, uint64_t start_ns, uint64_t end_ns) {
    PUT(e, "stream", "%u", stream);
    if (start_ns > 0 && end_ns >= start_ns) {
        PUT(e, "start_us", "%.3f", (double)(int64_t)(start_ns - state.origin_ns) / 1e3);
        PUT(e, "us", "%.3f", (double)(end_ns - start_ns) / 1e3);
    }
    event_send(e);
}

// ---- Launches and copies. Later versions of CUPTI's records only add fields at their ends. ----

// From "void ns::sum<256u>(float*)" to "ns::sum<256u>".
static void put_kernel(event *e, const char *symbol) {
    char *whole = strncmp(symbol, "_Z", 2) == 0 ? __cxa_demangle(symbol, NULL, NULL, NULL) : NULL;
    const char *name = whole ? whole : symbol;
    for (const char *const *prefix =
             (const char *const[]){"void ", "(anonymous namespace)::", NULL};
         *prefix; prefix++)
        name += strncmp(name, *prefix, strlen(*prefix)) == 0 ? strlen(*prefix) : 0;
    int length = (int)strlen(name);
    for (int depth = 0; whole && length > 0 && (depth > 0 || name[length] != '(');) {
        length--;
        depth += (name[length] == ')') - (name[length] == '(');
    }
    PUT(e, "kernel", "%.*s", length, name);
    free(whole);
}

static void send_launch(const CUpti_ActivityKernel9 *k) {
    event e;
    event_begin(&e, "launch");
    put_kernel(&e, k->name ? k->name : "");
    PUT(&e, "grid", "%d %d %d", k->gridX, k->gridY, k->gridZ);
    PUT(&e, "block", "%d %d %d", k->blockX, k->blockY, k->blockZ);
    PUT(&e, "shared_bytes", "%d", k->staticSharedMemory + k->dynamicSharedMemory);
    PUT(&e, "registers", "%d", k->registersPerThread);
    send_span(&e, k->streamId, k->start, k->end);
}

static void send_copy(const char *way, uint64_t bytes, uint32_t stream, uint64_t start_ns,
                      uint64_t end_ns) {
    event e;
    event_begin(&e, "copy");
    PUT(&e, "way", "%s", way);
    PUT(&e, "bytes", "%" PRIu64, bytes);
    send_span(&e, stream, start_ns, end_ns);
}

static const char *way_of(int kind) {
    if (kind == CUPTI_ACTIVITY_MEMCPY_KIND_HTOD || kind == CUPTI_ACTIVITY_MEMCPY_KIND_HTOA)
        return "in";
    return kind == CUPTI_ACTIVITY_MEMCPY_KIND_DTOH || kind == CUPTI_ACTIVITY_MEMCPY_KIND_ATOH
               ? "out"
               : "within";
}

static void give_buffer(uint8_t **buffer, size_t *size, size_t *most_records) {
    *buffer = malloc(BUFFER_BYTES);
    *size = *buffer ? BUFFER_BYTES : 0;
    *most_records = 0;
}

static void take_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size,
                        size_t filled) {
    (void)size;
    for (CUpti_Activity *a = NULL;
         cuptiActivityGetNextRecord(buffer, filled, &a) == CUPTI_SUCCESS;) {
        const CUpti_ActivityMemcpy5 *copy = (const void *)a;
        const CUpti_ActivityMemset4 *fill = (const void *)a;
        if (a->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL)
            send_launch((const void *)a);
        else if (a->kind == CUPTI_ACTIVITY_KIND_MEMCPY)
            send_copy(way_of(copy->copyKind), copy->bytes, copy->streamId, copy->start, copy->end);
        else if (a->kind == CUPTI_ACTIVITY_KIND_MEMSET)
            send_copy("fill", fill->bytes, fill->streamId, fill->start, fill->end);
    }
    size_t dropped = 0;
    cuptiActivityGetNumDroppedRecords(context, stream, &dropped);
    if (dropped > 0)
        send_note("the time is too low", "CUPTI lost some launches");
    free(buffer);
}

// ---- Answers ----

static void send_answer(const awaited_copy *copy) {
    static char words[ANSWER_TEXT];
    event e;
    event_begin(&e, "answer");
    PUT(&e, "number", "%ld", copy->number);
    PUT(&e, "bytes", "%zu", copy->bytes);
    PUT(&e, "hash", "%" PRIx64, answer_hash(copy->place, copy->bytes));
    PUT(&e, "words", "%s", answer_words(copy->place, copy->bytes, words));
    event_send(&e);
}

// `stream` is NULL for all.
static void send_awaited(const cudaStream_t *stream) {
    int kept = 0;
    for (int i = 0; i < state.awaited_count; i++) {
        if (!stream || state.awaited[i].stream == *stream)
            send_answer(&state.awaited[i]);
        else
            state.awaited[kept++] = state.awaited[i];
    }
    state.awaited_count = kept;
}

// 0 for the host's ordinary memory.
static unsigned memory_type(const void *place) {
    unsigned type = 0;
    return cuPointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, (CUdeviceptr)place)
               ? 0
               : type;
}

// `source` is NULL for a symbol, and `stream` for a copy that has ended.
static void note_copy(void *place, const void *source, size_t bytes, enum cudaMemcpyKind kind,
                      const cudaStream_t *stream) {
    if (bytes == 0 || (kind != cudaMemcpyDeviceToHost && kind != cudaMemcpyDefault))
        return;
    unsigned type = memory_type(place);
    if (type == CU_MEMORYTYPE_DEVICE || (source && memory_type(source) != CU_MEMORYTYPE_DEVICE))
        return;
    awaited_copy copy = {place, bytes, stream ? *stream : NULL, ++state.answers};
    if (!stream || type != CU_MEMORYTYPE_HOST)
        send_answer(&copy);
    else if (state.awaited_count < MOST_AWAITED)
        state.awaited[state.awaited_count++] = copy;
}

#define CALL(name) CUPTI_RUNTIME_TRACE_CBID_##name##_v3020

static void note_success(CUpti_CallbackId call, const void *arguments) {
    const cudaMemcpyAsync_v3020_params *copy = arguments;
    const cudaMemcpyFromSymbolAsync_v3020_params *symbol = arguments;
    if (call == CALL(cudaMemcpy) || call == CALL(cudaMemcpyAsync))
        note_copy(copy->dst, copy->src, copy->count, copy->kind,
                  call == CALL(cudaMemcpy) ? NULL : &copy->stream);
    else if (call == CALL(cudaMemcpyFromSymbol) || call == CALL(cudaMemcpyFromSymbolAsync))
        note_copy(symbol->dst, NULL, symbol->count, symbol->kind,
                  call == CALL(cudaMemcpyFromSymbol) ? NULL : &symbol->stream);
    else if (call == CALL(cudaStreamSynchronize))
        send_awaited(&((const cudaStreamSynchronize_v3020_params *)arguments)->stream);
    else if (call == CALL(cudaDeviceSynchronize))
        send_awaited(NULL);
}

// ---- Errors ----

static void send_error(bool looked_at) {
    if (state.error != cudaSuccess && (state.errors_told++ < MOST_ERRORS || !looked_at)) {
        event e;
        event_begin(&e, "error");
        PUT(&e, "name", "%s", cudaGetErrorName(state.error));
        PUT(&e, "detail", "%s, at %s", cudaGetErrorString(state.error), state.error_call);
        PUT(&e, "looked_at", "%s", looked_at ? "yes" : "");
        event_send(&e);
    }
    state.error = cudaSuccess;
}

static void note_error(cudaError_t error, const char *call) {
    if (error == state.error || error == cudaErrorNotReady || error == cudaErrorCudartUnloading)
        return;
    send_error(false);
    state.error = error;
    snprintf(state.error_call, sizeof state.error_call, "%s",
             strstr(call, "LaunchKernel") ? "a launch" : call);
}

static __thread bool inside; // our own calls to CUDA are not the program's

// A program may end while kernels still run.
static void finish(void) {
    if (getpid() != state.process)
        return;
    inside = true;
    CUresult result = cuCtxSynchronize();
    pthread_mutex_lock(&state.lock);
    if (result >= CUDA_ERROR_ILLEGAL_ADDRESS && result <= CUDA_ERROR_LAUNCH_FAILED &&
        result != CUDA_ERROR_CONTEXT_IS_DESTROYED)
        note_error((cudaError_t)result, "the program's end");
    send_error(false);
    pthread_mutex_unlock(&state.lock);
    cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
}

// These calls return a string or nothing, and no cudaError_t.
static bool has_result(const char *call) {
    return !strstr(call, "cudaGetErrorName") && !strstr(call, "cudaGetErrorString") &&
           !strstr(call, "cudaCreateChannelDesc") && (*call != '_' || strstr(call, "LaunchKernel"));
}

static void on_call(void *context, CUpti_CallbackDomain domain, CUpti_CallbackId call,
                    const void *data) {
    (void)context;
    (void)domain;
    const CUpti_CallbackData *d = data;
    bool begins = d->callbackSite == CUPTI_API_ENTER;
    bool frees = call == CALL(cudaFreeHost) || call == CALL(cudaDeviceReset) ||
                 call == CUPTI_RUNTIME_TRACE_CBID_cudaHostUnregister_v4000;
    if (inside || (begins && !frees) || !has_result(d->functionName))
        return;
    if (begins && call == CALL(cudaDeviceReset))
        finish();
    inside = true;
    pthread_mutex_lock(&state.lock);
    cudaError_t result = begins ? cudaSuccess : *(const cudaError_t *)d->functionReturnValue;
    if (begins)
        send_awaited(NULL);
    else if (result == cudaSuccess)
        note_success(call, d->functionParams);
    else
        note_error(result, d->functionName);
    if (!begins && (call == CALL(cudaGetLastError) || call == CALL(cudaPeekAtLastError)))
        send_error(true);
    pthread_mutex_unlock(&state.lock);
    inside = false;
}

int InitializeInjection(void) {
    // A program that this one starts has no such descriptor.
    unsetenv("CUDA_INJECTION64_PATH");
    state.events = fcntl(PROGRAM_EVENTS, F_DUPFD_CLOEXEC, 0);
    state.process = getpid();
    CUpti_SubscriberHandle subscriber;
    CUptiResult result = cuptiSubscribe(&subscriber, on_call, NULL);
    result = result ?: cuptiEnableDomain(1, subscriber, CUPTI_CB_DOMAIN_RUNTIME_API);
    result = result ?: cuptiActivityRegisterCallbacks(give_buffer, take_buffer);
    result = result ?: cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
    result = result ?: cuptiActivityEnable(CUPTI_ACTIVITY_KIND_MEMCPY);
    result = result ?: cuptiActivityEnable(CUPTI_ACTIVITY_KIND_MEMSET);
    result = result ?: cuptiGetTimestamp(&state.origin_ns);
    const char *cause = "";
    if (result != CUPTI_SUCCESS && cuptiGetResultString(result, &cause) == CUPTI_SUCCESS)
        send_note("CUPTI cannot time the launches", cause);
    atexit(finish);
    return 1;
}
