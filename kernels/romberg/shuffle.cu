// Still a block per panel, but one level at a time, so that a thread's sum
// is a register and not an array in local memory. Shuffles add across a
// warp, which leaves one barrier, and the first warp extrapolates with a
// row of the table in each lane.
//
// Arguments: point j of 0 to `intervals` is a + j h; F is the integrand.
//            `parts` has a double for each panel.
// Launch:    `panels` blocks of integrate_panels, then one of add_panels;
//            whole warps.
#include "helpers.cuh"

__device__ double f(double x) { return F; }

// Lane k passes the sum of level k, and gets the last entry of row k.
__device__ double extrapolate(double sum, int lane, int levels) {
    for (int distance = 1; distance < levels; distance *= 2) {
        double earlier = __shfl_up_sync(FULL_WARP, sum, distance);
        if (lane >= distance)
            sum += earlier;
    }
    double row = lane < levels ? sum * (1 << (levels - 1 - lane)) : 0;
    for (int column = 1; column < levels; column++) {
        double above = __shfl_up_sync(FULL_WARP, row, 1);
        if (lane >= column)
            row += (row - above) / (double)((1LL << 2 * column) - 1);
    }
    return row;
}

extern "C" __global__ void integrate_panels(long long intervals, int levels,
                                            double a, double b, double h,
                                            double *parts) {
    __shared__ double warp_sums[32][32]; // [warp][level]
    int lane = threadIdx.x % 32;
    int warp = threadIdx.x / 32;
    int warps = blockDim.x / 32;
    int steps = 1 << (levels - 1);
    warp_sums[warp][lane] = 0;
    __syncwarp();

    // The early levels have few points, so each starts at another warp.
    for (int level = 0; level < levels; level++) {
        int points = level == 0 ? 2 : 1 << (level - 1);
        int first = (warp + level) % warps * 32;
        if (first >= points)
            continue;
        double sum = 0;
        for (int k = first + lane; k < points; k += blockDim.x) {
            int i = level == 0 ? k * steps : (2 * k + 1) * (steps >> level);
            long long j = (long long)blockIdx.x * steps + i;
            sum += f(j == intervals ? b : fma((double)j, h, a));
        }
        sum = warp_sum(sum);
        if (lane == 0)
            warp_sums[warp][level] = level == 0 ? sum / 2 : sum;
    }
    __syncthreads();

    if (warp == 0) {
        double sum = 0;
        for (int other = 0; other < warps; other++)
            sum += warp_sums[other][lane];
        double row = extrapolate(sum, lane, levels);
        if (lane == levels - 1)
            parts[blockIdx.x] = h * row;
    }
}

extern "C" __global__ void add_panels(int panels, const double *parts,
                                      double *output) {
    double sum = 0;
    for (int i = threadIdx.x; i < panels; i += blockDim.x)
        sum += parts[i];
    sum = block_sum(sum);
    if (threadIdx.x == 0)
        *output = sum;
}
