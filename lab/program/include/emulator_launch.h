// How a compiled program hands a launch to the runtime. It is both C and C++.
#pragma once
#include "driver_types.h"

// Each kernel, and each instance of a template, has one of these. The symbol's name is the same in
// the build that does the work and in the one that is traced.
struct emulator_program_kernel {
    struct emulator_kernel code;
    const bool *pointers; // which parameters point to data
    const char *file;
    int most_threads; // by __launch_bounds__, or 0
};
#define EMULATOR_KERNEL_SYMBOL "emulator_kernel_of"

#ifdef __cplusplus
extern "C" {
#endif
// `kernel<<<grid, block>>>(x)` becomes this, and then `kernel(x)`.
void emulator_configure(dim3 grid, dim3 block, size_t shared_bytes, cudaStream_t stream);
// All that a kernel's function does when the host calls it.
void emulator_launch(const struct emulator_program_kernel *kernel, const void *const *arguments);
bool emulator_in_kernel(void);
// What device code calls in place of the C library's.
int emulator_printf(const char *format, ...);
void emulator_assert_fail(const char *truth, const char *file, unsigned line, const char *function);
#ifdef __cplusplus
}
#endif
