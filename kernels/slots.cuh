// Passes partial sums from block to block with no fence.
//
// A __threadfence() takes as long as a load from global memory. It is
// needed between a value and a flag that says the value is ready, so here
// the value is its own flag. A slot is one word of global memory. It holds
// all-zero bits until its partial sum is stored, and a sum of zero is
// stored as -0.0. The reader clears it for the next launch.
#pragma once
#include "helpers.cuh"

__device__ __forceinline__ bool is_empty(float slot) {
    return __float_as_int(slot) == 0;
}
__device__ __forceinline__ bool is_empty(double slot) {
    return __double_as_longlong(slot) == 0;
}

// The value to store for `sum`: never all-zero bits.
template <class T> __device__ __forceinline__ T as_slot(T sum) {
    return sum == 0 ? T(-0.0) : sum;
}

// One warp polls `count` slots until all are full, clears them and returns
// their sum. Each lane issues BATCH loads before it tests any.
template <class T, int BATCH = 8>
__device__ __forceinline__ T collect(volatile T *slots, int count) {
    T sum = 0;
    for (int first = threadIdx.x % 32; first < count; first += 32 * BATCH) {
        T parts[BATCH];
        bool missing;
        do {
#pragma unroll
            for (int k = 0; k < BATCH; k++) {
                int slot = first + 32 * k;
                parts[k] = slot < count ? slots[slot] : T(-0.0);
            }
            missing = false;
#pragma unroll
            for (int k = 0; k < BATCH; k++)
                missing |= is_empty(parts[k]);
        } while (missing);
#pragma unroll
        for (int k = 0; k < BATCH; k++) {
            sum += parts[k];
            if (first + 32 * k < count)
                slots[first + 32 * k] = 0;
        }
    }
    return warp_sum(sum);
}
