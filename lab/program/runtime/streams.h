// Streams, events and the work that is queued on them, with the clocks of its estimated times.
#pragma once
#include "lab/program/runtime/runtime.h"

typedef struct kernel_info kernel_info;

// Rows of `width` bytes: `height` of them in each of `depth` slices.
typedef struct {
    char *start;
    size_t pitch, slice;
} rows;

typedef struct {
    enum { TASK_EMPTY, TASK_LAUNCH, TASK_COPY, TASK_FILL, TASK_HOST } kind;
    uintptr_t caller;

    kernel_info *kernel;
    wl_shape shape;
    char *values; // of its arguments; see kernels.h

    rows to, from;
    cudaExtent extent;
    unsigned value, value_bytes; // of a fill
    bool blocking;               // the host waits for it

    cudaHostFn_t function;
    cudaStreamCallback_t callback;
    void *data;
} task;

cudaError_t stream_check(cudaStream_t stream);
bool stream_captures(cudaStream_t stream);
// Does the task, or adds it to the graph that the stream is capturing. It takes t->values.
cudaError_t stream_submit(cudaStream_t stream, task *t);
cudaError_t stream_run(cudaStream_t stream, const task *tasks, size_t count); // as one graph
cudaError_t streams_wait_all(void);

// While a task is done, its stream has clock 0 of runtime.clocks.
void launch_run(const task *t, int stream);
bool copy_run(const task *t, int stream); // true if the host has had to wait for it
// Adds the fields that launches and copies share, for one that has just been queued.
void event_add_times(record *event, int stream, double us);

// graphs.c
void graph_add(cudaGraph_t g, const task *t);

// library.c
void device_output_flush(void);
void device_output_order(void); // a launch has ended
void device_output_finish(void);
void *device_malloc(size_t bytes);
void device_free(void *pointer);
bool device_assert_failed(void);       // since it was last asked
void device_heap_prepare(void);        // before a launch
size_t *device_limit(cudaLimit limit); // NULL for an unknown one
