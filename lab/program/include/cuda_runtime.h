// CUDA's runtime, with the overloads that it has in C++.
#pragma once
#pragma GCC system_header
#define __CUDA_RUNTIME_H__
#include "cuda_runtime_api.h"

#ifndef __global__ // a file of host code
#define __global__
#define __device__
#define __host__
#define __constant__
#define __shared__
#define __forceinline__ inline
#define __align__(bytes) __attribute__((aligned(bytes)))
#endif

#ifdef __cplusplus
// Inlined, so that the runtime sees the program's own line as its caller.
#define EMULATOR_CALL inline __attribute__((always_inline)) cudaError_t
#define EMULATOR_TYPED template <class T> EMULATOR_CALL

EMULATOR_TYPED cudaMalloc(T **pointer, size_t bytes) { return cudaMalloc((void **)pointer, bytes); }
EMULATOR_TYPED cudaMallocAsync(T **pointer, size_t bytes, cudaStream_t stream) {
    return cudaMallocAsync((void **)pointer, bytes, stream);
}
EMULATOR_TYPED cudaMallocPitch(T **pointer, size_t *pitch, size_t width, size_t height) {
    return cudaMallocPitch((void **)pointer, pitch, width, height);
}
EMULATOR_TYPED cudaMallocManaged(T **pointer, size_t bytes, unsigned flags = 1) {
    return cudaMallocManaged((void **)pointer, bytes, flags);
}
EMULATOR_TYPED cudaMallocHost(T **pointer, size_t bytes, unsigned flags = 0) {
    return cudaHostAlloc((void **)pointer, bytes, flags);
}
EMULATOR_TYPED cudaHostAlloc(T **pointer, size_t bytes, unsigned flags) {
    return cudaHostAlloc((void **)pointer, bytes, flags);
}
EMULATOR_TYPED cudaHostGetDevicePointer(T **pointer, void *host, unsigned flags) {
    return cudaHostGetDevicePointer((void **)pointer, host, flags);
}
// As they were until CUDA 13.
EMULATOR_CALL cudaMemPrefetchAsync(const void *pointer, size_t bytes, int to, EMULATOR_STREAM) {
    return cudaMemPrefetchAsync(pointer, bytes, {cudaMemLocationTypeDevice, to}, 0, stream);
}
EMULATOR_CALL cudaMemAdvise(const void *pointer, size_t bytes, cudaMemoryAdvise advice, int place) {
    return cudaMemAdvise(pointer, bytes, advice, cudaMemLocation{cudaMemLocationTypeDevice, place});
}

#define EMULATOR_SYMBOL (const void *)__builtin_addressof(symbol)
EMULATOR_TYPED cudaMemcpyToSymbol(const T &symbol, const void *from, size_t bytes,
                                  size_t offset = 0, cudaMemcpyKind kind = cudaMemcpyHostToDevice) {
    return cudaMemcpyToSymbol(EMULATOR_SYMBOL, from, bytes, offset, kind);
}
EMULATOR_TYPED cudaMemcpyFromSymbol(void *to, const T &symbol, size_t bytes, size_t offset = 0,
                                    cudaMemcpyKind kind = cudaMemcpyDeviceToHost) {
    return cudaMemcpyFromSymbol(to, EMULATOR_SYMBOL, bytes, offset, kind);
}
EMULATOR_TYPED cudaMemcpyToSymbolAsync(const T &symbol, const void *from, size_t bytes,
                                       size_t offset = 0,
                                       cudaMemcpyKind kind = cudaMemcpyHostToDevice,
                                       EMULATOR_STREAM) {
    return cudaMemcpyToSymbolAsync(EMULATOR_SYMBOL, from, bytes, offset, kind, stream);
}
EMULATOR_TYPED cudaMemcpyFromSymbolAsync(void *to, const T &symbol, size_t bytes, size_t offset = 0,
                                         cudaMemcpyKind kind = cudaMemcpyDeviceToHost,
                                         EMULATOR_STREAM) {
    return cudaMemcpyFromSymbolAsync(to, EMULATOR_SYMBOL, bytes, offset, kind, stream);
}
EMULATOR_TYPED cudaGetSymbolAddress(void **pointer, const T &symbol) {
    return cudaGetSymbolAddress(pointer, EMULATOR_SYMBOL);
}
EMULATOR_TYPED cudaGetSymbolSize(size_t *bytes, const T &symbol) {
    return cudaGetSymbolSize(bytes, EMULATOR_SYMBOL);
}

// A texel is a number, or a vector of them.
template <class T, class = void> struct emulator_texel { typedef T number; };
template <class T> struct emulator_texel<T, decltype((void)T::x)> {
    typedef decltype(T::x) number;
};
template <class T> cudaChannelFormatDesc cudaCreateChannelDesc() {
    typedef typename emulator_texel<T>::number number;
    int bits = 8 * sizeof(number), count = sizeof(T) / sizeof(number);
    return {bits, bits * (count > 1), bits * (count > 2), bits * (count > 3),
            (number)0.5 > 0  ? cudaChannelFormatKindFloat
            : (number)-1 < 0 ? cudaChannelFormatKindSigned
                             : cudaChannelFormatKindUnsigned};
}

EMULATOR_CALL cudaEventCreate(cudaEvent_t *event, unsigned flags) {
    return cudaEventCreateWithFlags(event, flags);
}
EMULATOR_CALL cudaGraphInstantiate(cudaGraphExec_t *made, cudaGraph_t g, cudaGraphNode_t *, char *,
                                   size_t) {
    return cudaGraphInstantiate(made, g);
}

EMULATOR_TYPED cudaLaunchKernel(T *kernel, dim3 grid, dim3 block, void **arguments,
                                size_t shared_bytes = 0, EMULATOR_STREAM) {
    return cudaLaunchKernel((const void *)kernel, grid, block, arguments, shared_bytes, stream);
}
EMULATOR_TYPED cudaLaunchCooperativeKernel(T *kernel, dim3 grid, dim3 block, void **arguments,
                                           size_t shared_bytes = 0, EMULATOR_STREAM) {
    return cudaLaunchCooperativeKernel((const void *)kernel, grid, block, arguments, shared_bytes,
                                       stream);
}
EMULATOR_TYPED cudaFuncGetAttributes(cudaFuncAttributes *attributes, T *kernel) {
    return cudaFuncGetAttributes(attributes, (const void *)kernel);
}
EMULATOR_TYPED cudaFuncSetAttribute(T *kernel, cudaFuncAttribute attribute, int value) {
    return cudaFuncSetAttribute((const void *)kernel, attribute, value);
}
EMULATOR_TYPED cudaFuncSetCacheConfig(T *kernel, cudaFuncCache choice) {
    return cudaFuncSetCacheConfig((const void *)kernel, choice);
}
EMULATOR_TYPED cudaFuncSetSharedMemConfig(T *kernel, cudaSharedMemConfig choice) {
    return cudaFuncSetSharedMemConfig((const void *)kernel, choice);
}
EMULATOR_TYPED cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, T kernel, int threads,
                                                             size_t shared_bytes) {
    return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, (const void *)kernel, threads,
                                                         shared_bytes);
}

// The largest block that keeps the most threads on an SM, and the grid that fills the card with it.
template <class Bytes, class T>
cudaError_t cudaOccupancyMaxPotentialBlockSizeVariableSMem(int *grid, int *block, T kernel,
                                                           Bytes shared_bytes, int limit = 0) {
    int sms = 0, most = *grid = *block = 0;
    cudaError_t error = cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0);
    for (int threads = limit > 0 && limit < 1024 ? limit : 1024, blocks; threads > 0 && !error;
         threads = (threads - 1) / 32 * 32) {
        error = cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, threads,
                                                              shared_bytes(threads));
        if (!error && blocks * threads > most)
            most = blocks * threads, *block = threads, *grid = blocks * sms;
    }
    return error;
}
template <class T>
cudaError_t cudaOccupancyMaxPotentialBlockSize(int *grid, int *block, T kernel,
                                               size_t shared_bytes = 0, int limit = 0) {
    return cudaOccupancyMaxPotentialBlockSizeVariableSMem(
        grid, block, kernel, [=](int) { return shared_bytes; }, limit);
}
#endif
