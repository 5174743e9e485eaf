#include "tests/support/rig.h"
#include "lab/base/files.h"

#include <stdlib.h>
#include <string.h>

static void drop_module(rig *r) {
    if (r->module)
        r->device->ops->unload(r->device, r->module);
    text_list_free(&r->kernels);
}

bool rig_compile(rig *r, const char *text, const char *kernels) {
    drop_module(r);
    text_list_split(&r->kernels, kernels, " ");
    const char *stub = "#include \"warplab_prelude.cuh\"\n";
    const embedded_file headers[] = {
        {"warplab_prelude.cuh", embedded_text("lab/device/prelude.cuh")},
        {"helpers.cuh", embedded_text("kernels/helpers.cuh")},
        {"cuda_runtime.h", stub},
        {"stdio.h", stub},
        {"cmath", stub}};
    kernel_source source = {.path = "my kernel.cu",
                            .text = text,
                            .defines = "",
                            .headers = headers,
                            .header_count = COUNT_OF(headers),
                            .kernels = r->kernels,
                            .hash = text_hash_string(TEXT_HASH_START, text)};
    source.hash = text_hash_string(text_hash_string(source.hash, kernels), headers[0].text);
    r->why = (failure){0};
    r->module = r->device->ops->compile(r->device, &source, &r->why);
    return r->module;
}

static char *read_source(const char *path) {
    char *whole = text_format("%s/%s", getenv("WARPLAB_ROOT") ?: ".", path);
    failure why = {0};
    char *text = read_text_file(whole, 1 << 20, &why);
    free(whole);
    return text ?: text_format("#error %s", why.text);
}

bool rig_compile_file(rig *r, const char *path, const char *kernels) {
    char *text = read_source(path);
    bool compiled = rig_compile(r, text, kernels);
    free(text);
    return compiled;
}

int rig_line_of(const char *path, const char *words) {
    char *text = read_source(path);
    const char *found = strstr(text, words);
    int line = found != NULL;
    for (const char *c = text; found && c < found; c++)
        line += *c == '\n';
    free(text);
    return line;
}

void *rig_array(rig *r, const char *name, size_t bytes) {
    buffer *b = &r->buffers[r->buffer_count++];
    *b = (buffer){.mode = MEMORY_ZERO_COPY, .bytes = bytes, .name = name};
    if (r->buffer_count > RIG_BUFFERS || !r->device->ops->allocate(r->device, b, &r->why))
        abort();
    memset(b->sides.host, 0, bytes);
    r->device->ops->transfer(r->device, b, TO_DEVICE, 0, bytes, 0, &r->why);
    return b->sides.device;
}

bool rig_launch_list(rig *r, wl_shape shape, const wl_argument *arguments) {
    for (int axis = 0; axis < 3; axis++) {
        shape.grid[axis] = wl_or(shape.grid[axis], 1);
        shape.block[axis] = wl_or(shape.block[axis], 1);
    }
    size_t kernel = 0;
    while (!text_equal(r->kernels.items[kernel], shape.kernel))
        kernel++;
    r->why = (failure){0};
    return r->device->ops->launch(r->device, r->module, kernel, &shape, arguments, &r->why) &&
           r->device->ops->wait(r->device, -1, &r->why);
}

void rig_close(rig *r) {
    drop_module(r);
    while (r->buffer_count)
        r->device->ops->release(r->device, &r->buffers[--r->buffer_count]);
    r->device->ops->close(r->device);
    *r = (rig){0};
}
