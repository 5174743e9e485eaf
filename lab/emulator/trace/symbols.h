// What the object file of a traced module tells: where its variables are, and its sites' lines.
#pragma once
#include "lab/emulator/module.h"
#include "lab/emulator/trace/flow.h"

// Shared variables are where the calling thread has them.
typedef struct {
    region_list shared;
    region_list device;   // __device__ variables
    region_list constant; // __constant__ ones and literals, which make no requests
    region *dynamic;      // the one of `shared` that is `extern`, or NULL
    text_list names;      // owns the regions'
} module_variables;

void variables_read(module_variables *v, const host_module *m);
void variables_free(module_variables *v);

// Gives a line to each site that has none yet.
bool lines_look_up(flow *f, const host_module *m, failure *why);
