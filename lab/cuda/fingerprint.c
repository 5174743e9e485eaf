// Hashing a buffer where it lies, which is far quicker than reading it back to compare it.
#include "lab/cuda/card.h"
#include "lab/device/kernel.h"
#include <string.h>

enum { BLOCKS = 256, THREADS = 512 };

static bool open_fingerprint(card *c, failure *why) {
    kernel_source source = {"fingerprint.cu", embedded_text("lab/cuda/fingerprint.cu"), ""};
    text_list_add(&source.kernels, "fingerprint");
    kernel_source_complete(&source, NULL, NULL, why);
    if (!c->fingerprint)
        c->fingerprint = card_compile(&c->device, &source, why);
    kernel_source_release(&source);
    c->fingerprint_parts =
        (buffer){.mode = MEMORY_ZERO_COPY, .bytes = BLOCKS * sizeof(uint64_t), .name = "a hash"};
    return c->fingerprint && card_allocate(&c->device, &c->fingerprint_parts, why);
}

uint64_t card_fingerprint(device *d, const buffer *b) {
    card *c = (card *)d;
    failure why = {0};
    const wl_buffer *parts = &c->fingerprint_parts.sides;
    if (!parts->host && !open_fingerprint(c, &why))
        return 0;
    memset(parts->host, 0, c->fingerprint_parts.bytes);
    const wl_shape shape = {.grid = {BLOCKS, 1, 1}, .block = {THREADS, 1, 1}};
    const wl_argument arguments[] = {
        WL_ARG(b->sides.device), WL_ARG((int64_t)b->bytes), WL_ARG(parts->device), {0}};
    if (!card_launch(d, c->fingerprint, 0, &shape, arguments, &why) || !card_wait(d, 0, &why))
        return 0;
    uint64_t sum = 0;
    for (int block = 0; block < BLOCKS; block++)
        sum += ((const uint64_t *)parts->host)[block];
    return sum;
}

void card_close_fingerprint(card *c) {
    if (c->fingerprint)
        card_unload(&c->device, c->fingerprint);
    if (c->fingerprint_parts.sides.host)
        card_release(&c->device, &c->fingerprint_parts);
}
