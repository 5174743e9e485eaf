// Workers that run nothing and only fill the cache, one for each core. They work in batches, and
// the client holds a job back until the batch has ended, so nothing compiles while a time is taken.
#pragma once
#include "lab/base/text.h"
#include "lab/model/job.h"

typedef struct compilers compilers;

// `program` and `options` are the worker's, and `device` is client_device's record. All three
// outlive the result. No process starts before there is work for it.
compilers *compilers_open(const char *program, const record *options, const record *device);
void compilers_close(compilers *all);

// Tells that the worker had to compile, so the jobs after this one may have to as well.
void compilers_note_miss(compilers *all);
// Tells how long the worker took to size its latest problem, which each compiler has to repeat.
void compilers_note_sizing(compilers *all, double us);
// Ends all work that the job does not need. Then starts a batch of it and the jobs that it
// foresees, if those seem to need compiling.
void compilers_prepare(compilers *all, const job *j);
// Starts a batch of the first few of these requests, and leaves a core free.
void compilers_guess(compilers *all, const text_list *requests);
void compilers_stop(compilers *all);

bool compilers_busy(const compilers *all);
int compilers_fd(const compilers *all); // becomes readable when compilers_update has work
void compilers_update(compilers *all);  // never waits for a compile
