// Times small kernels and copies on a GPU, as a hot solve is timed. After the first failure every
// call does nothing, and every time is NaN.
#pragma once
#include "lab/device/device.h"

typedef struct {
    device *device;
    failure *why;
    kernel_source source;
    module *module;
    buffer data;   // on the card, and much larger than its L2
    buffer pinned; // PROBE_PINNED_BYTES on each side
} probe;

enum { PROBE_PINNED_BYTES = 32 << 20 };

// Gathers an embedded file, whose kernels all take (char *data, long long count, int rounds).
void probe_open(probe *p, device *d, const char *file, const char *kernels, failure *why);
bool probe_start(probe *p); // compiles and allocates
void probe_close(probe *p);

// One piece of work: a launch, or else a copy or fill of `count` bytes.
typedef struct {
    const char *kernel;
    int64_t blocks, threads, count;
    int rounds;
    size_t shared_bytes;
    bool early;
    void *data; // NULL for the probe's own
    enum { PROBE_LAUNCH, PROBE_TRANSFER, PROBE_FILL, PROBE_COPY } kind;
    const buffer *moved; // by a PROBE_TRANSFER
    direction way;
} probe_work;

void probe_queue(probe *p, probe_work work);
// The median time of one, in a graph of `batch`.
double probe_time_us(probe *p, probe_work work, int batch, bool cold);
