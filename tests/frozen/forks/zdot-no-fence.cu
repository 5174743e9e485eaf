// warplab: zdot/no-fence
//
// Your copy to edit. The line above names the host code that launches it,
// so keep that line, and each kernel's name and arguments:
//   kernel   zdot(long long n, long long count, long long pitch, const
//            double2 *x, const double2 *y, int conjugate, double2
//            *products, int splits, double *slots, unsigned *tickets)
//   threads  threads per block; whole warps (a setting)
//   blocks   shared out evenly among the products (a setting)
//
// To time it, to see its memory accesses, and to test it:
//   warplab run zdot --source zdot-no-fence.cu
//   warplab explain zdot --source zdot-no-fence.cu
//   warplab check zdot --source zdot-no-fence.cu
//
// All the complex dot products in one launch, with no fence.
//
// In `last-block` a part makes three trips to the L2 in turn: the fence,
// the ticket and the read. Here a part announces itself, by not being
// all-zero bits, and one block simply watches the slots until all are
// full. add_up, in handover.cuh, does that.
//
// Arguments: product k is of the n elements of x and y from k * pitch on;
//            if `conjugate`, x is conjugated. For `slots` and `tickets`
//            see handover.cuh.
// Launch:    `blocks` blocks of THREADS, a multiple of 32; `splits` of
//            them share a product.
#include "handover.cuh"

extern "C" __global__ void zdot(long long n, long long count,
                                long long pitch, const double2 *x,
                                const double2 *y, int conjugate,
                                double2 *products, int splits,
                                double *slots, unsigned *tickets) {
    unsigned across = min((unsigned)count, gridDim.x);
    int split = blockIdx.x / across;
    if (split >= splits)
        return;
    Handover<double> handover = {split, splits, slots, tickets};
    long long first = (long long)split * THREADS + threadIdx.x;
    long long stride = (long long)splits * THREADS;

    for (int k = blockIdx.x % across; k < count; k += across) {
        double sums[2] = {}; // the real part and the imaginary
        for (long long i = first; i < n; i += stride) {
            double2 a = x[k * pitch + i];
            double2 b = y[k * pitch + i];
            if (conjugate)
                a.y = -a.y;
            sums[0] += a.x * b.x - a.y * b.y;
            sums[1] += a.x * b.y + a.y * b.x;
        }
        add_up(sums, 2, (double *)products, 2 * k, handover);
    }
}
