// warplab: romberg/tuned
//
// Your copy to edit. The line above names the host code that launches it,
// so keep that line, and each kernel's name and arguments:
//   kernel   integrate(long long intervals, double a, double b, double h,
//            const __grid_constant__ Weights weights, volatile double
//            *parts, unsigned *ticket, double *output)
//   threads  threads per block; whole warps (a setting)
//   blocks   blocks that stride over all the points (a setting)
//   tile     neighbouring points that a thread takes a turn (a setting);
//            defined as TILE
//
// To time it, to see its memory accesses, and to test it:
//   warplab run romberg --source romberg-tuned.cu
//   warplab explain romberg --source romberg-tuned.cu
//   warplab check romberg --source romberg-tuned.cu
//
// What is left is f, and most of its instructions are not arithmetic. A
// thread takes TILE neighbouring points a turn, with an exp, sin and cos
// that have no branches (lean_math.cuh), so the points share each load of
// a coefficient and hide each other's latency. The compiler also knows
// most of a tile's levels, and an index in double needs no conversion.
// The launch starts early, as in zdot's `early`.
//
// Arguments: point j of 0 to `intervals` is a + j h; F is the integrand.
//            The lowest set bit of j tells its level, so its weight is
//            weights.of[__ffs(j)]. `parts` has a slot for each block;
//            they and the ticket are zero before and after.
// Launch:    any number of blocks of whole warps.
#include "lean_math.cuh"
#include "slots.cuh"

struct Weights {
    double of[33];
};

// Inside this struct, F's exp, sin and cos are the lean ones.
struct Lean : LeanMath {
    __device__ double f(double x) { return F; }
};

__device__ __noinline__ double f(double x) { return F; }

__device__ double tile_sum(double start, unsigned low_bits, double a,
                           double h, const Weights &weights) {
    const int aligned = TILE & -TILE; // divides every start
    Lean lean;
    double sum = 0;
#pragma unroll 8
    for (int k = TILE - 1; k >= 0; k--) {
        int bit = k % aligned != 0 ? __ffs(k) : __ffs(low_bits + k);
        double x = fma(k == 0 ? start : start + k, h, a);
        sum += weights.of[bit] * lean.f(x);
    }
    if (lean.valid)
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
    unsigned drawn = 0;
    if (threadIdx.x == 0)
        drawn = atomicInc(ticket, gridDim.x - 1);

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
    long long left = intervals % TILE + 2;
    for (long long i = threads - 1 - thread; i < left; i += threads) {
        long long j = i == left - 1 ? 0 : intervals - i;
        double share = i == left - 1 ? -0.5 : i == 0 ? 0.5 : 1;
        double value = f(j == intervals ? b : fma((double)j, h, a));
        sum += share * weights.of[__ffs((int)j)] * value;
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
