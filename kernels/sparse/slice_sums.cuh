// From the lanes' sums to the rows' sums, in a slice.
#pragma once
#include "slice.cuh"
#include "slots.cuh"

// The row that this lane works on. Spare lanes get the last, with zeros.
__device__ __forceinline__ int row_of_lane(Slice slice) {
    int lane = threadIdx.x % 32;
    return slice.row + min(lane >> slice.shift, slice.rows - 1);
}

// Adds up `sum` over each row of slice number `s`. True in the one lane
// that then has the sum of the whole row. All 32 must call it.
//
// Each piece of a split row stores its part in a slot (slots.cuh) and draws
// a ticket. The last one adds the parts in a fixed order, so every run
// gives the same bits. Slots and tickets are then 0 again, for the next
// step.
__device__ __forceinline__ bool sum_rows(float &sum, Slice slice, int s,
                                         const SplitRow *splits,
                                         volatile float *parts,
                                         unsigned *tickets) {
    int lane = threadIdx.x % 32;
    int lanes = 1 << slice.shift;
    for (int distance = 1; distance < lanes; distance *= 2)
        sum += __shfl_xor_sync(FULL_WARP, sum, distance);
    if (slice.split < 0)
        return (lane & (lanes - 1)) == 0 && lane < slice.rows * lanes;

    SplitRow pieces = splits[slice.split];
    int ticket = 0;
    if (lane == 0) {
        parts[s] = as_slot(sum);
        ticket = atomicInc(&tickets[slice.split], pieces.count - 1);
    }
    if (__shfl_sync(FULL_WARP, ticket, 0) != pieces.count - 1)
        return false;
    sum = collect(parts + pieces.first, pieces.count);
    return lane == 0;
}
