// Extrapolation is linear, so the whole table comes down to one weight for
// each level, which the host works out. What remains is a weighted sum:
// panels no longer matter, and any grid can share the points. The last
// block to finish adds the blocks' sums, so one launch does it all.
//
// Arguments: point j of 0 to `intervals` is a + j h; F is the integrand.
//            The lowest set bit of j tells its level, so its weight is
//            weights.of[__ffs(j)]. `parts` has a double for each block.
// Launch:    any number of blocks of whole warps.
#include "helpers.cuh"

// Passed by value. __grid_constant__ lets threads index it where it is,
// with no copy in local memory.
struct Weights {
    double of[33];
};

__device__ double f(double x) { return F; }

extern "C" __global__ void
integrate(long long intervals, double a, double b, double h,
          const __grid_constant__ Weights weights, double *parts,
          unsigned *ticket, double *output) {
    long long first = (long long)blockIdx.x * blockDim.x + threadIdx.x;
    long long stride = (long long)gridDim.x * blockDim.x;
    double sum = 0;
    for (long long j = first; j <= intervals; j += stride) {
        double value = f(j == intervals ? b : fma((double)j, h, a));
        if (j == 0 || j == intervals)
            value /= 2;
        sum += weights.of[__ffs((int)j)] * value;
    }
    sum = block_sum(sum);
    if (threadIdx.x == 0)
        parts[blockIdx.x] = sum;
    if (!arrived_last(ticket, gridDim.x))
        return;

    sum = 0;
    for (unsigned i = threadIdx.x; i < gridDim.x; i += blockDim.x)
        sum += __ldcg(&parts[i]);
    sum = block_sum(sum);
    if (threadIdx.x == 0)
        *output = h * sum;
}
