// NVRTC: from kernel source to a cubin for one architecture, through the cache. Needs no driver.
// A compile that passes a limit of lab/device/compile_limits.h ends the process.
#pragma once
#include "lab/device/device.h"

typedef struct compiler compiler;

// The newest NVRTC that can build for `architecture` (90 for sm_90) and whose cubins a driver of
// `driver_version` (1000 major + 10 minor) can load.
compiler *compiler_open(int architecture, int driver_version, failure *why);
void compiler_close(compiler *c);
int compiler_version(const compiler *c);        // spelled as the driver's
const char *compiler_folder(const compiler *c); // that holds the library

typedef struct {
    char *image;
    // For each of kernel_source.kernels, its symbol and the sizes of its parameters: "gemv:8:8:4".
    text_list kernels;
} cubin;

bool compiler_build(compiler *c, const kernel_source *source, cubin *built, failure *why);
void cubin_free(cubin *built);
