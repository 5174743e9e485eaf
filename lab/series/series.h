// A series of jobs: a sweep, or the search for the best launch. It runs nothing itself. The caller
// asks for a job, submits it, and tells the series its row.
#pragma once
#include "lab/base/text.h"
#include "lab/model/catalogue.h"
#include "lab/model/job.h"

typedef struct series series;

// Among the ranges, one that begins so goes on with a condition that the runs must meet.
#define WHERE_PREFIX "where "

// Every combination of `ranges` ("threads=32:1024:32", "variant=all") on top of the settings in
// `given`, which may be NULL. Runs that share a problem are adjacent, and none is repeated.
// `device` is client_device's record. More than SWEEP_LIMIT runs are refused.
series *series_sweep(const experiment_info *e, const record *given, const text_list *ranges,
                     const record *device, failure *why);
// Keeps the k-th of n parts of a sweep; k counts from 1.
void series_shard(series *s, size_t k, size_t n);
// Drops the runs of a sweep that `rows` has from the same device, and with estimates for the same
// card or for none. Returns how many. `not_ok` counts those whose latest row is not `ok`.
size_t series_skip(series *s, const record_list *rows, const record *device, size_t *not_ok);

enum { PROGRAM_TUNE_SECONDS = 120 }; // the usual budget where each candidate is a whole program
// Searches the parameters that `ranges` give several values, and those of threads, blocks and tile
// that they give none. The last job measures the winner again. It passes over a run that changes a
// program's answer.
series *series_tune(const experiment_info *e, const record *given, const text_list *ranges,
                    const record *device, double budget_s, failure *why);
// The winner's second measurement, once the search has ended; NULL if no row was `ok`.
const record *series_winner(const series *s);

// False at the end. The job is valid until the next call.
bool series_next(series *s, job *j);
void series_tell(series *s, const record *row);

typedef struct {
    size_t done, total;  // a search's total is an estimate
    double seconds_left; // NaN until it can be told
} series_progress;
series_progress series_measure(const series *s);
void series_free(series *s);
