// All the complex dot products in one launch, with the same bits each run.
//
// `splits` blocks share a product. Each writes its partial sum and then
// takes a ticket: it increments a counter atomically. The block with the
// last ticket knows that all partial sums are written, and adds them in a
// fixed order.
//
// Arguments: product k is of the n elements of x and y from k * pitch on;
//            if `conjugate`, x is conjugated. Each product has `splits`
//            elements of `parts`, and a ticket that starts at zero.
// Launch:    `blocks` blocks of `threads`, a multiple of 32; splits is
//            blocks / count, and at least 1.
#include "helpers.cuh"

__device__ void store_sum(double2 *to, double re, double im) {
    re = block_sum(re);
    im = block_sum(im);
    if (threadIdx.x == 0)
        *to = make_double2(re, im);
}

extern "C" __global__ void zdot(long long n, long long count,
                                long long pitch, const double2 *x,
                                const double2 *y, int conjugate,
                                double2 *products, int splits,
                                double2 *parts, unsigned *tickets) {
    long long stride = (long long)splits * blockDim.x;
    for (unsigned part = blockIdx.x; part < count * splits;
         part += gridDim.x) {
        long long k = part / splits;
        long long first =
            (long long)(part % splits) * blockDim.x + threadIdx.x;
        double re = 0;
        double im = 0;
        for (long long i = first; i < n; i += stride) {
            double2 a = x[k * pitch + i];
            double2 b = y[k * pitch + i];
            if (conjugate)
                a.y = -a.y;
            re += a.x * b.x - a.y * b.y;
            im += a.x * b.y + a.y * b.x;
        }
        store_sum(&parts[part], re, im);
        if (!arrived_last(&tickets[k], splits))
            continue;

        re = 0;
        im = 0;
        for (int split = threadIdx.x; split < splits; split += blockDim.x) {
            // From the L2, where the other blocks' writes are.
            double2 sum = __ldcg(&parts[k * splits + split]);
            re += sum.x;
            im += sum.y;
        }
        store_sum(&products[k], re, im);
    }
}
