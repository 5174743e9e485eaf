// What the engine is asked to do, and what it tells while it does it.
#pragma once
#include "lab/base/record.h"
#include "lab/base/text.h"

typedef enum {
    JOB_MEASURE,   // check, time, time the copies and the CPU
    JOB_TIME,      // check and time
    JOB_CHECK,     // check only
    JOB_TRACE,     // trace a sample on the emulator: findings, then a row that is `ok` or `fault`
    JOB_TRACE_ALL, // the same with nothing left out
    JOB_ESTIMATE,  // only the estimate, for a result that is not checked
    JOB_CALIBRATE, // has no request; its row has status, message and the values of a card
    // Measures the card's ceilings again. Has no request. Its row has status, message, device,
    // read_gb_per_s, fp32_gflop_per_s, fp64_gflop_per_s, link_gb_per_s and launch_us.
    JOB_CEILINGS,
    // The kernel file as compiled for the GPU, or else for the card; nothing runs. The row gains
    // `listing`, in which a line "// FILE:LINE: text" comes before the code of that source line.
    JOB_PTX,
    JOB_SASS,
} job_kind;

enum { USUAL_TIMEOUT_S = 30 };

typedef struct {
    job_kind kind;
    const char *request; // see settings.h; parameters that are left out have their defaults
    const char *dump;    // a folder for --dump, or NULL
    bool timeline;       // fill the `timeline` column
    bool samples;        // fill the `samples_us` column
    bool counts;         // on a GPU, also trace: that fills the limits, sectors and the like
    double timeout_s;    // for a whole program's run; the client sets it
    bool brief; // it is one of many, so what the runs before it have settled is not done again
    // Adds the requests that follow in the job's series, to be compiled ahead. False if they are
    // only guesses, the likeliest first. May be NULL.
    bool (*foresee)(const void *series, text_list *requests);
    const void *series;
} job;

typedef enum {
    EVENT_PROGRESS,    // `stage` ("compiling", "reference", ...) and `share` (0 to 1, or empty)
    EVENT_PROVISIONAL, // the row so far, with a first time or the estimate
    EVENT_FINDING,     // for finding_decode
    EVENT_LOG,         // `line`: what the worker, a compiler or a kernel printed
    EVENT_ROW,         // the final row; every job that is not cancelled ends with one
} event_kind;

typedef struct {
    event_kind kind;
    record body;    // the receiver frees it
    bool bad_input; // with EVENT_ROW: it is `invalid` since a file or text could not be read
} event;
