// Finds kernels that are right only the first time. Scratch memory and __device__ variables keep
// their contents from solve to solve, so a solve that reads what it has not written must leave the
// same value behind.
#pragma once
#include "lab/emulator/trace/fault_list.h"

leftovers *leftovers_make(void);
void leftovers_free(leftovers *l);

// A region that records what this solve has written of a __device__ variable. It is valid until the
// next call.
region *leftovers_variable(leftovers *l, const region *variable);
// Notes a read of `value` from memory that this solve has not written. `reader` is the fault that
// it would be, with no subject.
void leftovers_note_read(leftovers *l, const fault *reader, const region *array,
                         const char *address, const char *value);
// Adds a fault for each site that would now read another value. The arrays must still exist.
void leftovers_report(const leftovers *l, fault_list *faults);
