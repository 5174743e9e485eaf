// The five memory modes on a card.
#include "lab/cuda/card.h"

static bool is_managed(memory_mode mode) {
    return mode == MEMORY_MANAGED || mode == MEMORY_PREFETCHED;
}

static CUdeviceptr address(const void *pointer) { return (CUdeviceptr)(uintptr_t)pointer; }

bool card_admit(device *d, memory_mode mode, size_t bytes, failure *why) {
    card *c = (card *)d;
    if (is_managed(mode) && !c->managed_allowed)
        return failure_set(why, WL_UNAVAILABLE,
                           "WARPLAB_NO_MANAGED turns managed memory off on this machine");
    if (is_managed(mode) && !c->has_managed)
        return failure_set(why, WL_UNAVAILABLE, "this card has no managed memory");
    if (mode == MEMORY_PREFETCHED && d->exclusive_managed)
        return failure_set(why, WL_UNAVAILABLE, "this system cannot prefetch managed memory");
    // Asking what is free costs more than a small allocation, which can fail by itself.
    if (mode == MEMORY_ZERO_COPY || (mode == MEMORY_SCRATCH && bytes < 1 << 20))
        return true;
    size_t available = 0, total = 0;
    if (!card_check(c, c->cu.memory_info(&available, &total), "the card's memory is unknown", why))
        return false;
    // The driver would grant more managed memory than is free, which can hang the card. It also
    // counts a managed buffer as free until its pages have moved.
    size_t needed = bytes + (is_managed(mode) ? c->managed_bytes : 0);
    return needed <= available || failure_set(why, WL_INVALID,
                                              "this size does not fit: it needs %.3g GiB of the "
                                              "card's memory, and %.3g GiB is free",
                                              (double)needed / 0x1p30, (double)available / 0x1p30);
}

bool card_allocate(device *d, buffer *b, failure *why) {
    card *c = (card *)d;
    size_t bytes = b->bytes ? b->bytes : 1;
    CUdeviceptr on_card = 0;
    void *pinned = NULL;
    CUresult result = CUDA_SUCCESS;
    if (is_managed(b->mode) && !card_admit(d, b->mode, bytes, why))
        return false;
    if (b->mode == MEMORY_PINNED || b->mode == MEMORY_ZERO_COPY)
        result = c->cu.allocate_host(&pinned, bytes, CU_MEMHOSTALLOC_DEVICEMAP);
    if (result == CUDA_SUCCESS && b->mode == MEMORY_ZERO_COPY)
        result = c->cu.map_host(&on_card, pinned, 0);
    else if (result == CUDA_SUCCESS && is_managed(b->mode))
        result = c->cu.allocate_managed(&on_card, bytes, CU_MEM_ATTACH_GLOBAL);
    else if (result == CUDA_SUCCESS)
        result = c->cu.allocate(&on_card, bytes);
    if (result != CUDA_SUCCESS) {
        if (pinned)
            c->cu.release_host(pinned);
        char what[128];
        snprintf(what, sizeof what, "there is no room for %s (%.3g GiB)", b->name,
                 (double)bytes / 0x1p30);
        return card_check(c, result, what, why);
    }
    b->sides.device = (void *)(uintptr_t)on_card;
    if (b->mode != MEMORY_DEVICE)
        b->sides.host = is_managed(b->mode) ? b->sides.device : pinned;
    c->managed_bytes += is_managed(b->mode) ? b->bytes : 0;
    return true;
}

void card_release(device *d, buffer *b) {
    card *c = (card *)d;
    if (b->mode != MEMORY_ZERO_COPY)
        c->cu.release(address(b->sides.device));
    if (b->mode == MEMORY_PINNED || b->mode == MEMORY_ZERO_COPY)
        c->cu.release_host(b->sides.host);
    c->managed_bytes -= is_managed(b->mode) ? b->bytes : 0;
}

bool card_transfer(device *d, const buffer *b, direction way, size_t offset, size_t bytes,
                   int stream, failure *why) {
    card *c = (card *)d;
    if (bytes == 0 || b->mode == MEMORY_ZERO_COPY || b->mode == MEMORY_MANAGED)
        return true;
    CUdeviceptr on_card = address(b->sides.device) + offset;
    char *on_host = (char *)b->sides.host + offset;
    CUstream s = c->streams[stream];
    CUresult result =
        b->mode == MEMORY_PREFETCHED
            ? c->cu.prefetch(on_card, bytes, way == TO_DEVICE ? c->id : CU_DEVICE_CPU, s)
        : way == TO_DEVICE ? c->cu.upload(on_card, on_host, bytes, s)
                           : c->cu.download(on_host, on_card, bytes, s);
    return card_check(c, result, "a copy failed", why);
}

bool card_fill(device *d, void *to, int byte, size_t bytes, int stream, failure *why) {
    card *c = (card *)d;
    return card_check(c, c->cu.fill(address(to), (unsigned char)byte, bytes, c->streams[stream]),
                      "clearing memory failed", why);
}

bool card_copy(device *d, void *to, const void *from, size_t bytes, failure *why) {
    card *c = (card *)d;
    return card_check(c, c->cu.copy(address(to), address(from), bytes, c->streams[0]),
                      "a copy failed", why);
}

bool card_make_texture(device *d, const buffer *floats, uint64_t *texture, failure *why) {
    card *c = (card *)d;
    CUDA_RESOURCE_DESC memory = {.resType = CU_RESOURCE_TYPE_LINEAR,
                                 .res.linear = {.devPtr = address(floats->sides.device),
                                                .format = CU_AD_FORMAT_FLOAT,
                                                .numChannels = 1,
                                                .sizeInBytes = floats->bytes}};
    CUtexObject object = 0;
    CUresult result = c->cu.texture_create(&object, &memory, &(CUDA_TEXTURE_DESC){0}, NULL);
    *texture = object;
    return card_check(c, result, "the texture was refused", why);
}

void card_drop_texture(device *d, uint64_t texture) { ((card *)d)->cu.texture_destroy(texture); }
