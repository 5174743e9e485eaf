// One Jacobi step, with about the same work for every warp.
//
// This is sliced ELL with three changes, which the host makes beforehand:
//  - Nearby rows are sorted by length, so a slice needs little padding.
//    x is kept in that order too, and the last step puts it back.
//  - A lane takes at most `tile` entries. A longer row gets 2, 4, ... or 32
//    lanes, and one that is longer still is split over several slices.
//  - The diagonal is kept apart, and a column is stored as its offset from
//    the row. Padding is a zero with the offset 0, and needs no test.
//
// Arguments: there are `count` slices (slice.cuh). `order` is null but in
//            the last step. For the last three see slice_sums.cuh.
// Launch:    `blocks` of `threads` (whole warps), once for each step.
#include "slice_sums.cuh"

extern "C" __global__ void jacobi(int count, const Slice *slices,
                                  const int *offset, const float *value,
                                  const float *diagonal, const float *b,
                                  const float *x, float *next,
                                  const int *order, const SplitRow *splits,
                                  float *parts, unsigned *tickets) {
    int lane = threadIdx.x % 32;
    size_t warps = blockDim.x / 32;

    size_t s = blockIdx.x * warps + threadIdx.x / 32;
    for (; s < count; s += gridDim.x * warps) {
        Slice slice = slices[s];
        int row = row_of_lane(slice);
        float sum = 0;
        for (int k = 0; k < slice.width; k++) {
            int at = 32 * (slice.start + k) + lane;
            int col = row + offset[at];
            float a = value[at];
            sum += a * x[col];
        }
        if (sum_rows(sum, slice, s, splits, parts, tickets))
            next[order ? order[row] : row] = (b[row] - sum) / diagonal[row];
    }
}
