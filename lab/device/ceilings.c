#include "lab/device/ceilings.h"

#include "lab/base/cache.h"
#include "lab/device/probe.h"
#include <stdlib.h>
#include <string.h>

enum { THREADS = 256, CHAINS = 8 }; // as in ceilings.cu

static double gflop_per_s(probe *p, const char *kernel, int rounds) {
    probe_work work = {kernel, 16 * p->device->limits.sms, THREADS, .rounds = rounds};
    return 2.0 * CHAINS * rounds * THREADS * (double)work.blocks /
           probe_time_us(p, work, 2, false) / 1e3;
}

static void measure(probe *p, ceilings *c) {
    int64_t quads = (int64_t)p->data.bytes / 16;
    probe_work read = {"read_memory", wl_ceil_div(quads, 8 * THREADS), THREADS, quads};
    probe_work copy = {.kind = PROBE_TRANSFER, .count = PROBE_PINNED_BYTES, .moved = &p->pinned};
    c->read_gb_per_s = (double)p->data.bytes / probe_time_us(p, read, 4, false) / 1e3;
    c->fp32_gflop_per_s = gflop_per_s(p, "multiply_add_32", 8192);
    c->fp64_gflop_per_s = gflop_per_s(p, "multiply_add_64", 2048);
    c->link_gb_per_s = PROBE_PINNED_BYTES / probe_time_us(p, copy, 2, false) / 1e3;
    c->launch_us = probe_time_us(p, (probe_work){"do_nothing", 1, 1}, 20, false);
}

bool ceilings_get(device *d, bool afresh, ceilings *c, failure *why) {
    if (d->limits.emulated)
        return failure_set(why, WL_UNAVAILABLE, "the emulator has no ceilings: they need a GPU");
    probe p;
    probe_open(&p, d, "lab/device/ceilings.cu",
               "do_nothing read_memory multiply_add_32 multiply_add_64", why);
    uint64_t key = text_hash_string(text_hash_string(p.source.hash, d->name), d->driver);
    key = text_hash(key, &d->limits.sms, sizeof d->limits.sms);

    size_t size = 0;
    char *cached = afresh ? NULL : cache_get(key, &size);
    *c = (ceilings){0};
    if (cached && size == sizeof *c) {
        memcpy(c, cached, size);
    } else {
        if (probe_start(&p))
            measure(&p, c);
        c->known = why->status == WL_OK;
        if (c->known)
            cache_put(key, c, sizeof *c);
    }
    free(cached);
    probe_close(&p);
    return c->known;
}
