#include "lab/program/runtime/properties.h"

#include "lab/program/runtime/allocations.h"
#include "lab/program/runtime/streams.h"
#include <unistd.h>

enum { BUS_BITS = 5120 };

static struct {
    unsigned flags;
    cudaFuncCache cache;
} chosen;

int card_capability(const card_model *card) {
    const wl_limits *l = &card->limits;
    return l->cluster_blocks              ? 90
           : l->threads_per_sm == 1536    ? 86
           : l->shared_per_sm > 100 << 10 ? 80
                                          : 75;
}

size_t device_memory_bytes(void) { return (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)getpagesize(); }

cudaError_t check_device(int number) {
    return number ? refuse(cudaErrorInvalidDevice, "there is only device 0, and no %d", number)
                  : cudaSuccess;
}

static cudaDeviceProp properties(void) {
    const card_model *card = &runtime.card;
    const wl_limits *l = &card->limits;
    cudaDeviceProp p = {
        .totalGlobalMem = device_memory_bytes(),
        .sharedMemPerBlock = 48 << 10,
        .sharedMemPerBlockOptin = (size_t)l->shared_per_block,
        .sharedMemPerMultiprocessor = (size_t)l->shared_per_sm,
        .reservedSharedMemPerBlock = (size_t)(l->shared_per_sm - l->shared_per_block),
        .memPitch = INT32_MAX,
        .totalConstMem = 64 << 10,
        .textureAlignment = 512,
        .texturePitchAlignment = 32,
        .surfaceAlignment = 512,
        .regsPerBlock = 65536,
        .regsPerMultiprocessor = l->registers_per_sm,
        .warpSize = WARP_LANES,
        .maxThreadsPerBlock = l->threads_per_block,
        .maxThreadsPerMultiProcessor = l->threads_per_sm,
        .maxBlocksPerMultiProcessor = l->blocks_per_sm,
        .maxThreadsDim = {1024, 1024, 64},
        .maxGridSize = {INT32_MAX, 65535, 65535},
        .maxTexture1D = 131072,
        .maxTexture1DLinear = (int)l->texture_elements,
        .maxTexture2D = {131072, 65536},
        .maxTexture3D = {16384, 16384, 16384},
        .maxTexture1DLayered = {32768, 2048},
        .maxTexture2DLayered = {32768, 32768, 2048},
        .major = card_capability(card) / 10,
        .minor = card_capability(card) % 10,
        .multiProcessorCount = l->sms,
        .clockRate = (int)(card->clock_ghz * 1e6),
        // Programs work out a peak from these two, and then get the card's measured bandwidth.
        .memoryBusWidth = BUS_BITS,
        .memoryClockRate = (int)(card->memory_gb_per_s * 1e6 / 2 / (BUS_BITS / 8.0)),
        .l2CacheSize = (int)l->l2_bytes,
        .persistingL2CacheMaxSize = card_capability(card) >= 80 ? (int)(l->l2_bytes / 8 * 5) : 0,
        .accessPolicyMaxWindowSize = card_capability(card) >= 80 ? 128 << 20 : 0,
        .singleToDoublePrecisionPerfRatio =
            (int)(card->fp32_gflop_per_s / card->fp64_gflop_per_s + 0.5),
        .asyncEngineCount = 3,
        .cooperativeLaunch = l->cooperative,
    };
    p.deviceOverlap = p.canMapHostMemory = p.concurrentKernels = p.unifiedAddressing = 1;
    p.streamPrioritiesSupported = p.globalL1CacheSupported = p.localL1CacheSupported = 1;
    p.managedMemory = p.concurrentManagedAccess = p.computePreemptionSupported = 1;
    p.canUseHostPointerForRegisteredMem = p.memoryPoolsSupported = 1;
    snprintf(p.name, sizeof p.name, "%s (emulated)", card->device);
    return p;
}

#define ATTRIBUTE_CASE(name, number, expression)                                                   \
    case name:                                                                                     \
        return GIVE(value, (int)(expression));
static cudaError_t give_attribute(int *value, cudaDeviceAttr attribute) {
    cudaDeviceProp p = properties();
    switch (attribute) { EMULATOR_ATTRIBUTES(ATTRIBUTE_CASE) }
    return cudaErrorInvalidValue;
}

cudaError_t cudaGetDeviceCount(int *count) { return CALL(GIVE(count, 1)); }
cudaError_t cudaGetDevice(int *number) { return CALL(GIVE(number, 0)); }
cudaError_t cudaSetDevice(int number) { return CALL(check_device(number)); }
cudaError_t cudaChooseDevice(int *number, const cudaDeviceProp *wanted) {
    return CALL(wanted ? GIVE(number, 0) : cudaErrorInvalidValue);
}
cudaError_t cudaGetDeviceProperties(cudaDeviceProp *all, int number) {
    return CALL(check_device(number) ?: GIVE(all, properties()));
}
cudaError_t cudaDeviceGetAttribute(int *value, cudaDeviceAttr attribute, int number) {
    return CALL(check_device(number) ?: give_attribute(value, attribute));
}
cudaError_t cudaDriverGetVersion(int *version) { return GIVE(version, CUDART_VERSION); }
cudaError_t cudaRuntimeGetVersion(int *version) { return GIVE(version, CUDART_VERSION); }

cudaError_t cudaSetDeviceFlags(unsigned flags) { return CALL((chosen.flags = flags, cudaSuccess)); }
cudaError_t cudaGetDeviceFlags(unsigned *flags) { return CALL(GIVE(flags, chosen.flags)); }
cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache choice) {
    return CALL((chosen.cache = choice, cudaSuccess));
}
cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache *choice) {
    return CALL(GIVE(choice, chosen.cache));
}
cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig choice) {
    return CALL(choice > cudaSharedMemBankSizeEightByte ? cudaErrorInvalidValue : cudaSuccess);
}
cudaError_t cudaDeviceGetSharedMemConfig(cudaSharedMemConfig *choice) {
    return CALL(GIVE(choice, cudaSharedMemBankSizeFourByte));
}
cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
    return CALL(GIVE(device_limit(limit), value) ? cudaErrorUnsupportedLimit : cudaSuccess);
}
cudaError_t cudaDeviceGetLimit(size_t *value, cudaLimit limit) {
    return CALL(device_limit(limit) ? GIVE(value, *device_limit(limit))
                                    : cudaErrorUnsupportedLimit);
}
cudaError_t cudaDeviceGetStreamPriorityRange(int *least, int *greatest) {
    (void)GIVE(least, 0), (void)GIVE(greatest, -5);
    return CALL(cudaSuccess);
}

cudaError_t cudaDeviceCanAccessPeer(int *can, int number, int peer) {
    return CALL(check_device(number) ?: check_device(peer) ?: GIVE(can, 0));
}
cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned flags) {
    (void)flags;
    return CALL(check_device(peer) ?: cudaErrorInvalidDevice);
}
cudaError_t cudaDeviceDisablePeerAccess(int peer) {
    return CALL(check_device(peer) ?: cudaErrorPeerAccessNotEnabled);
}
cudaError_t cudaProfilerStart(void) { return CALL(cudaSuccess); }
cudaError_t cudaProfilerStop(void) { return CALL(cudaSuccess); }

cudaError_t cudaDeviceReset(void) {
    call_begin((uintptr_t)__builtin_return_address(0));
    streams_wait_all();
    context_restore();
    // To free one may shorten the list.
    size_t count;
    allocation *all = allocations_all(&count);
    for (size_t i = count; i > 0; i--)
        if (i <= count && !all[i - 1].freed) {
            allocation_free(&all[i - 1]);
            all = allocations_all(&count);
        }
    return call_end(cudaSuccess);
}
