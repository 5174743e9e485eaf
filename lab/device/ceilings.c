#include "lab/device/ceilings.h"

#include "lab/base/cache.h"
#include "lab/base/samples.h"
#include "lab/device/kernel.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { NOTHING, READ, FP32, FP64, LINK }; // the first four are the kernels' positions
enum { THREADS = 256, CHAINS = 8, LINK_BYTES = 32 << 20 };

typedef struct {
    device *device;
    module *module;
    buffer data, pinned;
    int64_t blocks;
    int rounds;
    failure *why;
} rig;

static void queue(rig *r, int test) {
    device *d = r->device;
    wl_shape shape = {.grid = {r->blocks, 1, 1}, .block = {THREADS, 1, 1}};
    int64_t count = (int64_t)(r->data.bytes / 16);
    void *memory = r->data.sides.device;
    const wl_argument none[] = {{0}};
    const wl_argument read[] = {WL_ARG(memory), WL_ARG(count), WL_ARG(memory), {0}};
    const wl_argument arithmetic[] = {WL_ARG(r->rounds), WL_ARG(0.75F), WL_ARG(memory), {0}};
    if (test == NOTHING)
        shape.grid[0] = shape.block[0] = 1;
    if (test == READ)
        shape.grid[0] = wl_ceil_div(count, 8 * THREADS);
    if (test == LINK)
        d->ops->transfer(d, &r->pinned, TO_DEVICE, 0, LINK_BYTES, 0, r->why);
    else
        d->ops->launch(d, r->module, (size_t)test, &shape,
                       test == NOTHING ? none
                       : test == READ  ? read
                                       : arithmetic,
                       r->why);
}

static double time_us(rig *r, int test, int batch) {
    device *d = r->device;
    queue(r, test);
    if (r->why->status != WL_OK || !d->ops->wait(d, 0, r->why) || !d->ops->begin_capture(d, r->why))
        return NAN;
    for (int i = 0; i < batch; i++)
        queue(r, test);
    graph *g = d->ops->end_capture(d, r->why);
    samples s = {0};
    for (double us; g && s.count < 7 && d->ops->time_graph(d, g, false, &us, r->why);)
        samples_add(&s, us / batch);
    if (g)
        d->ops->drop_graph(d, g);
    return samples_median(&s);
}

static double gflop_per_s(rig *r, int test, int rounds) {
    r->rounds = rounds;
    return 2.0 * CHAINS * rounds * THREADS * (double)r->blocks / time_us(r, test, 2) / 1e3;
}

static void measure(rig *r, ceilings *c) {
    device *d = r->device;
    // The data must dwarf the L2, and the start and end of the kernel.
    r->data = (buffer){.mode = MEMORY_SCRATCH, .bytes = (size_t)2 << 30, .name = "ceilings"};
    while (r->data.bytes > 4 * (size_t)d->limits.l2_bytes &&
           !d->ops->admit(d, MEMORY_SCRATCH, 2 * r->data.bytes, NULL))
        r->data.bytes /= 2;
    r->pinned = (buffer){.mode = MEMORY_PINNED, .bytes = LINK_BYTES, .name = "ceilings"};
    if (!d->ops->allocate(d, &r->data, r->why))
        return;
    if (d->ops->fill(d, r->data.sides.device, 0x3c, r->data.bytes, 0, r->why) &&
        d->ops->allocate(d, &r->pinned, r->why)) {
        memset(r->pinned.sides.host, 1, LINK_BYTES);
        c->read_gb_per_s = (double)r->data.bytes / time_us(r, READ, 4) / 1e3;
        c->fp32_gflop_per_s = gflop_per_s(r, FP32, 8192);
        c->fp64_gflop_per_s = gflop_per_s(r, FP64, 2048);
        c->link_gb_per_s = LINK_BYTES / time_us(r, LINK, 2) / 1e3;
        c->launch_us = time_us(r, NOTHING, 20);
        d->ops->release(d, &r->pinned);
    }
    d->ops->release(d, &r->data);
}

bool ceilings_get(device *d, bool afresh, ceilings *c, failure *why) {
    if (d->limits.emulated)
        return failure_set(why, WL_UNAVAILABLE, "the emulator has no ceilings: they need a GPU");
    char *defines = text_format("#define CHAINS %d\n", CHAINS);
    kernel_source source = {"ceilings.cu", embedded_text("lab/device/ceilings.cu"), defines};
    text_list_split(&source.kernels, "do_nothing read_memory multiply_add_32 multiply_add_64", " ");
    kernel_source_complete(&source, NULL, NULL, why);
    uint64_t key = text_hash_string(text_hash_string(source.hash, d->name), d->driver);
    key = text_hash(key, &d->limits.sms, sizeof d->limits.sms);

    size_t size = 0;
    char *cached = afresh ? NULL : cache_get(key, &size);
    *c = (ceilings){0};
    if (cached && size == sizeof *c) {
        memcpy(c, cached, size);
    } else {
        rig r = {d, d->ops->compile(d, &source, why), .blocks = 16 * d->limits.sms, .why = why};
        if (r.module) {
            measure(&r, c);
            d->ops->unload(d, r.module);
        }
        c->known = why->status == WL_OK;
        if (c->known)
            cache_put(key, c, sizeof *c);
    }
    free(cached);
    free(defines);
    kernel_source_release(&source);
    return c->known;
}
