// The memory that the runtime has given out. As on a card, a kernel that goes a little past the end
// of an array does not crash. An address is not given out again soon, so a use after free is known.
#pragma once
#include "lab/program/runtime/runtime.h"

typedef struct {
    region region;
    cudaMemoryType type;
    bool registered; // it is the host's own, by cudaHostRegister
    bool freed;
    bool exposed;       // a kernel has run since it was made
    uintptr_t freed_at; // the call's place in the code
} allocation;

// These are valid until the next is made or freed.
allocation *allocation_make(cudaMemoryType type, size_t bytes, const char *name); // or NULL
allocation *allocation_register(void *start, size_t bytes);
void allocation_free(allocation *a);
// The one that holds this address or ends at it, even if it has been freed; or NULL.
allocation *allocation_at(const void *address);
allocation *allocations_all(size_t *count);
size_t allocated_bytes(void);    // on the device
size_t allocations_extent(void); // of the device's space that has been in use

// Whether this is in the space that allocations come from, though perhaps between two.
bool is_device_space(const void *address);
bool is_runtime_space(const void *address);
void device_space_protect(bool closed);
