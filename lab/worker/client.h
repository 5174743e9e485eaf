// The parent's end of the worker, the process that owns the device and runs all kernels. A crash,
// a time-out or an unanswered cancel ends it; the job gets its row, and the next job a new worker.
#pragma once
#include "lab/base/text.h"
#include "lab/model/catalogue.h"
#include "lab/model/job.h"

typedef struct client client;

typedef struct {
    const char *program;               // the warplab binary; NULL for this one
    const char *device;                // auto, cpu, cuda or cuda:N; NULL for auto
    double timeout_s;                  // for one solve, not counting its wait for a core; 0 for 30
    text_list sources;                 // --source
    text_list loads;                   // --load
    const char *card;                  // --card; NULL for the usual one
    text_list files, flags, arguments; // of a whole program: see lab/program/program.h
} client_options;

// Starts the worker and waits for the catalogue. Opens no device. Copies the options. On failure
// the log, which has any compiler errors, goes to stderr.
client *client_open(const client_options *options, failure *why);
void client_close(client *c);
const catalogue *client_catalogue(const client *c);

// Call it before the first job. It opens the device, and waits for it. The record has backend,
// device, driver, sms, `card` (the name of the one that estimates are for, if any), `cublas` and
// `managed` (each "yes" or "no"), and `notice`: why there is no GPU, when `auto` fell back on the
// emulator. NULL if the device that was asked for is not there.
const record *client_device(client *c, failure *why);
// Every device, the emulator last: `id` (as for --device), device, `detail`, `problem` (or empty).
bool client_list_devices(client *c, record_list *devices, failure *why);

// The newest job wins: one that is still running is cancelled, and no more of its events arrive.
void client_submit(client *c, const job *j);
// A job that runs nothing: it asks NVRTC, if that is installed, whether it takes the request's
// kernel. Its row has `status` and `message`.
void client_submit_compile(client *c, const char *request);
void client_cancel(client *c);
// While there is no job, compiles the kernels of the first few requests. The next job ends that.
void client_compile_ahead(client *c, const text_list *requests);

// Becomes readable when client_next has work, time-outs included. The same for the client's life.
int client_fd(const client *c);
// Never blocks. Call it until it returns false.
bool client_next(client *c, event *e);
