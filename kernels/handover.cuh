// Sums over several blocks in one launch, with no fence and the same bits
// every run. Blocks have THREADS threads, and end with add_up.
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

// A warp waits for `count` slots to fill, clears them and returns their
// sum.
template <class T>
__device__ __forceinline__ T collect(volatile T *slots, int count) {
    const int BATCH = 8; // loads in flight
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

// How the blocks that share a sum meet. Each sum has `splits` slots and a
// ticket, all zero between launches.
//
// With tickets, the last block to take one collects; all it waits for is
// on its way, so this is safe on any device. With none (a null pointer),
// the last split collects, which saves another trip. The host chooses
// that only where the waiting blocks cannot fill the card.
template <class T> struct Handover {
    int split, splits;
    T *slots;
    unsigned *tickets;
};

// Adds each of the threads' N `sums` over the blocks that share them, and
// writes the first `count` to out[first] and on. All threads must call it.
template <class T, int N>
__device__ __forceinline__ void add_up(T (&sums)[N], int count, T *out,
                                       long long first, Handover<T> h) {
    __shared__ T warp_sums[N][32];
    int lane = threadIdx.x % 32;
    int warp = threadIdx.x / 32;
    const int warps = THREADS / 32;
#pragma unroll
    for (int k = 0; k < N; k++) {
        T sum = warp_sum(sums[k]);
        if (lane == 0)
            warp_sums[k][warp] = sum;
    }
    __syncthreads();

    // From here on, each sum has a warp to itself.
#pragma unroll 1
    for (int k = warp; k < count; k += warps) {
        T sum = lane < warps ? warp_sums[k][lane] : T(0);
#pragma unroll
        for (int distance = 1; distance < warps; distance *= 2)
            sum += __shfl_xor_sync(FULL_WARP, sum, distance);
        if (h.splits > 1) {
            volatile T *slots = h.slots + (first + k) * h.splits;
            int last = h.splits - 1;
            int place = h.split;
            if (lane == 0) {
                slots[h.split] = sum == 0 ? T(-0.0) : sum;
                if (h.tickets)
                    place = atomicInc(&h.tickets[first + k], last);
            }
            if (__shfl_sync(FULL_WARP, place, 0) != last)
                continue;
            sum = collect(slots, h.splits);
        }
        if (lane == 0)
            out[first + k] = sum;
    }
    __syncthreads(); // the next call writes warp_sums again
}

// Whether this block is one of those, `keep` in 2^32, that leave their
// data in the L2. Steps of the golden ratio spread them over the grid.
__device__ __forceinline__ bool keeps_data(unsigned keep) {
    return (blockIdx.x + 1) * 0x9e3779b9u <= keep;
}

// A load whose data stays in the L2 as usual, or is the first to go.
template <bool KEEP, class T>
__device__ __forceinline__ T load(const T *p) {
    return KEEP ? *p : __ldcs(p);
}
