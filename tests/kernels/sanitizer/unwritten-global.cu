// warplab: zdot/two-stage
//
// It adds to `parts`, which the host allocates and never fills. An output
// would not do for initcheck, since warplab fills those with NaN.

extern "C" __global__ void zdot(long long n, const double2 *x,
                                const double2 *y, int conjugate,
                                double2 *parts) {
    if (threadIdx.x == 0)
        parts[blockIdx.x].x += x[0].x * y[0].x; // fault: uninitialised
}
