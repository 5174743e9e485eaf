// The weighted sum again, with what surrounds f cut down.
// - A thread takes TILE neighbouring points a turn. The compiler knows the
//   level of most of them, so only one weight in a tile is looked up.
// - The index is a double, which saves converting it for every point.
// - A block draws its ticket when it starts, and not when it ends, so the
//   atomic's round trip hides behind the arithmetic. The holder of the last
//   ticket knows that all blocks are running, and waits for their sums.
//
// Arguments: point j of 0 to `intervals` is a + j h; F is the integrand.
//            The lowest set bit of j tells its level, so its weight is
//            weights.of[__ffs(j)]. `parts` has a slot for each block;
//            they and the ticket are zero before and after.
// Launch:    any number of blocks of whole warps.
#include "helpers.cuh"

struct Weights {
    double of[33];
};

__device__ double f(double x) { return F; }

// A slot of zero bits is empty, so a sum of zero travels as minus zero.
// The value is its own flag, and no fence is needed.
__device__ void post(volatile long long *slot, double sum) {
    *slot = __double_as_longlong(sum == 0 ? -0.0 : sum);
}

__device__ double collect(volatile long long *slot) {
    long long bits = *slot;
    while (bits == 0)
        bits = *slot;
    *slot = 0;
    return __longlong_as_double(bits);
}

// The weight of point k of a tile that starts at `start`.
__device__ double weight(const Weights &weights, unsigned start, int k) {
    const int aligned = TILE & -TILE; // divides every start
    return weights.of[k % aligned != 0 ? __ffs(k) : __ffs(start + k)];
}

extern "C" __global__ void __launch_bounds__(1024)
    integrate(long long intervals, double a, double b, double h,
              const __grid_constant__ Weights weights, long long *parts,
              unsigned *ticket, double *output) {
    __shared__ bool collector;
    unsigned drawn = 0;
    if (threadIdx.x == 0)
        drawn = atomicInc(ticket, gridDim.x - 1);

    long long thread = (long long)blockIdx.x * blockDim.x + threadIdx.x;
    long long threads = (long long)gridDim.x * blockDim.x;
    double last_start = intervals - TILE;
    double stride = threads * TILE;
    unsigned low_bits = thread * TILE;
    double sum = 0;
    for (double start = thread * TILE; start <= last_start;
         start += stride) {
#pragma unroll
        for (int k = 0; k < TILE; k++) {
            double x = fma(k == 0 ? start : start + k, h, a);
            sum += weight(weights, low_bits, k) * f(x);
        }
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

    if (threadIdx.x == 0)
        collector = drawn == gridDim.x - 1;
    sum = block_sum(sum);
    if (threadIdx.x == 0)
        post(&parts[blockIdx.x], sum);
    __syncthreads();
    if (!collector)
        return;

    sum = 0;
    for (unsigned i = threadIdx.x; i < gridDim.x; i += blockDim.x)
        sum += collect(&parts[i]);
    sum = block_sum(sum);
    if (threadIdx.x == 0)
        *output = h * sum;
}
