// Sums across a warp and across a block. Any kernel can #include
// "helpers.cuh".
#pragma once

const unsigned FULL_WARP = 0xffffffff;

// The sum of `value` over the 32 lanes, in every lane. All 32 must call it.
template <class T> __device__ __forceinline__ T warp_sum(T value) {
#pragma unroll
    for (int distance = 16; distance > 0; distance /= 2)
        value += __shfl_xor_sync(FULL_WARP, value, distance);
    return value;
}

// The sum of `value` over a 1D block of whole warps, in every thread. All
// must call it.
template <class T> __device__ __forceinline__ T block_sum(T value) {
    __shared__ T warp_sums[32];
    unsigned lane = threadIdx.x % 32;
    value = warp_sum(value);
    __syncthreads(); // an earlier call may still be reading
    if (lane == 0)
        warp_sums[threadIdx.x / 32] = value;
    __syncthreads();
    return warp_sum(lane < blockDim.x / 32 ? warp_sums[lane] : T(0));
}

// True in the last of `blocks` blocks to call it, which may then read what
// thread 0 of each other block wrote before its call. `ticket` counts the
// calls: it starts at 0, and atomicInc wraps it to 0 for the next launch.
__device__ __forceinline__ bool arrived_last(unsigned *ticket,
                                             unsigned blocks) {
    __shared__ bool last;
    __syncthreads(); // an earlier call may still be reading
    if (threadIdx.x == 0) {
        __threadfence();
        last = atomicInc(ticket, blocks - 1) == blocks - 1;
        __threadfence();
    }
    __syncthreads();
    return last;
}

// Programmatic dependent launch (compute capability 9.0): a kernel that the
// host launches with wl_shape.early may start once every block of the
// kernel before it has called this, which hides its launch latency. The
// guide calls it cudaTriggerProgrammaticLaunchCompletion().
__device__ __forceinline__ void let_next_kernel_start() {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.launch_dependents;");
#endif
}

// A kernel that starts early must call this before it touches memory. It
// returns when the kernel before has ended and its writes are visible. The
// guide calls it cudaGridDependencySynchronize().
__device__ __forceinline__ void wait_for_previous_kernel() {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}
