// In `weights` a block ends with a __threadfence(), an atomic and a load,
// each a round trip to the L2, which is much of a short kernel's time. Here
// a block takes its ticket (increments a counter) when it starts, so the
// arithmetic hides that latency. The block with the last ticket knows that
// all blocks have started, and can safely wait for their sums. Each sum is
// its own ready flag (slots.cuh), so no fence is needed.
//
// Arguments: point j of 0 to `intervals` is a + j h; F is the integrand.
//            The lowest set bit of j tells its level, so its weight is
//            weights.of[__ffs(j)]. `parts` has a slot for each block;
//            they and the ticket are zero before and after.
// Launch:    any number of blocks of whole warps.
#include "slots.cuh"

// Passed by value. __grid_constant__ lets threads index it where it is,
// with no copy in local memory.
struct Weights {
    double of[33];
};

__device__ double f(double x) { return F; }

extern "C" __global__ void __launch_bounds__(1024)
    integrate(long long intervals, double a, double b, double h,
              const __grid_constant__ Weights weights,
              volatile double *parts, unsigned *ticket, double *output) {
    unsigned my_ticket = 0;
    if (threadIdx.x == 0)
        my_ticket = atomicInc(ticket, gridDim.x - 1);

    long long first = (long long)blockIdx.x * blockDim.x + threadIdx.x;
    long long stride = (long long)gridDim.x * blockDim.x;
    double sum = 0;
    for (long long j = first; j <= intervals; j += stride) {
        double value = f(j == intervals ? b : fma((double)j, h, a));
        if (j == 0 || j == intervals)
            value /= 2;
        sum += weights.of[__ffs((int)j)] * value;
    }

    __shared__ double warp_sums[32];
    sum = warp_sum(sum);
    if (threadIdx.x % 32 == 0)
        warp_sums[threadIdx.x / 32] = sum;
    __syncthreads();
    if (threadIdx.x >= 32)
        return;
    sum = threadIdx.x < blockDim.x / 32 ? warp_sums[threadIdx.x] : 0;
    sum = warp_sum(sum);
    if (threadIdx.x == 0)
        parts[blockIdx.x] = as_slot(sum);
    if (__shfl_sync(FULL_WARP, my_ticket, 0) != gridDim.x - 1)
        return;

    sum = collect<double, 5>(parts, gridDim.x);
    if (threadIdx.x == 0)
        *output = h * sum;
}
