// The types and constants of CUDA's runtime, with NVIDIA's names and numbers. It is both C and C++,
// and warplab's own runtime includes it too.
#pragma once
#include <stddef.h>

#define CUDART_VERSION 13000
#define CUDA_VERSION CUDART_VERSION
#define CUDARTAPI
#define CUDART_CB

// clang-format off
#define EMULATOR_ERRORS(X)                                                                         \
    X(cudaSuccess, 0, "no error")                                                                  \
    X(cudaErrorInvalidValue, 1, "invalid argument")                                                \
    X(cudaErrorMemoryAllocation, 2, "out of memory")                                               \
    X(cudaErrorInitializationError, 3, "initialization error")                                     \
    X(cudaErrorCudartUnloading, 4, "driver shutting down")                                         \
    X(cudaErrorInvalidConfiguration, 9, "invalid configuration argument")                          \
    X(cudaErrorInvalidPitchValue, 12, "invalid pitch argument")                                    \
    X(cudaErrorInvalidSymbol, 13, "invalid device symbol")                                         \
    X(cudaErrorInvalidHostPointer, 16, "invalid host pointer")                                     \
    X(cudaErrorInvalidDevicePointer, 17, "invalid device pointer")                                 \
    X(cudaErrorInvalidMemcpyDirection, 21, "invalid copy direction for memcpy")                    \
    X(cudaErrorInsufficientDriver, 35, "CUDA driver version is insufficient for CUDA runtime version") \
    X(cudaErrorDevicesUnavailable, 46, "CUDA-capable device(s) is/are busy or unavailable")        \
    X(cudaErrorMissingConfiguration, 52, "__global__ function call is not configured")             \
    X(cudaErrorInvalidDeviceFunction, 98, "invalid device function")                               \
    X(cudaErrorNoDevice, 100, "no CUDA-capable device is detected")                                \
    X(cudaErrorInvalidDevice, 101, "invalid device ordinal")                                       \
    X(cudaErrorNoKernelImageForDevice, 209, "no kernel image is available for execution on the device") \
    X(cudaErrorUnsupportedLimit, 215, "limit is not supported on this architecture")               \
    X(cudaErrorInvalidResourceHandle, 400, "invalid resource handle")                              \
    X(cudaErrorIllegalState, 401, "the operation cannot be performed in the present state")        \
    X(cudaErrorNotReady, 600, "device not ready")                                                  \
    X(cudaErrorIllegalAddress, 700, "an illegal memory access was encountered")                    \
    X(cudaErrorLaunchOutOfResources, 701, "too many resources requested for launch")               \
    X(cudaErrorLaunchTimeout, 702, "the launch timed out and was terminated")                      \
    X(cudaErrorPeerAccessAlreadyEnabled, 704, "peer access is already enabled")                    \
    X(cudaErrorPeerAccessNotEnabled, 705, "peer access has not been enabled")                      \
    X(cudaErrorAssert, 710, "device-side assert triggered")                                        \
    X(cudaErrorHostMemoryAlreadyRegistered, 712, "part or all of the requested memory range is already mapped") \
    X(cudaErrorHostMemoryNotRegistered, 713, "pointer does not correspond to a registered memory region") \
    X(cudaErrorIllegalInstruction, 715, "an illegal instruction was encountered")                  \
    X(cudaErrorMisalignedAddress, 716, "misaligned address")                                       \
    X(cudaErrorLaunchFailure, 719, "unspecified launch failure")                                   \
    X(cudaErrorCooperativeLaunchTooLarge, 720, "too many blocks in cooperative launch")            \
    X(cudaErrorNotPermitted, 800, "operation not permitted")                                       \
    X(cudaErrorNotSupported, 801, "operation not supported")                                       \
    X(cudaErrorStreamCaptureUnsupported, 900, "operation not permitted when stream is capturing")  \
    X(cudaErrorStreamCaptureInvalidated, 901, "operation failed due to a previous error during capture") \
    X(cudaErrorGraphExecUpdateFailure, 910, "the graph update was not performed")                  \
    X(cudaErrorUnknown, 999, "unknown error")
#define EMULATOR_ENUMERATOR(name, number, text) name = (number),
typedef enum cudaError { EMULATOR_ERRORS(EMULATOR_ENUMERATOR) } cudaError_t;

// With each, its value from `cudaDeviceProp p`.
#define EMULATOR_ATTRIBUTES(X)                                                                     \
    X(cudaDevAttrMaxThreadsPerBlock, 1, p.maxThreadsPerBlock)                                      \
    X(cudaDevAttrMaxBlockDimX, 2, p.maxThreadsDim[0])                                              \
    X(cudaDevAttrMaxBlockDimY, 3, p.maxThreadsDim[1])                                              \
    X(cudaDevAttrMaxBlockDimZ, 4, p.maxThreadsDim[2])                                              \
    X(cudaDevAttrMaxGridDimX, 5, p.maxGridSize[0])                                                 \
    X(cudaDevAttrMaxGridDimY, 6, p.maxGridSize[1])                                                 \
    X(cudaDevAttrMaxGridDimZ, 7, p.maxGridSize[2])                                                 \
    X(cudaDevAttrMaxSharedMemoryPerBlock, 8, p.sharedMemPerBlock)                                  \
    X(cudaDevAttrTotalConstantMemory, 9, p.totalConstMem)                                          \
    X(cudaDevAttrWarpSize, 10, p.warpSize)                                                         \
    X(cudaDevAttrMaxPitch, 11, p.memPitch)                                                         \
    X(cudaDevAttrMaxRegistersPerBlock, 12, p.regsPerBlock)                                         \
    X(cudaDevAttrClockRate, 13, p.clockRate)                                                       \
    X(cudaDevAttrTextureAlignment, 14, p.textureAlignment)                                         \
    X(cudaDevAttrGpuOverlap, 15, p.deviceOverlap)                                                  \
    X(cudaDevAttrMultiProcessorCount, 16, p.multiProcessorCount)                                   \
    X(cudaDevAttrKernelExecTimeout, 17, p.kernelExecTimeoutEnabled)                                \
    X(cudaDevAttrIntegrated, 18, p.integrated)                                                     \
    X(cudaDevAttrCanMapHostMemory, 19, p.canMapHostMemory)                                         \
    X(cudaDevAttrComputeMode, 20, p.computeMode)                                                   \
    X(cudaDevAttrConcurrentKernels, 31, p.concurrentKernels)                                       \
    X(cudaDevAttrEccEnabled, 32, p.ECCEnabled)                                                     \
    X(cudaDevAttrPciBusId, 33, p.pciBusID)                                                         \
    X(cudaDevAttrPciDeviceId, 34, p.pciDeviceID)                                                   \
    X(cudaDevAttrTccDriver, 35, p.tccDriver)                                                       \
    X(cudaDevAttrMemoryClockRate, 36, p.memoryClockRate)                                           \
    X(cudaDevAttrGlobalMemoryBusWidth, 37, p.memoryBusWidth)                                       \
    X(cudaDevAttrL2CacheSize, 38, p.l2CacheSize)                                                   \
    X(cudaDevAttrMaxThreadsPerMultiProcessor, 39, p.maxThreadsPerMultiProcessor)                   \
    X(cudaDevAttrAsyncEngineCount, 40, p.asyncEngineCount)                                         \
    X(cudaDevAttrUnifiedAddressing, 41, p.unifiedAddressing)                                       \
    X(cudaDevAttrPciDomainId, 50, p.pciDomainID)                                                   \
    X(cudaDevAttrComputeCapabilityMajor, 75, p.major)                                              \
    X(cudaDevAttrComputeCapabilityMinor, 76, p.minor)                                              \
    X(cudaDevAttrStreamPrioritiesSupported, 78, p.streamPrioritiesSupported)                       \
    X(cudaDevAttrGlobalL1CacheSupported, 79, p.globalL1CacheSupported)                             \
    X(cudaDevAttrLocalL1CacheSupported, 80, p.localL1CacheSupported)                               \
    X(cudaDevAttrMaxSharedMemoryPerMultiprocessor, 81, p.sharedMemPerMultiprocessor)               \
    X(cudaDevAttrMaxRegistersPerMultiprocessor, 82, p.regsPerMultiprocessor)                       \
    X(cudaDevAttrManagedMemory, 83, p.managedMemory)                                               \
    X(cudaDevAttrIsMultiGpuBoard, 84, p.isMultiGpuBoard)                                           \
    X(cudaDevAttrHostNativeAtomicSupported, 86, p.hostNativeAtomicSupported)                       \
    X(cudaDevAttrSingleToDoublePrecisionPerfRatio, 87, p.singleToDoublePrecisionPerfRatio)         \
    X(cudaDevAttrPageableMemoryAccess, 88, p.pageableMemoryAccess)                                 \
    X(cudaDevAttrConcurrentManagedAccess, 89, p.concurrentManagedAccess)                           \
    X(cudaDevAttrComputePreemptionSupported, 90, p.computePreemptionSupported)                     \
    X(cudaDevAttrCooperativeLaunch, 95, p.cooperativeLaunch)                                       \
    X(cudaDevAttrMaxSharedMemoryPerBlockOptin, 97, p.sharedMemPerBlockOptin)                       \
    X(cudaDevAttrMaxBlocksPerMultiprocessor, 106, p.maxBlocksPerMultiProcessor)                    \
    X(cudaDevAttrReservedSharedMemoryPerBlock, 111, p.reservedSharedMemPerBlock)                   \
    X(cudaDevAttrMemoryPoolsSupported, 115, p.memoryPoolsSupported)                                \
    X(cudaDevAttrClusterLaunch, 120, p.clusterLaunch)
typedef enum cudaDeviceAttr { EMULATOR_ATTRIBUTES(EMULATOR_ENUMERATOR) } cudaDeviceAttr;

#define EMULATOR_ENUM(name, ...) typedef enum name { __VA_ARGS__ } name
EMULATOR_ENUM(cudaMemcpyKind, cudaMemcpyHostToHost, cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost,
              cudaMemcpyDeviceToDevice, cudaMemcpyDefault);
EMULATOR_ENUM(cudaMemoryType, cudaMemoryTypeUnregistered, cudaMemoryTypeHost, cudaMemoryTypeDevice,
              cudaMemoryTypeManaged);
EMULATOR_ENUM(cudaComputeMode, cudaComputeModeDefault, cudaComputeModeExclusive,
              cudaComputeModeProhibited, cudaComputeModeExclusiveProcess);
EMULATOR_ENUM(cudaFuncCache, cudaFuncCachePreferNone, cudaFuncCachePreferShared,
              cudaFuncCachePreferL1, cudaFuncCachePreferEqual);
EMULATOR_ENUM(cudaSharedMemConfig, cudaSharedMemBankSizeDefault, cudaSharedMemBankSizeFourByte,
              cudaSharedMemBankSizeEightByte);
EMULATOR_ENUM(cudaSharedCarveout, cudaSharedmemCarveoutDefault = -1, cudaSharedmemCarveoutMaxL1,
              cudaSharedmemCarveoutMaxShared = 100);
EMULATOR_ENUM(cudaFuncAttribute, cudaFuncAttributeMaxDynamicSharedMemorySize = 8,
              cudaFuncAttributePreferredSharedMemoryCarveout);
EMULATOR_ENUM(cudaLimit, cudaLimitStackSize, cudaLimitPrintfFifoSize, cudaLimitMallocHeapSize,
              cudaLimitDevRuntimeSyncDepth, cudaLimitDevRuntimePendingLaunchCount,
              cudaLimitMaxL2FetchGranularity, cudaLimitPersistingL2CacheSize);
EMULATOR_ENUM(cudaMemoryAdvise, cudaMemAdviseSetReadMostly = 1, cudaMemAdviseUnsetReadMostly,
              cudaMemAdviseSetPreferredLocation, cudaMemAdviseUnsetPreferredLocation,
              cudaMemAdviseSetAccessedBy, cudaMemAdviseUnsetAccessedBy);
EMULATOR_ENUM(cudaMemLocationType, cudaMemLocationTypeInvalid, cudaMemLocationTypeDevice,
              cudaMemLocationTypeHost, cudaMemLocationTypeHostNuma,
              cudaMemLocationTypeHostNumaCurrent);
EMULATOR_ENUM(cudaAccessProperty, cudaAccessPropertyNormal, cudaAccessPropertyStreaming,
              cudaAccessPropertyPersisting);
EMULATOR_ENUM(cudaStreamAttrID, cudaStreamAttributeAccessPolicyWindow = 1);
EMULATOR_ENUM(cudaMemPoolAttr, cudaMemPoolAttrReleaseThreshold = 4);
EMULATOR_ENUM(cudaStreamCaptureMode, cudaStreamCaptureModeGlobal, cudaStreamCaptureModeThreadLocal,
              cudaStreamCaptureModeRelaxed);
EMULATOR_ENUM(cudaStreamCaptureStatus, cudaStreamCaptureStatusNone, cudaStreamCaptureStatusActive,
              cudaStreamCaptureStatusInvalidated);

enum {
    cudaHostAllocDefault = 0, cudaHostAllocPortable, cudaHostAllocMapped,
    cudaHostAllocWriteCombined = 4,
    cudaHostRegisterDefault = 0, cudaHostRegisterPortable, cudaHostRegisterMapped,
    cudaHostRegisterReadOnly = 8,
    cudaMemAttachGlobal = 1, cudaMemAttachHost, cudaMemAttachSingle = 4,
    cudaStreamDefault = 0, cudaStreamNonBlocking,
    cudaEventDefault = 0, cudaEventBlockingSync, cudaEventDisableTiming, cudaEventInterprocess = 4,
    cudaEventRecordDefault = 0, cudaEventWaitDefault = 0, cudaOccupancyDefault = 0,
    cudaDeviceScheduleAuto = 0, cudaDeviceScheduleSpin, cudaDeviceScheduleYield,
    cudaDeviceScheduleBlockingSync = 4, cudaDeviceBlockingSync = 4, cudaDeviceMapHost = 8,
    cudaDeviceLmemResizeToMax = 16,
    cudaCpuDeviceId = -1, cudaInvalidDeviceId = -2
};
// clang-format on

typedef struct CUstream_st *cudaStream_t;
typedef struct CUevent_st *cudaEvent_t;
typedef struct CUgraph_st *cudaGraph_t;
typedef struct CUgraphExec_st *cudaGraphExec_t;
typedef struct CUgraphNode_st *cudaGraphNode_t;
typedef struct CUmemPoolHandle_st *cudaMemPool_t;
#define cudaStreamLegacy ((cudaStream_t)1)
#define cudaStreamPerThread ((cudaStream_t)2)
#define cudaStreamTailLaunch ((cudaStream_t)3)
#define cudaStreamFireAndForget ((cudaStream_t)4)
typedef void (*cudaHostFn_t)(void *data);
typedef void (*cudaStreamCallback_t)(cudaStream_t stream, cudaError_t status, void *data);

#ifdef __cplusplus
#include "emulator_vectors.h"
#else
typedef struct dim3 {
    unsigned x, y, z;
} dim3;
#endif

typedef struct CUuuid_st {
    char bytes[16];
} cudaUUID_t;

// It keeps the members that CUDA 13 has dropped.
typedef struct cudaDeviceProp {
    char name[256];
    cudaUUID_t uuid;
    size_t totalGlobalMem, sharedMemPerBlock, memPitch, totalConstMem, textureAlignment,
        texturePitchAlignment, surfaceAlignment, sharedMemPerMultiprocessor, sharedMemPerBlockOptin,
        reservedSharedMemPerBlock;
    int regsPerBlock, warpSize, maxThreadsPerBlock, maxThreadsDim[3], maxGridSize[3], clockRate,
        major, minor, deviceOverlap, multiProcessorCount, kernelExecTimeoutEnabled, integrated,
        canMapHostMemory, computeMode, maxTexture1D, maxTexture1DLinear, maxTexture2D[2],
        maxTexture3D[3], maxTexture1DLayered[2], maxTexture2DLayered[3], concurrentKernels,
        ECCEnabled, pciBusID, pciDeviceID, pciDomainID, tccDriver, asyncEngineCount,
        unifiedAddressing, memoryClockRate, memoryBusWidth, l2CacheSize, persistingL2CacheMaxSize,
        maxThreadsPerMultiProcessor, streamPrioritiesSupported, globalL1CacheSupported,
        localL1CacheSupported, regsPerMultiprocessor, managedMemory, isMultiGpuBoard,
        multiGpuBoardGroupID, hostNativeAtomicSupported, singleToDoublePrecisionPerfRatio,
        pageableMemoryAccess, concurrentManagedAccess, computePreemptionSupported,
        canUseHostPointerForRegisteredMem, cooperativeLaunch, cooperativeMultiDeviceLaunch,
        pageableMemoryAccessUsesHostPageTables, directManagedMemAccessFromHost,
        maxBlocksPerMultiProcessor, accessPolicyMaxWindowSize, memoryPoolsSupported, clusterLaunch;
} cudaDeviceProp;

typedef struct cudaFuncAttributes {
    size_t sharedSizeBytes, constSizeBytes, localSizeBytes;
    int maxThreadsPerBlock, numRegs, ptxVersion, binaryVersion, cacheModeCA,
        maxDynamicSharedSizeBytes, preferredShmemCarveout;
} cudaFuncAttributes;

typedef struct cudaPointerAttributes {
    cudaMemoryType type;
    int device;
    void *devicePointer, *hostPointer;
} cudaPointerAttributes;

typedef struct cudaMemLocation {
    cudaMemLocationType type;
    int id;
} cudaMemLocation;

typedef struct cudaExtent {
    size_t width, height, depth;
} cudaExtent;
typedef struct cudaPos {
    size_t x, y, z;
} cudaPos;
typedef struct cudaPitchedPtr {
    void *ptr;
    size_t pitch, xsize, ysize;
} cudaPitchedPtr;
typedef struct cudaArray *cudaArray_t;
typedef const struct cudaArray *cudaArray_const_t;
typedef struct cudaMemcpy3DParms {
    cudaArray_t srcArray;
    cudaPos srcPos;
    cudaPitchedPtr srcPtr;
    cudaArray_t dstArray;
    cudaPos dstPos;
    cudaPitchedPtr dstPtr;
    cudaExtent extent;
    cudaMemcpyKind kind;
} cudaMemcpy3DParms;

typedef struct cudaAccessPolicyWindow {
    void *base_ptr;
    size_t num_bytes;
    float hitRatio;
    cudaAccessProperty hitProp, missProp;
} cudaAccessPolicyWindow;
typedef union cudaStreamAttrValue {
    cudaAccessPolicyWindow accessPolicyWindow;
} cudaStreamAttrValue;

typedef struct cudaKernelNodeParams {
    void *func;
    dim3 gridDim, blockDim;
    unsigned sharedMemBytes;
    void **kernelParams, **extra;
} cudaKernelNodeParams;
typedef struct cudaMemsetParams {
    void *dst;
    size_t pitch;
    unsigned value, elementSize;
    size_t width, height;
} cudaMemsetParams;
typedef struct cudaHostNodeParams {
    cudaHostFn_t fn;
    void *userData;
} cudaHostNodeParams;
