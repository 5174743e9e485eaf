// The combinations of some parameters' values. Both kinds of series start from one.
#pragma once
#include "lab/base/text.h"
#include "lab/model/catalogue.h"

typedef struct {
    const experiment_info *experiment;
    text_list *values; // for each of its parameters; empty where the default holds
    text_list conditions;
} sweep;

// The arguments are those of series_sweep. The sweep is to be freed even on failure.
bool sweep_parse(sweep *s, const experiment_info *e, const record *given, const text_list *ranges,
                 const record *device, failure *why);
void sweep_free(sweep *s);

bool sweep_allows(const sweep *s, const record *settings, failure *why); // by its conditions

// The requests, each once, with the runs that share inputs and buffers next to each other.
bool sweep_requests(const sweep *s, text_list *requests, failure *why);
