// y = alpha A'x + beta y, added up by shuffles.
//
// The lanes of a warp can read each other's registers, so a warp adds its
// 32 sums with no memory and no barrier. Only one sum a warp goes through
// shared memory, and one barrier takes the place of the tree's nine.
//
// Arguments: A is rows by cols, column-major; x has `rows` elements and
//            y has `cols`. With beta = 0, y must not be read.
// Launch:    `cols` blocks of THREADS, a multiple of 32.

__device__ float sum_over_warp(float sum) {
    for (int distance = 16; distance > 0; distance /= 2)
        sum += __shfl_down_sync(0xffffffff, sum, distance);
    return sum; // complete in lane 0
}

extern "C" __global__ void gemv(long long rows, long long cols, float alpha,
                                const float *A, const float *x, float beta,
                                float *y) {
    __shared__ float sums[32];
    long long col = blockIdx.x;
    const float *column = A + col * rows;

    float sum = 0;
    for (long long row = threadIdx.x; row < rows; row += THREADS)
        sum += column[row] * x[row];

    unsigned warp = threadIdx.x / 32;
    unsigned lane = threadIdx.x % 32;
    sum = sum_over_warp(sum);
    if (lane == 0)
        sums[warp] = sum;
    __syncthreads();
    if (warp == 0)
        sum = sum_over_warp(lane < THREADS / 32 ? sums[lane] : 0);

    if (threadIdx.x == 0)
        y[col] = alpha * sum + (beta == 0 ? 0 : beta * y[col]);
}
