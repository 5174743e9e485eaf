// The remaining cost is f, and most of its instructions are not arithmetic.
// A thread takes TILE neighbouring points at a time, with an exp, sin and
// cos that have no branches (branchless_math.cuh), so the points share each
// load of a coefficient and hide each other's latency. The levels of most
// of a tile's points are compile-time constants, and an index kept in a
// double needs no conversion. The launch overlaps the kernel before it, as
// in zdot's `early`.
//
// Arguments: point j of 0 to `intervals` is a + j h; F is the integrand.
//            The lowest set bit of j tells its level, so its weight is
//            weights.of[__ffs(j)]. `parts` has a slot for each block;
//            they and the ticket are zero before and after.
// Launch:    any number of blocks of whole warps.
#include "branchless_math.cuh"
#include "slots.cuh"

// Passed by value. __grid_constant__ lets threads index it where it is,
// with no copy in local memory.
struct Weights {
    double of[33];
};

// Inside this struct, F's exp, sin and cos are the branchless members.
struct Integrand : BranchlessMath {
    __device__ double f(double x) { return F; }
};

// With the library's functions, for huge arguments and leftover points.
__device__ __noinline__ double f(double x) { return F; }

// The weighted sum of TILE points from number `start` on. `low_bits` is
// the low 32 bits of that number.
__device__ double tile_sum(double start, unsigned low_bits, double a,
                           double h, const Weights &weights) {
    const int aligned = TILE & -TILE; // a power of 2 that divides `start`
    Integrand branchless;
    double sum = 0;
#pragma unroll 8
    for (int k = TILE - 1; k >= 0; k--) {
        int bit = k % aligned != 0 ? __ffs(k) : __ffs(low_bits + k);
        double x = fma(k == 0 ? start : start + k, h, a);
        sum += weights.of[bit] * branchless.f(x);
    }
    if (branchless.valid)
        return sum;

    sum = 0;
#pragma unroll 1
    for (int k = 0; k < TILE; k++)
        sum += weights.of[__ffs(low_bits + k)] * f(fma(start + k, h, a));
    return sum;
}

extern "C" __global__ void __launch_bounds__(1024)
    integrate(long long intervals, double a, double b, double h,
              const __grid_constant__ Weights weights,
              volatile double *parts, unsigned *ticket, double *output) {
    wait_for_previous_kernel();
    let_next_kernel_start();
    unsigned my_ticket = 0;
    if (threadIdx.x == 0)
        my_ticket = atomicInc(ticket, gridDim.x - 1);

    long long thread = (long long)blockIdx.x * blockDim.x + threadIdx.x;
    long long threads = (long long)gridDim.x * blockDim.x;
    unsigned low_bits = thread * TILE;
    double start = thread * TILE;
    double sum = 0;
    for (; start <= intervals - TILE; start += threads * TILE) {
        sum += tile_sum(start, low_bits, a, h, weights);
        low_bits += threads * TILE;
    }

    // The grid's last threads have had the least to do. They take the
    // points after the last whole tile, and halve the weights of both ends.
    long long leftover = intervals % TILE + 2;
    for (long long i = threads - 1 - thread; i < leftover; i += threads) {
        long long j = i == leftover - 1 ? 0 : intervals - i;
        double factor = i == leftover - 1 ? -0.5 : i == 0 ? 0.5 : 1;
        double value = f(j == intervals ? b : fma((double)j, h, a));
        sum += factor * weights.of[__ffs((int)j)] * value;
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
