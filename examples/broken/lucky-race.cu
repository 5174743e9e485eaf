// warplab: gemv/tree
//
// Broken on purpose: the last warp folds its sums with no barrier, trusting
// its lanes to move in step. Older books do this. It mostly gives the right
// answer, but since Volta nothing promises that: it needs __syncwarp().
// The tree takes a power of two of threads, from 64.
//
//     warplab explain gemv --source examples/broken/lucky-race.cu

extern "C" __global__ void gemv(long long rows, long long cols, float alpha,
                                const float *A, const float *x, float beta,
                                float *y) {
    extern __shared__ float sums[];
    long long col = blockIdx.x;
    const float *column = A + col * rows;

    float sum = 0;
    for (long long row = threadIdx.x; row < rows; row += blockDim.x)
        sum += column[row] * x[row];

    unsigned t = threadIdx.x;
    sums[t] = sum;
    __syncthreads();
    for (unsigned half = blockDim.x / 2; half > 32; half /= 2) {
        if (t < half)
            sums[t] += sums[t + half];
        __syncthreads();
    }
    volatile float *last = sums;
    for (unsigned half = 32; half > 0; half /= 2)
        if (t < half)
            last[t] += last[t + half]; // fault: race

    if (threadIdx.x == 0)
        y[col] = alpha * sums[0] + (beta == 0 ? 0 : beta * y[col]);
}
