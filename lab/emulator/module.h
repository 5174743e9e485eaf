// A kernel file, compiled by the host's C++ compiler and loaded.
#pragma once
#include "lab/device/device.h"
#include "lab/emulator/include/emulator_abi.h"
#include "lab/emulator/variables.h"
#include "lab/model/findings.h"

typedef struct {
    host_library library;
    const struct emulator_kernel *kernels;
    module_variables variables;
    text_list names;
    char *path;
    finding_list findings;
} host_module;

host_module *host_module_build(const kernel_source *source, bool traced, failure *why);
void host_module_free(host_module *m);
// Adds what the compiler and the text of a traced module show, such as a local that is never set.
// These findings have a line, but no kernel and no thread.
void host_module_findings(const host_module *m, finding_list *findings);

// The most that a kernel can take: CUDA's 4 KiB of parameters, each moved up to its alignment.
enum { ARGUMENT_LIMIT = 256, ARGUMENT_BYTES = 4096, ARGUMENT_ALIGNMENT = 16 };
typedef struct {
    const void *pointers[ARGUMENT_LIMIT];
    _Alignas(ARGUMENT_ALIGNMENT) char values[ARGUMENT_BYTES + ARGUMENT_LIMIT * ARGUMENT_ALIGNMENT];
} argument_pack;
// Refuses arguments that differ from the kernel's parameters in number or size.
bool host_module_pack(const host_module *m, size_t kernel, const wl_argument *arguments,
                      argument_pack *pack, failure *why);
