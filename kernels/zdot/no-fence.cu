// All the complex dot products in one launch, with no fence.
//
// In `last-block` a partial sum waits for three round trips to the L2: the
// __threadfence(), the atomic and the load. Here it is its own ready flag,
// by never being all-zero bits, and one block polls until all have arrived.
// See reduce_across_blocks in grid_reduction.cuh.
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
