// What a variant's solve calls: launches, copies, and the memory that it asks for by name.
#include "lab/engine/run.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static bool usable_stream(wl_run *run, int stream) {
    if (stream < 0 || stream >= WL_STREAMS)
        wl_fail(run, WL_INVALID, "there is no stream %d: they count from 0 to %d", stream,
                WL_STREAMS - 1);
    else if (stream > 0 && !run_hosted(run))
        wl_fail(run, WL_INVALID, "%s uses stream %d, so it must be WL_HOSTED", run->variant->name,
                stream);
    return !wl_failed(run);
}

// The emulator could follow a host pointer, so this is the one place where a laptop notices.
static void check_pointers(wl_run *run, const wl_argument *arguments) {
    const problem *p = run->problem;
    for (const wl_argument *argument = arguments; argument->value; argument++)
        for (const array *a = p->arrays;
             argument->size == sizeof(void *) && a < p->arrays + p->array_count; a++)
            if (memcmp(argument->value, &a->host, sizeof(void *)) == 0 ||
                memcmp(argument->value, &a->answer, sizeof(void *)) == 0)
                wl_fail(run, WL_INVALID,
                        "the kernel is given the host's copy of %s: pass wl_device(run, \"%s\")",
                        a->info.name, a->info.name);
}

void wl_launch_list(wl_run *run, const wl_shape *shape, const wl_argument *arguments) {
    if (!run_keep_going(run) || !usable_stream(run, shape->stream))
        return;
    wl_shape s = *shape;
    for (int axis = 1; axis < 3; axis++) {
        s.grid[axis] = wl_or(s.grid[axis], 1);
        s.block[axis] = wl_or(s.block[axis], 1);
    }
    size_t kernel = s.kernel ? text_list_find(&run->kernels, s.kernel) : 0;
    if (kernel >= run->kernels.count)
        wl_fail(run, WL_INVALID, "%s launches %s, which is not among its `kernels`",
                run->variant->name, s.kernel ? s.kernel : "a kernel");
    if (run->checking || run->device != run->engine->device) // the other device is a tracer
        check_pointers(run, arguments);
    if (wl_failed(run) || !launch_check_shape(&run->limits, &s, &run->failure))
        return;
    // The largest launch speaks for the solve in the hardware columns.
    const wl_shape *largest = &run->largest_shape;
    if (!run->launched_kernel ||
        (double)s.grid[0] * s.grid[1] * s.grid[2] * s.block[0] >
            (double)largest->grid[0] * largest->grid[1] * largest->grid[2] * largest->block[0]) {
        run->largest_shape = s;
        run->largest_kernel = kernel;
        run->launched_kernel = true;
    }
    run->launches++;
    int index = timeline_open_span(run, "kernel", s.stream);
    run->device->ops->launch(run->device, run->module, kernel, &s, arguments, &run->failure);
    timeline_close_span(run, index);
}

void blas_queue(wl_run *run, const blas_call *call) {
    if (!run->device->ops->blas)
        wl_fail(run, WL_UNAVAILABLE, "cuBLAS needs a GPU");
    if (!run->device->ops->blas || !run_keep_going(run))
        return;
    run->launches++;
    int index = timeline_open_span(run, "cublas", 0);
    run->device->ops->blas(run->device, call, &run->failure);
    timeline_close_span(run, index);
}

void spmv_queue(wl_run *run, const spmv_call *call) {
    if (!run->device->ops->spmv)
        wl_fail(run, WL_UNAVAILABLE, "cuSPARSE needs a GPU");
    if (!run->device->ops->spmv || !run_keep_going(run))
        return;
    run->launches++;
    int index = timeline_open_span(run, "cusparse", 0);
    run->device->ops->spmv(run->device, call, &run->failure);
    timeline_close_span(run, index);
}

static bool buffer_holds(const buffer *b, const void *address) {
    return b->name && (uintptr_t)address - (uintptr_t)b->sides.device < b->bytes;
}

// The buffer whose device side holds an address, or NULL.
static const buffer *buffer_at(const wl_run *run, const void *address) {
    for (size_t i = 0; i < run->problem->array_count; i++)
        if (buffer_holds(&run->placement->buffers[i], address))
            return &run->placement->buffers[i];
    for (size_t i = 0; i < run->resource_count; i++)
        if (buffer_holds(&run->resources[i].buffer, address))
            return &run->resources[i].buffer;
    return NULL;
}

// Neither device would notice a few bytes too many, since allocations are rounded up.
static bool fits(wl_run *run, const char *action, const void *address, size_t bytes) {
    const buffer *b = buffer_at(run, address);
    size_t offset = b ? (uintptr_t)address - (uintptr_t)b->sides.device : 0;
    if (!b || bytes <= b->bytes - offset)
        return !wl_failed(run);
    if (offset)
        wl_fail(run, WL_INVALID, "%s %zu bytes of %s from byte %zu on, but it has %zu", action,
                bytes, b->name, offset, b->bytes);
    else
        wl_fail(run, WL_INVALID, "%s %zu bytes of %s, which has %zu", action, bytes, b->name,
                b->bytes);
    return false;
}

void wl_clear(wl_run *run, void *device_memory, size_t bytes) {
    if (bytes && fits(run, "wl_clear clears", device_memory, bytes))
        run->device->ops->fill(run->device, device_memory, 0, bytes, 0, &run->failure);
}

void wl_copy(wl_run *run, void *device_to, const void *device_from, size_t bytes) {
    if (bytes && fits(run, "wl_copy writes", device_to, bytes) &&
        fits(run, "wl_copy reads", device_from, bytes))
        run->device->ops->copy(run->device, device_to, device_from, bytes, &run->failure);
}

static void declare(wl_run *run, const buffer *b, buffer_contents contents) {
    if (run->device->ops->declare)
        run->device->ops->declare(run->device, b, contents);
}

static resource *find_resource(wl_run *run, const char *name, bool is_texture) {
    for (resource *r = run->resources; r < run->resources + run->resource_count; r++)
        if (r->is_texture == is_texture && text_equal(r->name, name))
            return r;
    if (run->resource_count == MOST_RESOURCES)
        wl_fail(run, WL_INVALID, "a solve has at most %d buffers and textures", MOST_RESOURCES);
    return NULL;
}

static const wl_buffer *named_buffer(wl_run *run, const char *name, size_t bytes,
                                     memory_mode mode) {
    resource *r = find_resource(run, name, false);
    if (r && (r->buffer.bytes < bytes || r->buffer.mode != mode))
        wl_fail(run, WL_INVALID, "%s was first asked for with another size or kind", name);
    if (wl_failed(run))
        return NULL;
    if (r)
        return &r->buffer.sides;
    device *d = run->device;
    if (!d->ops->admit(d, mode, bytes, &run->failure))
        return NULL;
    r = &run->resources[run->resource_count];
    *r = (resource){.name = text_copy(name), .buffer = {.mode = mode, .bytes = bytes}};
    r->buffer.name = r->name;
    void *pageable = mode == MEMORY_DEVICE ? aligned_alloc(256, (bytes / 256 + 1) * 256) : NULL;
    r->buffer.sides.host = pageable;
    if (mode == MEMORY_DEVICE && !pageable)
        wl_fail(run, WL_INVALID, "the host has no room for %s", name);
    if (wl_failed(run) || !d->ops->allocate(d, &r->buffer, &run->failure)) {
        free(pageable);
        free(r->name);
        return NULL;
    }
    run->resource_count++;
    if (mode == MEMORY_SCRATCH) {
        wl_clear(run, r->buffer.sides.device, bytes);
        solve_wait(run); // other streams may use it next
        declare(run, &r->buffer, CONTENTS_KEPT);
    } else if (mode == MEMORY_DEVICE || mode == MEMORY_PINNED) {
        declare(run, &r->buffer, CONTENTS_UNDEFINED);
    }
    return &r->buffer.sides;
}

void *wl_scratch(wl_run *run, const char *name, size_t bytes) {
    const wl_buffer *b = named_buffer(run, name, bytes, MEMORY_SCRATCH);
    return b ? b->device : NULL;
}

const wl_buffer *wl_modal_buffer(wl_run *run, const char *name, size_t bytes) {
    run->streams_data = true;
    return named_buffer(run, name, bytes, run->mode);
}

const wl_buffer *wl_pinned_buffer(wl_run *run, const char *name, size_t bytes) {
    return named_buffer(run, name, bytes, MEMORY_PINNED);
}

uint64_t wl_texture(wl_run *run, const char *input) {
    resource *r = find_resource(run, input, true);
    const array *a = r ? NULL : problem_array(run, input);
    if (a && (a->info.type != WL_FLOAT || a->info.role == WL_HOST_ONLY))
        wl_fail(run, WL_INVALID, "a texture needs an input of floats, which %s is not", input);
    else if (a && a->bytes / sizeof(float) > (size_t)run->limits.texture_elements)
        wl_fail(run, WL_INVALID, "a texture holds at most %" PRId64 " elements, and %s has %zu",
                run->limits.texture_elements, input, a->bytes / sizeof(float));
    uint64_t texture = r ? r->texture : 0;
    if (a && !wl_failed(run) &&
        run->device->ops->make_texture(run->device,
                                       &run->placement->buffers[a - run->problem->arrays], &texture,
                                       &run->failure))
        run->resources[run->resource_count++] =
            (resource){.name = text_copy(input), .is_texture = true, .texture = texture};
    return texture;
}

void solve_transfer(wl_run *run, const buffer *b, direction way, size_t offset, size_t bytes,
                    int stream) {
    if (!usable_stream(run, stream) || bytes == 0)
        return;
    if (offset > b->bytes || bytes > b->bytes - offset) {
        wl_fail(run, WL_INVALID,
                "a copy of %zu bytes from byte %zu on goes past the end of %s, which has %zu",
                bytes, offset, b->name, b->bytes);
        return;
    }
    bool moves = b->mode != MEMORY_ZERO_COPY && b->mode != MEMORY_MANAGED;
    int index =
        moves ? timeline_open_span(run, way == TO_DEVICE ? "copy-in" : "copy-out", stream) : -1;
    run->device->ops->transfer(run->device, b, way, offset, bytes, stream, &run->failure);
    timeline_close_span(run, index);
}

// A wl_buffer is the first member of its buffer.
void wl_upload(wl_run *run, const wl_buffer *sides, size_t offset, size_t bytes, int stream) {
    solve_transfer(run, (const buffer *)sides, TO_DEVICE, offset, bytes, stream);
}

void wl_download(wl_run *run, const wl_buffer *sides, size_t offset, size_t bytes, int stream) {
    solve_transfer(run, (const buffer *)sides, TO_HOST, offset, bytes, stream);
}

void wl_poison(wl_run *run, const wl_buffer *sides, int stream) {
    if (!usable_stream(run, stream))
        return;
    const buffer *b = (const buffer *)sides;
    if (b->mode == MEMORY_DEVICE || b->mode == MEMORY_PINNED) {
        run->device->ops->fill(run->device, sides->device, 0xff, b->bytes, stream, &run->failure);
        declare(run, b, CONTENTS_UNDEFINED);
    } else {
        memset(sides->host, 0xff, b->bytes);
        solve_transfer(run, b, TO_DEVICE, 0, b->bytes, stream);
    }
}

void wl_wait(wl_run *run, int stream) {
    if (!run_hosted(run))
        wl_fail(run, WL_INVALID, "%s waits for the device, so it must be WL_HOSTED",
                run->variant->name);
    if (usable_stream(run, stream))
        run->device->ops->wait(run->device, stream, &run->failure);
}

void solve_once(wl_run *run) {
    run->device->solves_repeat = true;
    run->launches = 0;
    run->launched_kernel = false;
    if (!wl_failed(run))
        run->variant->solve(run, &run->plan);
}

void solve_wait(wl_run *run) {
    if (!wl_failed(run))
        run->device->ops->wait(run->device, run_hosted(run) ? -1 : 0, &run->failure);
}

void solve_release(wl_run *run) {
    device *d = run->device;
    // Work may still be queued after a cancel or a refusal, and a fault in it outranks either.
    failure late = {0};
    if (run->failure.status != WL_FAULT && !d->ops->wait(d, -1, &late))
        run->failure = late;
    for (resource *r = run->resources; r < run->resources + run->resource_count; r++) {
        void *pageable = r->buffer.mode == MEMORY_DEVICE ? r->buffer.sides.host : NULL;
        if (r->is_texture)
            d->ops->drop_texture(d, r->texture);
        else
            d->ops->release(d, &r->buffer);
        free(pageable);
        free(r->name);
    }
    run->resource_count = 0;
}
