// One Jacobi step. (Where A fits on the chip, `tuned` runs resident.cu, and
// where it is large and scattered, by-column.cu.) This adds to `balanced`:
//  - Fewer bytes. An OFFSET has 16 bits if all fit. If SCALED, A and b are
//    already divided by the diagonal. If WIDTH is not 0, every slice is 32
//    rows of that many entries, and `slices` is not read.
//  - A step's launch overlaps the step before (programmatic dependent
//    launch). A never changes, so a lane issues its first BATCH loads
//    before it waits for x.
//  - Unless A fits the L2, it is loaded with the hint "evict first"
//    (__ldcs), so that x stays there. Odd steps go backwards, and so begin
//    with the part of x that was written last.
//
// Arguments: as in balanced.cu; A has n rows.
// Launch:    `blocks` of `threads` (whole warps), once for each step.
#include "slice_sums.cuh"

// More loads in flight take more registers, which only wide slices repay.
const int BATCH = WIDTH > 0 && WIDTH <= 8 ? WIDTH : WIDE_SLICES ? 8 : 4;

template <class T> __device__ __forceinline__ T load(const T *from) {
    return FITS_L2 ? __ldg(from) : __ldcs(from);
}

__device__ __forceinline__ Slice slice_at(const Slice *slices, int s,
                                          int n) {
    if (WIDTH == 0)
        return slices[s];
    return {s * WIDTH, s * 32, WIDTH, 0, (unsigned char)min(32, n - s * 32),
            -1};
}

extern "C" __global__ void jacobi(int count, const Slice *slices,
                                  const OFFSET *offset, const float *value,
                                  const float *diagonal, const float *b,
                                  const float *x, float *next,
                                  const int *order, const SplitRow *splits,
                                  float *parts, unsigned *tickets, int n,
                                  int backwards) {
    let_next_kernel_start();
    int lane = threadIdx.x % 32;
    size_t warps = blockDim.x / 32;

    size_t i = blockIdx.x * warps + threadIdx.x / 32;
    for (; i < count; i += gridDim.x * warps) {
        int s = backwards && !FITS_L2 ? count - 1 - i : i;
        Slice slice = slice_at(slices, s, n);
        int row = row_of_lane(slice);
        float rhs = load(&b[row]);
        float divisor = SCALED ? 1 : load(&diagonal[row]);

        float sum = 0;
        int first = 0;
        do {
            int offsets[BATCH] = {};
            float a[BATCH] = {};
#pragma unroll
            for (int k = 0; k < BATCH; k++) {
                int at = 32 * (slice.start + first + k) + lane;
                if (first + k < slice.width) {
                    offsets[k] = load(&offset[at]);
                    a[k] = load(&value[at]);
                }
            }
            if (first == 0)
                wait_for_previous_kernel();
            float v[BATCH];
#pragma unroll
            for (int k = 0; k < BATCH; k++)
                v[k] = first + k < slice.width ? x[row + offsets[k]] : 0;
#pragma unroll
            for (int k = 0; k < BATCH; k++)
                sum += a[k] * v[k];
            first += BATCH;
        } while (first < slice.width);

        if (sum_rows(sum, slice, s, splits, parts, tickets))
            next[order ? order[row] : row] = (rhs - sum) / divisor;
    }
}
