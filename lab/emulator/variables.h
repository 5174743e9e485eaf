// A compiled kernel file's variables, from its table of symbols.
#pragma once
#include "lab/device/hostcc.h"
#include "lab/emulator/memory.h"

typedef struct {
    region_list shared;         // in a traced module, where the thread that read them has them
    region_list device;         // __device__ variables
    region_list constant;       // __constant__ ones and literals, which make no requests
    region *dynamic;            // the one of `shared` that is `extern`, or NULL
    size_t static_shared_bytes; // of the function that has most
    text_list names;            // owns the regions'
} module_variables;

void variables_read(module_variables *v, const host_library *library);
void variables_free(module_variables *v);

// What was added to the addresses in the library's file when it was loaded.
uintptr_t load_address(const host_library *library);
// Whether a thread-local symbol is one of emulator_threads.h, and so no shared variable.
bool is_index_symbol(const char *name);
