// A reduction over several blocks in one launch, with no __threadfence()
// and a fixed order of additions, so every run gives the same bits. Blocks
// have THREADS threads, and end with reduce_across_blocks.
#pragma once
#include "slots.cuh"

// `splits` blocks contribute to each sum, and this block is number `split`
// of them. In global memory each sum has a slot for each block's partial
// sum (slots.cuh) and a ticket counter, all zero between launches.
//
// Each block increments the counter atomically, and the last to do so adds
// the slots. It waits only for stores that are already issued, so this is
// safe on any device. If `tickets` is null, block `splits - 1` adds them,
// which saves the atomic. The host chooses that only where the waiting
// blocks cannot fill the GPU and keep the others from starting.
template <class T> struct GridReduction {
    int split, splits;
    T *slots;
    unsigned *tickets;
};

// Adds each of the threads' N `sums` over the blocks that share them, and
// writes the first `count` to out[first] and on. All threads must call it.
template <class T, int N>
__device__ __forceinline__ void
reduce_across_blocks(T (&sums)[N], int count, T *out, long long first,
                     GridReduction<T> r) {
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
        if (r.splits > 1) {
            volatile T *slots = r.slots + (first + k) * r.splits;
            int last = r.splits - 1;
            int arrival = r.split;
            if (lane == 0) {
                slots[r.split] = as_slot(sum);
                if (r.tickets)
                    arrival = atomicInc(&r.tickets[first + k], last);
            }
            if (__shfl_sync(FULL_WARP, arrival, 0) != last)
                continue;
            sum = collect(slots, r.splits);
        }
        if (lane == 0)
            out[first + k] = sum;
    }
    __syncthreads(); // the next call writes warp_sums again
}

// True for a fraction keep / 2^32 of the blocks: those that should leave
// their data in the L2 for the next launch. The multiplier is 2^32 over the
// golden ratio, a hash that spreads them evenly over the grid.
__device__ __forceinline__ bool keeps_data_in_l2(unsigned keep) {
    return (blockIdx.x + 1) * 0x9e3779b9u <= keep;
}

// A normal load if KEEP, else a streaming load (__ldcs), whose cache line
// is the first to be evicted.
template <bool KEEP, class T>
__device__ __forceinline__ T load_with_hint(const T *p) {
    return KEEP ? *p : __ldcs(p);
}
