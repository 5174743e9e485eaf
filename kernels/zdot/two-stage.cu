// A complex dot product in two stages: the blocks, then the host.
//
// Each block adds its threads' sums by a tree reduction in shared memory,
// and writes one partial sum. The host waits for the kernel, copies the
// partial sums and adds them, which on short vectors takes longer than the
// kernel.
//
// Arguments: x and y have n elements, with the real part in .x; if
//            `conjugate`, x is conjugated. `parts` has a sum per block.
// Launch:    `blocks` blocks of `threads`, once for each product; a
//            shared double2 for each thread.

extern "C" __global__ void zdot(long long n, const double2 *x,
                                const double2 *y, int conjugate,
                                double2 *parts) {
    extern __shared__ double2 sums[];
    long long first = (long long)blockIdx.x * blockDim.x + threadIdx.x;
    long long stride = (long long)gridDim.x * blockDim.x;
    double re = 0;
    double im = 0;
    for (long long i = first; i < n; i += stride) {
        double2 a = x[i];
        double2 b = y[i];
        if (conjugate)
            a.y = -a.y;
        re += a.x * b.x - a.y * b.y;
        im += a.x * b.y + a.y * b.x;
    }

    sums[threadIdx.x] = make_double2(re, im);
    __syncthreads();
    for (unsigned left = blockDim.x; left > 1; left = (left + 1) / 2) {
        unsigned partner = threadIdx.x + (left + 1) / 2;
        if (partner < left) {
            double2 other = sums[partner];
            re += other.x;
            im += other.y;
            sums[threadIdx.x] = make_double2(re, im);
        }
        __syncthreads();
    }

    if (threadIdx.x == 0)
        parts[blockIdx.x] = make_double2(re, im);
}
