// Runs jobs in this process. It keeps the device, compiled kernels and the latest problem with its
// reference, so a change of launch shape costs only the launches. Only the worker and tests use it.
#pragma once
#include "lab/model/job.h"
#include "lab/registry/registry.h"

typedef struct engine engine;

// Any of the functions may be NULL.
typedef struct {
    // A progress event with a new `solving` starts the time-out's clock; one without stops it.
    void (*tell)(void *context, event_kind kind, const record *body);
    // The row as it stands before anything can crash.
    void (*draft)(void *context, const record *row);
    bool (*cancelled)(void *context);
    void *context;
} listener;

// `device_name` is as for --device. The registry outlives the engine.
engine *engine_open(const registry *r, const char *device_name, failure *why);
bool engine_use_card(engine *e, const char *name, failure *why); // as for --card
void engine_close(engine *e);
const record *engine_device(const engine *e);   // see client_device
void engine_list_devices(record_list *devices); // see client_list_devices

// Fills `row`, which starts empty. `l` may be NULL. After WL_FAULT, except from a trace, the
// engine can only be closed.
wl_status engine_run(engine *e, const job *j, const listener *l, record *row);
