// warplab: romberg/early-ticket
//
// Your copy to edit. The line above names the host code that launches it,
// so keep that line, and each kernel's name and arguments:
//   kernel   integrate(long long intervals, double a, double b, double h,
//            const __grid_constant__ Weights weights, volatile double
//            *parts, unsigned *ticket, double *output)
//   threads  threads per block; whole warps (a setting)
//   blocks   blocks that stride over all the points (a setting)
//
// To time it, to see its memory accesses, and to test it:
//   warplab run romberg --source romberg-early-ticket.cu
//   warplab explain romberg --source romberg-early-ticket.cu
//   warplab check romberg --source romberg-early-ticket.cu
//
// A short kernel spends much of its time ending: a fence, an atomic and a
// load, each a round trip to the L2. Here a block draws its ticket when it
// starts, so that trip hides behind the arithmetic. Whoever holds the last
// ticket knows that all blocks have started, and can safely wait for them.
// Each sum is its own flag (slots.cuh), so the fence goes too.
//
// Arguments: point j of 0 to `intervals` is a + j h; F is the integrand.
//            The lowest set bit of j tells its level, so its weight is
//            weights.of[__ffs(j)]. `parts` has a slot for each block;
//            they and the ticket are zero before and after.
// Launch:    any number of blocks of whole warps.
#include "slots.cuh"

struct Weights {
    double of[33];
};

__device__ double f(double x) { return F; }

extern "C" __global__ void __launch_bounds__(1024)
    integrate(long long intervals, double a, double b, double h,
              const __grid_constant__ Weights weights,
              volatile double *parts, unsigned *ticket, double *output) {
    unsigned drawn = 0;
    if (threadIdx.x == 0)
        drawn = atomicInc(ticket, gridDim.x - 1);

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
    if (__shfl_sync(FULL_WARP, drawn, 0) != gridDim.x - 1)
        return;

    sum = collect<double, 5>(parts, gridDim.x);
    if (threadIdx.x == 0)
        *output = h * sum;
}
