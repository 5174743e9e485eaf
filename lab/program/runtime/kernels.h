// The program's kernels, as it launches them or asks about them.
#pragma once
#include "lab/program/runtime/streams.h"

typedef struct launch_trace launch_trace;

struct kernel_info {
    const struct emulator_program_kernel *compiled;
    const symbol *symbol;
    char *name; // "blur", or "reduce<float, 256>"
    size_t static_shared_bytes, most_dynamic_bytes;
    bool may_use_shared; // its own, or that of a function which it may call
    // A task's `values` hold each argument at its offset.
    size_t parameter_count, offsets[ARGUMENT_LIMIT], value_bytes;
    kernel_info *next;

    // For tracing.c:
    launch_trace *traces;
    size_t trace_count;
    double launches, blocks;
    finding_list faults; // that have been told

    // For checking.c:
    trace_summary checked;
    wl_shape checked_shape; // of the latest launch that it traced
    uint64_t checked_values;
    bool checked_whole;
};

kernel_info *kernels_all(void);
// `function` is what the program has as a kernel's address. A failure is a call's error.
cudaError_t kernel_of_function(const void *function, kernel_info **k);
// Checks a launch as a card does, and copies its arguments.
cudaError_t kernel_make_task(kernel_info *k, dim3 grid, dim3 block, size_t shared_bytes,
                             const void *const *arguments, task *t);
char *kernel_copy_values(const task *t);
// Launches that kernels have made run once their parent has ended. False if there is none left.
bool kernel_take_child(task *t);
