// All the complex dot products, as fast as memory can deliver them.
//
// This adds two things to `early`. A thread issues TILE pairs of loads
// before it uses any. And if the vectors are too big for the L2, most
// blocks mark their loads "evict first", so that the other blocks' data
// stays cached for the next launch.
//
// Arguments: product k is of the n elements of x and y from k * pitch on;
//            if `conjugate`, x is conjugated. For `slots`, `tickets` and
//            `keep` see grid_reduction.cuh.
// Launch:    `blocks` blocks of THREADS, a multiple of 32; `splits` of them
//            share a product.
// Constants: IS_SPLIT is splits > 1; ONE_PRODUCT is count == 1;
//            VECTORS_FIT_L2 is 0 or 1; INDEX is int, or long long if n
//            needs it.
#include "grid_reduction.cuh"
#include "plan_constants.cuh"

template <bool KEEP>
__device__ __forceinline__ void
add_terms(double (&sums)[2], long long n, const double2 *x,
          const double2 *y, int conjugate, int split, int splits) {
    INDEX start = (INDEX)split * TILE * THREADS + threadIdx.x;
    INDEX stride = (INDEX)splits * TILE * THREADS;
    x += start;
    y += start;
#pragma unroll 1
    for (INDEX remaining = n - start; remaining > 0; remaining -= stride) {
        double2 a[TILE] = {};
        double2 b[TILE] = {};
#pragma unroll
        for (int t = 0; t < TILE; t++)
            if (t * THREADS < remaining) {
                a[t] = load_with_hint<KEEP>(&x[t * THREADS]);
                b[t] = load_with_hint<KEEP>(&y[t * THREADS]);
            }
#pragma unroll
        for (int t = 0; t < TILE; t++) {
            if (conjugate)
                a[t].y = -a[t].y;
            sums[0] = sums[0] + a[t].x * b[t].x - a[t].y * b[t].y;
            sums[1] = sums[1] + a[t].x * b[t].y + a[t].y * b[t].x;
        }
        x += stride;
        y += stride;
    }
}

extern "C" __global__ void __launch_bounds__(THREADS, 1024 / THREADS)
    zdot(long long n, long long count, long long pitch, const double2 *x,
         const double2 *y, int conjugate, double2 *products, int splits,
         double *slots, unsigned *tickets, unsigned keep) {
    if (ONE_PRODUCT)
        count = 1;
    // The grid is `splits` sets of blocks. Each set covers all products.
    unsigned blocks_per_split =
        ONE_PRODUCT ? 1 : min((unsigned)count, gridDim.x);
    int split = blockIdx.x / blocks_per_split;
    if (split >= splits)
        return;
    if (!IS_SPLIT) { // constants let the compiler drop the code for splits
        split = 0;
        splits = 1;
    }
    GridReduction<double> reduction = {split, splits, slots, tickets};

    for (int k = blockIdx.x % blocks_per_split; k < count;
         k += blocks_per_split) {
        wait_for_previous_kernel();
        let_next_kernel_start();

        double sums[2] = {}; // the real part and the imaginary
        if (VECTORS_FIT_L2 || keeps_data_in_l2(keep))
            add_terms<true>(sums, n, x + k * pitch, y + k * pitch,
                            conjugate, split, splits);
        else
            add_terms<false>(sums, n, x + k * pitch, y + k * pitch,
                             conjugate, split, splits);
        reduce_across_blocks(sums, 2, (double *)products, 2 * k, reduction);
    }
}
