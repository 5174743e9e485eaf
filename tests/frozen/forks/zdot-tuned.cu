// warplab: zdot/tuned
//
// Your copy to edit. The line above names the host code that launches it,
// so keep that line, and each kernel's name and arguments:
//   kernel   zdot(long long n, long long count, long long pitch, const
//            double2 *x, const double2 *y, int conjugate, double2
//            *products, int splits, double *slots, unsigned *tickets,
//            unsigned keep)
//   threads  threads per block; whole warps (a setting)
//   blocks   shared out evenly among the products (a setting)
//   tile     elements that a thread loads before it uses any (a setting);
//            defined as TILE
//
// To time it, to see its memory accesses, and to test it:
//   warplab run zdot --source zdot-tuned.cu
//   warplab explain zdot --source zdot-tuned.cu
//   warplab check zdot --source zdot-tuned.cu
//
// All the complex dot products, as fast as memory can deliver them.
//
// To `early` this adds two things. A thread has TILE pairs of loads in
// flight before it uses any. And if the vectors are too big for the L2,
// most blocks mark their loads "evict first", so that the other blocks'
// share stays there for the next solve.
//
// Arguments: product k is of the n elements of x and y from k * pitch on;
//            if `conjugate`, x is conjugated. For `slots`, `tickets` and
//            `keep` see handover.cuh.
// Launch:    `blocks` blocks of THREADS, a multiple of 32; `splits` of
//            them share a product. SPLIT is whether that is more than one,
//            SINGLE whether `count` is 1, FITS whether the vectors fit the
//            L2, and INDEX is a type that can count their elements.
#include "handover.cuh"

template <bool KEEP>
__device__ __forceinline__ void
add_terms(double (&sums)[2], long long n, const double2 *x,
          const double2 *y, int conjugate, int split, int splits) {
    INDEX start = (INDEX)split * TILE * THREADS + threadIdx.x;
    INDEX stride = (INDEX)splits * TILE * THREADS;
    x += start;
    y += start;
#pragma unroll 1
    for (INDEX left = n - start; left > 0; left -= stride) {
        double2 a[TILE] = {};
        double2 b[TILE] = {};
#pragma unroll
        for (int t = 0; t < TILE; t++)
            if (t * THREADS < left) {
                a[t] = load<KEEP>(&x[t * THREADS]);
                b[t] = load<KEEP>(&y[t * THREADS]);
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
    if (SINGLE)
        count = 1;
    unsigned across = SINGLE ? 1 : min((unsigned)count, gridDim.x);
    int split = blockIdx.x / across;
    if (split >= splits)
        return;
    if (!SPLIT) { // now the compiler knows it too
        split = 0;
        splits = 1;
    }
    Handover<double> handover = {split, splits, slots, tickets};

    for (int k = blockIdx.x % across; k < count; k += across) {
        wait_for_previous_kernel();
        let_next_kernel_start();

        double sums[2] = {}; // the real part and the imaginary
        if (FITS || keeps_data(keep))
            add_terms<true>(sums, n, x + k * pitch, y + k * pitch,
                            conjugate, split, splits);
        else
            add_terms<false>(sums, n, x + k * pitch, y + k * pitch,
                             conjugate, split, splits);
        add_up(sums, 2, (double *)products, 2 * k, handover);
    }
}
