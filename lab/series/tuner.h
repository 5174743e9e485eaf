// The runs of `tune`: the settings as given, then a search, then the best few again, and last the
// winner in full. series.h is its public face.
#pragma once
#include "lab/model/job.h"
#include "lab/series/sweep.h"

typedef struct tuner tuner;

// Takes over the sweep, whose values are a parameter's candidates where it has several.
tuner *tuner_new(sweep *s, int sms, double budget_s, failure *why);
void tuner_free(tuner *t);
bool tuner_next(tuner *t, job *j);
bool tuner_foresee(tuner *t, size_t most, text_list *requests); // see job.foresee
void tuner_tell(tuner *t, const record *row);
const record *tuner_winner(const tuner *t);
size_t tuner_most_runs(const tuner *t);
