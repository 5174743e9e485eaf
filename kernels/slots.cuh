// Passes partial sums from block to block with no fence.
//
// A fence costs as much as a trip to memory. To do without one, each
// partial sum is its own flag: a slot holds all-zero bits until the sum
// arrives, and a sum of zero is sent as -0.0. Whoever reads a slot clears
// it for the next launch.
#pragma once
#include "helpers.cuh"

__device__ __forceinline__ bool is_empty(float slot) {
    return __float_as_int(slot) == 0;
}
__device__ __forceinline__ bool is_empty(double slot) {
    return __double_as_longlong(slot) == 0;
}

template <class T> __device__ __forceinline__ T as_slot(T sum) {
    return sum == 0 ? T(-0.0) : sum;
}

// A warp waits for `count` slots to fill, clears them and returns their
// sum. Each lane has BATCH loads in flight.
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
