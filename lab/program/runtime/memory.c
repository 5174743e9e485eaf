// The calls that allocate and free memory, and that tell about it.
#include "lab/base/host_memory.h"
#include "lab/program/runtime/guard.h"
#include "lab/program/runtime/properties.h"
#include "lab/program/runtime/report.h"
#include "lab/program/runtime/streams.h"

enum { PITCH_BYTES = 512, LARGE_BYTES = 64 << 20 };

static __thread const char *next_name;
void emulator_name_array(const char *name) { next_name = name; }

static cudaError_t make(void **pointer, size_t bytes, cudaMemoryType type) {
    const char *name = next_name ? next_name : "an array";
    next_name = NULL;
    if (!pointer)
        return refuse(cudaErrorInvalidValue,
                      "the first argument is null; it must be the address of a pointer, as in &x");
    *pointer = NULL;
    if (!bytes)
        return cudaSuccess;
    failure why = {0};
    if (bytes > LARGE_BYTES && !host_memory_admit((double)bytes, &why))
        return refuse(cudaErrorMemoryAllocation, "%s", why.text);
    allocation *a = allocation_make(type, bytes, name);
    if (!a)
        return refuse(cudaErrorMemoryAllocation, "there is no room for %zu bytes", bytes);
    // It holds zeros, as it often does on a card, but nothing promises that.
    if (type == cudaMemoryTypeDevice && runtime.watch >= WATCH_SAMPLE &&
        !runtime.host_runs_device_code)
        a->region.contents = CONTENTS_UNDEFINED;
    if (runtime.host_runs_device_code)
        guard_open();
    *pointer = a->region.start;
    return cudaSuccess;
}

static cudaError_t make_pitched(void **pointer, size_t *pitch, size_t width, size_t height) {
    size_t rounded = (width + PITCH_BYTES - 1) / PITCH_BYTES * PITCH_BYTES, bytes;
    if (__builtin_mul_overflow(rounded, height, &bytes))
        return cudaErrorMemoryAllocation;
    return GIVE(pitch, rounded) ?: make(pointer, bytes, cudaMemoryTypeDevice);
}

cudaError_t cudaMalloc(void **pointer, size_t bytes) {
    if (block_running())
        return (*pointer = device_malloc(bytes)) ? cudaSuccess : cudaErrorMemoryAllocation;
    return CALL(make(pointer, bytes, cudaMemoryTypeDevice));
}
cudaError_t cudaMallocAsync(void **pointer, size_t bytes, cudaStream_t stream) {
    return CALL(stream_check(stream) ?: make(pointer, bytes, cudaMemoryTypeDevice));
}
cudaError_t cudaMallocPitch(void **pointer, size_t *pitch, size_t width, size_t height) {
    return CALL(make_pitched(pointer, pitch, width, height));
}
cudaError_t cudaMalloc3D(cudaPitchedPtr *pointer, cudaExtent extent) {
    return CALL(GIVE(pointer, make_cudaPitchedPtr(NULL, 0, extent.width, extent.height))
                    ?: make_pitched(&pointer->ptr, &pointer->pitch, extent.width,
                                    extent.height * extent.depth));
}
cudaError_t cudaMallocManaged(void **pointer, size_t bytes, unsigned flags) {
    (void)flags;
    return CALL(make(pointer, bytes, cudaMemoryTypeManaged));
}
cudaError_t cudaMallocHost(void **pointer, size_t bytes) {
    return CALL(make(pointer, bytes, cudaMemoryTypeHost));
}
cudaError_t cudaHostAlloc(void **pointer, size_t bytes, unsigned flags) {
    (void)flags;
    return CALL(make(pointer, bytes, cudaMemoryTypeHost));
}

static cudaError_t release(void *pointer, bool pinned) {
    allocation *a = allocation_at(pointer);
    if (!pointer)
        return cudaSuccess;
    if (!a || a->registered || a->region.start != pointer)
        return refuse(cudaErrorInvalidValue, "frees a pointer that %s did not give",
                      pinned ? "cudaMallocHost" : "cudaMalloc");
    if (a->freed) {
        report_mistake((mistake){FAULT_USE_AFTER_FREE, runtime.caller},
                       "frees %s, which line %d has freed", a->region.name,
                       place_of(a->freed_at).line);
        return refuse(cudaErrorInvalidValue, "frees %s again", a->region.name);
    }
    if (pinned != (a->type == cudaMemoryTypeHost))
        return refuse(cudaErrorInvalidValue, "%s has to be freed by %s", a->region.name,
                      pinned ? "cudaFree" : "cudaFreeHost");
    allocation_free(a);
    return cudaSuccess;
}

cudaError_t cudaFree(void *pointer) {
    if (block_running())
        return device_free(pointer), cudaSuccess;
    return CALL((pointer ? streams_wait_all() : cudaSuccess) ?: release(pointer, false));
}
cudaError_t cudaFreeHost(void *pointer) {
    return CALL(streams_wait_all() ?: release(pointer, true));
}
// A graph keeps what it has allocated, since it may run again.
cudaError_t cudaFreeAsync(void *pointer, cudaStream_t stream) {
    return CALL(stream_check(stream)
                    ?: stream_captures(stream) ? cudaSuccess
                                               : release(pointer, false));
}

static cudaError_t register_memory(void *pointer, size_t bytes) {
    if (!pointer || !bytes)
        return cudaErrorInvalidValue;
    if (allocation_at(pointer))
        return cudaErrorHostMemoryAlreadyRegistered;
    allocation_register(pointer, bytes);
    return cudaSuccess;
}

static cudaError_t unregister_memory(void *pointer) {
    allocation *a = allocation_at(pointer);
    if (!a || !a->registered)
        return cudaErrorHostMemoryNotRegistered;
    allocation_free(a);
    return cudaSuccess;
}

cudaError_t cudaHostRegister(void *pointer, size_t bytes, unsigned flags) {
    (void)flags;
    return CALL(register_memory(pointer, bytes));
}
cudaError_t cudaHostUnregister(void *pointer) { return CALL(unregister_memory(pointer)); }

static cudaMemoryType type_of(const void *pointer) {
    const allocation *a = allocation_at(pointer);
    const symbol *s = a ? NULL : symbol_holding(program_symbols(), pointer);
    return a && !a->freed              ? a->type
           : s && symbol_is_managed(s) ? cudaMemoryTypeManaged
           : s && s->on_device         ? cudaMemoryTypeDevice
                                       : cudaMemoryTypeUnregistered;
}

cudaError_t cudaHostGetDevicePointer(void **pointer, void *host, unsigned flags) {
    (void)flags;
    return CALL(type_of(host) ? GIVE(pointer, host)
                              : refuse(cudaErrorInvalidValue, "the host's memory is not pinned"));
}

static cudaPointerAttributes describe(void *pointer) {
    cudaMemoryType type = type_of(pointer);
    return (cudaPointerAttributes){type, type ? 0 : cudaInvalidDeviceId, type ? pointer : NULL,
                                   type == cudaMemoryTypeDevice ? NULL : pointer};
}
cudaError_t cudaPointerGetAttributes(cudaPointerAttributes *attributes, const void *pointer) {
    return CALL(GIVE(attributes, describe((void *)pointer)));
}

cudaError_t cudaMemGetInfo(size_t *unused, size_t *total) {
    size_t all = device_memory_bytes();
    return CALL(GIVE(total, all)
                    ?: GIVE(unused, all > allocated_bytes() ? all - allocated_bytes() : 0));
}

// ---- Hints, which change nothing here ----

static cudaError_t check_managed(const void *pointer) {
    return type_of(pointer) == cudaMemoryTypeManaged
               ? cudaSuccess
               : refuse(cudaErrorInvalidValue, "the memory is not managed");
}

cudaError_t cudaMemPrefetchAsync(const void *pointer, size_t bytes, cudaMemLocation to,
                                 unsigned flags, cudaStream_t stream) {
    (void)bytes, (void)to, (void)flags;
    return CALL(stream_check(stream) ?: check_managed(pointer));
}
cudaError_t cudaMemAdvise(const void *pointer, size_t bytes, cudaMemoryAdvise advice,
                          cudaMemLocation where) {
    (void)bytes, (void)advice, (void)where;
    return CALL(check_managed(pointer));
}
cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void *pointer, size_t bytes,
                                     unsigned flags) {
    (void)bytes, (void)flags;
    return CALL(stream_check(stream) ?: check_managed(pointer));
}
cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t *pool, int number) {
    return CALL(check_device(number) ?: GIVE(pool, (cudaMemPool_t)&runtime));
}
cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void *value) {
    (void)attribute;
    return CALL(pool && value ? cudaSuccess : cudaErrorInvalidValue);
}
