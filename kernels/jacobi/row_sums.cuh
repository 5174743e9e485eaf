// For kernels in which a thread works on several rows of A at once.
#pragma once
#include "helpers.cuh"

// COUNT adjacent floats, aligned so that one instruction loads them, like
// float2 or float4.
template <int COUNT> struct __align__(4 * COUNT) Floats {
    float at[COUNT];
};

template <int COUNT>
__device__ __forceinline__ float add_products(float sum, Floats<COUNT> a,
                                              Floats<COUNT> x) {
#pragma unroll
    for (int i = 0; i < COUNT; i++)
        sum += a.at[i] * x.at[i];
    return sum;
}

// A reduce-scatter. Each of GROUP neighbouring lanes has COUNT partial
// sums. This adds them across the lanes, and returns total r in the GROUP /
// COUNT lanes from r * GROUP / COUNT on. Both are powers of two. In each
// round a lane sends half of its sums to a partner and keeps the others, so
// 16 sums over a warp take 16 shuffles, not 80.
template <int COUNT, int GROUP>
__device__ __forceinline__ float lane_reduce_scatter(float *sums) {
    if constexpr (GROUP == 1) {
        return sums[0];
    } else if constexpr (COUNT == 1) {
        sums[0] += __shfl_xor_sync(FULL_WARP, sums[0], GROUP / 2);
        return lane_reduce_scatter<1, GROUP / 2>(sums);
    } else {
        bool upper = threadIdx.x & (GROUP / 2);
#pragma unroll
        for (int r = 0; r < COUNT / 2; r++) {
            float kept = upper ? sums[r + COUNT / 2] : sums[r];
            float sent = upper ? sums[r] : sums[r + COUNT / 2];
            sums[r] = kept + __shfl_xor_sync(FULL_WARP, sent, GROUP / 2);
        }
        return lane_reduce_scatter<COUNT / 2, GROUP / 2>(sums);
    }
}

// Adds partial_sum(r) over a warp into to[r], for each r below ROWS. All
// lanes must call this.
template <int ROWS, class PartialSum>
__device__ __forceinline__ void warp_reduce_rows(PartialSum partial_sum,
                                                 float *to) {
    const int COUNT = ROWS > 4 ? 8 : ROWS > 2 ? 4 : ROWS; // at a time
    const int COPIES = 32 / COUNT;
    int lane = threadIdx.x % 32;
#pragma unroll
    for (int first = 0; first < ROWS; first += COUNT) {
        float sums[COUNT];
#pragma unroll
        for (int r = 0; r < COUNT; r++)
            sums[r] = first + r < ROWS ? partial_sum(first + r) : 0;
        float sum = lane_reduce_scatter<COUNT, 32>(sums);
        int row = first + lane / COPIES;
        if (lane % COPIES == 0 && row < ROWS)
            to[row] = sum;
    }
}

// Waits for every warp's sums, and gives the total of row r to thread r.
template <int WARPS, int ROWS>
__device__ __forceinline__ float
sum_over_warps(float (&warp_sums)[WARPS][ROWS]) {
    __syncthreads();
    float total = 0;
    if (threadIdx.x < ROWS) {
#pragma unroll
        for (int warp = 0; warp < WARPS; warp++)
            total += warp_sums[warp][threadIdx.x];
    }
    return total;
}

// Adds partial_sum(r) over a block of WARPS warps, for each r below ROWS,
// and returns total r in thread r. All threads must call this. `buffer`
// must alternate between 0 and 1: double buffering saves a second barrier.
template <int ROWS, int WARPS, class PartialSum>
__device__ __forceinline__ float block_reduce_rows(PartialSum partial_sum,
                                                   int buffer) {
    __shared__ float warp_sums[2][WARPS][ROWS];
    warp_reduce_rows<ROWS>(partial_sum,
                           warp_sums[buffer][threadIdx.x / 32]);
    return sum_over_warps(warp_sums[buffer]);
}
