// The CUDA driver's functions, and the toolkit's libraries, found at run time.
#pragma once
#include "lab/base/failure.h"
#include <cuda.h>
#include <cudaTypedefs.h>

// X(member, name, symbol's suffix, the release that fixed its signature). cuda.h maps a bare name
// to a different symbol in 12.x and 13.x, so each is named here, and typed by cudaTypedefs.h.
#define DRIVER_FUNCTIONS(X)                                                                        \
    X(init, cuInit, , 2000)                                                                        \
    X(error_name, cuGetErrorName, , 6000)                                                          \
    X(error_text, cuGetErrorString, , 6000)                                                        \
    X(device_count, cuDeviceGetCount, , 2000)                                                      \
    X(device_get, cuDeviceGet, , 2000)                                                             \
    X(device_name, cuDeviceGetName, , 2000)                                                        \
    X(device_attribute, cuDeviceGetAttribute, , 2000)                                              \
    X(device_memory, cuDeviceTotalMem, _v2, 3020)                                                  \
    X(context_retain, cuDevicePrimaryCtxRetain, , 7000)                                            \
    X(context_release, cuDevicePrimaryCtxRelease, _v2, 11000)                                      \
    X(context_set, cuCtxSetCurrent, , 4000)                                                        \
    X(context_wait, cuCtxSynchronize, , 2000)                                                      \
    X(memory_info, cuMemGetInfo, _v2, 3020)                                                        \
    X(allocate, cuMemAlloc, _v2, 3020)                                                             \
    X(allocate_managed, cuMemAllocManaged, , 6000)                                                 \
    X(allocate_host, cuMemHostAlloc, , 2020)                                                       \
    X(map_host, cuMemHostGetDevicePointer, _v2, 3020)                                              \
    X(release, cuMemFree, _v2, 3020)                                                               \
    X(release_host, cuMemFreeHost, , 2000)                                                         \
    X(prefetch, cuMemPrefetchAsync, , 8000)                                                        \
    X(copy, cuMemcpyAsync, , 4000)                                                                 \
    X(upload, cuMemcpyHtoDAsync, _v2, 3020)                                                        \
    X(download, cuMemcpyDtoHAsync, _v2, 3020)                                                      \
    X(fill, cuMemsetD8Async, , 3020)                                                               \
    X(texture_create, cuTexObjectCreate, , 5000)                                                   \
    X(texture_destroy, cuTexObjectDestroy, , 5000)                                                 \
    X(module_load, cuModuleLoadData, , 2000)                                                       \
    X(module_unload, cuModuleUnload, , 2000)                                                       \
    X(module_function, cuModuleGetFunction, , 2000)                                                \
    X(module_variable, cuModuleGetGlobal, _v2, 3020)                                               \
    X(function_attribute, cuFuncGetAttribute, , 2020)                                              \
    X(function_set, cuFuncSetAttribute, , 9000)                                                    \
    X(occupancy, cuOccupancyMaxActiveBlocksPerMultiprocessor, , 6050)                              \
    X(largest_cluster, cuOccupancyMaxPotentialClusterSize, , 11070)                                \
    X(launch, cuLaunchKernelEx, , 11060)                                                           \
    X(stream_create, cuStreamCreate, , 2000)                                                       \
    X(stream_wait, cuStreamSynchronize, , 2000)                                                    \
    X(event_create, cuEventCreate, , 2000)                                                         \
    X(event_record, cuEventRecord, , 2000)                                                         \
    X(event_elapsed, cuEventElapsedTime, , 2000)                                                   \
    X(begin_capture, cuStreamBeginCapture, _v2, 10010)                                             \
    X(end_capture, cuStreamEndCapture, , 10000)                                                    \
    X(graph_instantiate, cuGraphInstantiateWithFlags, , 11040)                                     \
    X(graph_upload, cuGraphUpload, , 11010)                                                        \
    X(graph_launch, cuGraphLaunch, , 10000)                                                        \
    X(graph_destroy, cuGraphDestroy, , 10000)                                                      \
    X(graph_exec_destroy, cuGraphExecDestroy, , 10000)

typedef struct {
    int version;   // 1000 major + 10 minor
    bool watchdog; // the card in use drives a display, which limits how long a kernel may run
#define X(member, name, suffix, release) PFN_##name##_v##release member;
    DRIVER_FUNCTIONS(X)
#undef X
} driver;

// Loads and initialises the driver. It stays loaded.
bool driver_open(driver *cu, failure *why);

// True for CUDA_SUCCESS. Otherwise the error becomes a sentence that starts with `what`, and a
// status: WL_FAULT if it has ended the context.
bool driver_check(const driver *cu, CUresult result, const char *what, failure *why);

// Opens "libnvrtc.so" of a major version from $CUDA_HOME, from where the system has it, or from
// another toolkit's folder.
void *toolkit_library(const char *name, int major);
// The folder that holds a library's symbol, which the caller frees.
char *library_folder(void *symbol);
// Stores a symbol in a function pointer. False if it is missing.
bool library_function(void *library, const char *symbol, void *pointer);
