// y = alpha A'x + beta y, with a block per column.
//
// Neighbouring threads read neighbouring rows, so a warp's load is
// coalesced into 128 adjacent bytes. A tree reduction in shared memory then
// adds the threads' sums: each step adds the upper half to the lower.
//
// Arguments: A is rows by cols, column-major; x has `rows` elements and
//            y has `cols`. With beta = 0, y must not be read.
// Launch:    `cols` blocks of THREADS; a shared float for each thread.
//            With the block size a constant, the compiler unrolls the
//            loop and overlaps its loads.

extern "C" __global__ void gemv(long long rows, long long cols, float alpha,
                                const float *A, const float *x, float beta,
                                float *y) {
    extern __shared__ float sums[];
    long long col = blockIdx.x;
    const float *column = A + col * rows;

    float sum = 0;
    for (long long row = threadIdx.x; row < rows; row += THREADS)
        sum += column[row] * x[row];

    sums[threadIdx.x] = sum;
    __syncthreads();
    for (unsigned left = THREADS; left > 1; left = (left + 1) / 2) {
        unsigned partner = threadIdx.x + (left + 1) / 2;
        if (partner < left)
            sums[threadIdx.x] += sums[partner];
        __syncthreads();
    }

    if (threadIdx.x == 0)
        y[col] = alpha * sums[0] + (beta == 0 ? 0 : beta * y[col]);
}
