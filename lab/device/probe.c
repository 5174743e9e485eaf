#include "lab/device/probe.h"

#include "lab/base/samples.h"
#include "lab/device/kernel.h"
#include <math.h>
#include <string.h>

void probe_open(probe *p, device *d, const char *file, const char *kernels, failure *why) {
    *p = (probe){d, why, {basename(file), embedded_text(file), ""}};
    text_list_split(&p->source.kernels, kernels, " ");
    kernel_source_complete(&p->source, NULL, NULL, why);
}

bool probe_start(probe *p) {
    device *d = p->device;
    // The data must dwarf the L2, and the start and end of a kernel.
    p->data = (buffer){.mode = MEMORY_SCRATCH, .bytes = (size_t)2 << 30, .name = "the probes"};
    while (p->data.bytes > 4 * (size_t)d->limits.l2_bytes &&
           !d->ops->admit(d, MEMORY_SCRATCH, 2 * p->data.bytes, NULL))
        p->data.bytes /= 2;
    p->pinned = (buffer){.mode = MEMORY_PINNED, .bytes = PROBE_PINNED_BYTES, .name = "the probes"};
    if (!(p->module = d->ops->compile(d, &p->source, p->why)) ||
        !d->ops->allocate(d, &p->data, p->why) || !d->ops->allocate(d, &p->pinned, p->why))
        return false;
    memset(p->pinned.sides.host, 1, PROBE_PINNED_BYTES);
    return d->ops->fill(d, p->data.sides.device, 0x3c, p->data.bytes, 0, p->why);
}

void probe_close(probe *p) {
    device *d = p->device;
    if (p->pinned.sides.device)
        d->ops->release(d, &p->pinned);
    if (p->data.sides.device)
        d->ops->release(d, &p->data);
    if (p->module)
        d->ops->unload(d, p->module);
    kernel_source_release(&p->source);
}

void probe_queue(probe *p, probe_work w) {
    device *d = p->device;
    char *data = w.data ? w.data : p->data.sides.device;
    wl_shape shape = {.grid = {w.blocks, 1, 1},
                      .block = {w.threads, 1, 1},
                      .shared_bytes = w.shared_bytes,
                      .early = w.early};
    if (p->why->status != WL_OK)
        return;
    if (w.kind == PROBE_TRANSFER)
        d->ops->transfer(d, w.moved, w.way, 0, (size_t)w.count, 0, p->why);
    else if (w.kind == PROBE_FILL)
        d->ops->fill(d, data, 0x3c, (size_t)w.count, 0, p->why);
    else if (w.kind == PROBE_COPY)
        d->ops->copy(d, data, data + w.count, (size_t)w.count, p->why);
    else
        d->ops->launch(d, p->module, text_list_find(&p->source.kernels, w.kernel), &shape,
                       (wl_argument[]){WL_ARG(data), WL_ARG(w.count), WL_ARG(w.rounds), {0}},
                       p->why);
}

double probe_time_us(probe *p, probe_work work, int batch, bool cold) {
    device *d = p->device;
    probe_queue(p, work);
    if (p->why->status != WL_OK || !d->ops->wait(d, 0, p->why) || !d->ops->begin_capture(d, p->why))
        return NAN;
    for (int i = 0; i < batch; i++)
        probe_queue(p, work);
    graph *g = d->ops->end_capture(d, p->why);
    samples s = {0};
    for (double us; g && s.count < 7 && d->ops->time_graph(d, g, cold, &us, p->why);)
        samples_add(&s, us / batch);
    if (g)
        d->ops->drop_graph(d, g);
    return samples_median(&s);
}
