// The CPU takes a share. For the first `cpu_share` percent of the panels
// the GPU only computes the level sums, and OpenMP extrapolates them
// while a second stream does the other panels whole. The host adds up.
//
// Arguments: point j of 0 to `intervals` is a + j h; F is the integrand.
//            `level_sums` and `parts` go back to the host.
// Launch:    a block per panel: sum_levels on stream 0 for the CPU's
//            panels, integrate_panels on stream 1 for the others.

__device__ double f(double x) { return F; }

// A tree in shared memory, for a block of any size.
__device__ double add_across_block(double value) {
    __shared__ double values[1024];
    __syncthreads(); // an earlier call may still be reading
    values[threadIdx.x] = value;
    __syncthreads();
    for (unsigned left = blockDim.x; left > 1; left = (left + 1) / 2) {
        if (threadIdx.x < left / 2)
            values[threadIdx.x] += values[threadIdx.x + (left + 1) / 2];
        __syncthreads();
    }
    return values[0];
}

// Level 0 is the panel's ends, at half weight. Each further level is the
// midpoints that it adds: the more often 2 divides i, the earlier.
__device__ void sum_panel(long long panel, long long intervals, int levels,
                          double a, double b, double h, double *sums) {
    int steps = 1 << (levels - 1);
    for (int level = 0; level < levels; level++)
        sums[level] = 0;
    for (int i = threadIdx.x; i <= steps; i += blockDim.x) {
        long long j = panel * steps + i;
        double value = f(j == intervals ? b : fma((double)j, h, a));
        int level = levels - __ffs(i | steps);
        sums[level] += level == 0 ? value / 2 : value;
    }
    for (int level = 0; level < levels; level++)
        sums[level] = add_across_block(sums[level]);
}

// Row k starts as the trapezoid rule on levels 0 to k, in units of h.
// Column k removes the error's term in h^2k.
__device__ double extrapolate(double *rows, int levels) {
    double total = 0;
    for (int row = 0; row < levels; row++) {
        total += rows[row];
        rows[row] = total * (1 << (levels - 1 - row));
    }
    for (int column = 1; column < levels; column++) {
        double divisor = (1LL << 2 * column) - 1;
        for (int row = levels - 1; row >= column; row--)
            rows[row] += (rows[row] - rows[row - 1]) / divisor;
    }
    return rows[levels - 1];
}

extern "C" __global__ void integrate_panels(long long intervals, int levels,
                                            double a, double b, double h,
                                            double *parts,
                                            int first_panel) {
    double sums[32];
    sum_panel(first_panel + blockIdx.x, intervals, levels, a, b, h, sums);
    if (threadIdx.x == 0)
        parts[blockIdx.x] = h * extrapolate(sums, levels);
}

extern "C" __global__ void sum_levels(long long intervals, int levels,
                                      double a, double b, double h,
                                      double *level_sums) {
    double sums[32];
    sum_panel(blockIdx.x, intervals, levels, a, b, h, sums);
    for (int level = threadIdx.x; level < levels; level += blockDim.x)
        level_sums[blockIdx.x * levels + level] = sums[level];
}
