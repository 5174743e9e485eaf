// Compiles and launches kernels straight on a device, with no experiment around them.
#pragma once
#include "lab/device/device.h"

enum { RIG_BUFFERS = 8 };

// Starts as zeros but for `device`, which it then owns.
typedef struct {
    device *device;
    module *module;
    text_list kernels;
    buffer buffers[RIG_BUFFERS];
    size_t buffer_count;
    failure why; // of the latest call
} rig;

// `kernels` are names separated by spaces. The text is compiled as "my kernel.cu".
bool rig_compile(rig *r, const char *text, const char *kernels);
// The same for a file, by its path from the top of the source tree.
bool rig_compile_file(rig *r, const char *path, const char *kernels);
// The line of such a file that has `words` in it.
int rig_line_of(const char *path, const char *words);

// Zeros in zero-copy memory, which the host reads and writes at the same address.
void *rig_array(rig *r, const char *name, size_t bytes);

// Launches shape.kernel and waits for it. A 0 in the shape counts as 1.
#define rig_launch(r, shape, ...) rig_launch_list(r, shape, (wl_argument[]){__VA_ARGS__, {0}})
bool rig_launch_list(rig *r, wl_shape shape, const wl_argument *arguments);
static inline wl_shape rig_shape(const char *kernel, int64_t blocks, int64_t threads) {
    return (wl_shape){.kernel = kernel, .grid = {blocks}, .block = {threads}};
}

void rig_close(rig *r);
