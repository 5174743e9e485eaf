// A complex dot product, added up by shuffles.
//
// block_sum adds across each warp in registers, then across the warps.
// That leaves one atomic addition a block, few enough to cost little, so
// the product is finished on the GPU.
//
// Arguments: x and y have n elements, with the real part in .x; if
//            `conjugate`, x is conjugated. `sum` starts at zero.
// Launch:    `blocks` blocks of `threads`, a multiple of 32, once for
//            each product.
#include "helpers.cuh"

extern "C" __global__ void zdot(long long n, const double2 *x,
                                const double2 *y, int conjugate,
                                double2 *sum) {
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

    re = block_sum(re);
    im = block_sum(im);
    if (threadIdx.x == 0) {
        atomicAdd(&sum->x, re);
        atomicAdd(&sum->y, im);
    }
}
