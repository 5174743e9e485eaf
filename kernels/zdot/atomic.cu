// A complex dot product, in which every thread adds to the result.
//
// Threads stride over the vectors, then add their sums atomically. The
// additions to one address happen one after another, and in an order that
// changes from run to run, as the last digits of the result then do.
//
// Arguments: x and y have n elements, with the real part in .x; if
//            `conjugate`, x is conjugated. `sum` starts at zero.
// Launch:    `blocks` blocks of `threads`, once for each product.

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

    atomicAdd(&sum->x, re);
    atomicAdd(&sum->y, im);
}
