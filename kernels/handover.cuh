// Sums over several blocks in one launch, with no fence and the same bits
// every run. Blocks have THREADS threads, and end with add_up.
#pragma once
#include "slots.cuh"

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
                slots[h.split] = as_slot(sum);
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
