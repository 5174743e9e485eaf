// For kernels in which a thread works on several rows of A at once.
#pragma once
#include "helpers.cuh"

// So many neighbouring floats, which one instruction loads.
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

// Each of GROUP neighbouring lanes has a part of COUNT sums. This adds the
// parts up, and gives sum r to GROUP / COUNT lanes from r * GROUP / COUNT
// on. Both are powers of two. At each shuffle a lane gives away half of
// its sums and keeps the others: 16 sums take 16 shuffles, not 80.
template <int COUNT, int GROUP>
__device__ __forceinline__ float fold_sums(float *sums) {
    if constexpr (GROUP == 1) {
        return sums[0];
    } else if constexpr (COUNT == 1) {
        sums[0] += __shfl_xor_sync(FULL_WARP, sums[0], GROUP / 2);
        return fold_sums<1, GROUP / 2>(sums);
    } else {
        bool upper = threadIdx.x & (GROUP / 2);
#pragma unroll
        for (int r = 0; r < COUNT / 2; r++) {
            float kept = upper ? sums[r + COUNT / 2] : sums[r];
            float given = upper ? sums[r] : sums[r + COUNT / 2];
            sums[r] = kept + __shfl_xor_sync(FULL_WARP, given, GROUP / 2);
        }
        return fold_sums<COUNT / 2, GROUP / 2>(sums);
    }
}

// Adds up part(r) over a warp into to[r], for each r below ROWS. All lanes
// must call this.
template <int ROWS, class Part>
__device__ __forceinline__ void fold_warp(Part part, float *to) {
    const int COUNT = ROWS > 4 ? 8 : ROWS > 2 ? 4 : ROWS; // at a time
    const int COPIES = 32 / COUNT;
    int lane = threadIdx.x % 32;
#pragma unroll
    for (int first = 0; first < ROWS; first += COUNT) {
        float sums[COUNT];
#pragma unroll
        for (int r = 0; r < COUNT; r++)
            sums[r] = first + r < ROWS ? part(first + r) : 0;
        float sum = fold_sums<COUNT, 32>(sums);
        int row = first + lane / COPIES;
        if (lane % COPIES == 0 && row < ROWS)
            to[row] = sum;
    }
}

// Waits for every warp's sums, and gives the total of row r to thread r.
template <int WARPS, int ROWS>
__device__ __forceinline__ float add_warps(float (&folded)[WARPS][ROWS]) {
    __syncthreads();
    float total = 0;
    if (threadIdx.x < ROWS) {
#pragma unroll
        for (int warp = 0; warp < WARPS; warp++)
            total += folded[warp][threadIdx.x];
    }
    return total;
}

// Adds up part(r) over a block of WARPS warps, for each r below ROWS, and
// gives sum r to thread r. All threads must call this, with `turn` 0 and 1
// by turns: two buffers save a second barrier.
template <int ROWS, int WARPS, class Part>
__device__ __forceinline__ float fold_block(Part part, int turn) {
    __shared__ float folded[2][WARPS][ROWS];
    fold_warp<ROWS>(part, folded[turn][threadIdx.x / 32]);
    return add_warps(folded[turn]);
}
