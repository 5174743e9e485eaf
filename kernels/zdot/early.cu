// All the complex dot products, in a launch that starts early.
//
// Between two kernels the card idles for about a microsecond. With
// programmatic dependent launch (compute capability 9.0) this kernel's
// blocks are placed while the one before still runs, and wait in place
// for it to end. On other cards this is the same as `no-fence`.
//
// Arguments: product k is of the n elements of x and y from k * pitch on;
//            if `conjugate`, x is conjugated. For `slots` and `tickets`
//            see grid_reduction.cuh.
// Launch:    `blocks` blocks of THREADS, a multiple of 32; `splits` of
//            them share a product.
#include "grid_reduction.cuh"

extern "C" __global__ void zdot(long long n, long long count,
                                long long pitch, const double2 *x,
                                const double2 *y, int conjugate,
                                double2 *products, int splits,
                                double *slots, unsigned *tickets) {
    // The grid is `splits` sets of blocks. Each set covers all products.
    unsigned blocks_per_split = min((unsigned)count, gridDim.x);
    int split = blockIdx.x / blocks_per_split;
    if (split >= splits)
        return;
    GridReduction<double> reduction = {split, splits, slots, tickets};
    long long first = (long long)split * THREADS + threadIdx.x;
    long long stride = (long long)splits * THREADS;

    wait_for_previous_kernel(); // no memory is touched before this
    let_next_kernel_start();

    for (int k = blockIdx.x % blocks_per_split; k < count;
         k += blocks_per_split) {
        double sums[2] = {}; // the real part and the imaginary
        for (long long i = first; i < n; i += stride) {
            double2 a = x[k * pitch + i];
            double2 b = y[k * pitch + i];
            if (conjugate)
                a.y = -a.y;
            sums[0] += a.x * b.x - a.y * b.y;
            sums[1] += a.x * b.y + a.y * b.x;
        }
        reduce_across_blocks(sums, 2, (double *)products, 2 * k, reduction);
    }
}
