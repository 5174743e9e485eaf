// One Jacobi step, with a warp per row.
//
// Neighbouring lanes read neighbouring columns, so a warp's load is
// coalesced into 128 adjacent bytes: 4 sectors, not 32. There are also 32
// times as many threads to hide the latency. Shuffles add the lanes' sums.
//
// Arguments: A is n by n, row-major; b, x and next have n elements.
// Launch:    `blocks` of `threads` (whole warps), once for each step.
#include "helpers.cuh"

extern "C" __global__ void jacobi(int n, const float *A, const float *b,
                                  const float *x, float *next) {
    int lane = threadIdx.x % 32;
    size_t warps = blockDim.x / 32;

    size_t row = blockIdx.x * warps + threadIdx.x / 32;
    for (; row < n; row += gridDim.x * warps) {
        const float *a = A + row * n;
        float sum = 0;
#pragma unroll 8
        for (int col = lane; col < n; col += 32) {
            float term = a[col] * x[col];
            sum += col == row ? 0 : term;
        }
        sum = warp_sum(sum);
        if (lane == 0)
            next[row] = (b[row] - sum) / a[row];
    }
}
