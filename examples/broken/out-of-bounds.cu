// warplab: gemv/tree
//
// Broken on purpose: the loop goes one row too far. What lies behind x is
// often 0, and then the answer is even right.
//
//     warplab explain gemv --source examples/broken/out-of-bounds.cu

extern "C" __global__ void gemv(long long rows, long long cols, float alpha,
                                const float *A, const float *x, float beta,
                                float *y) {
    extern __shared__ float sums[];
    long long col = blockIdx.x;
    const float *column = A + col * rows;

    float sum = 0;
    for (long long row = threadIdx.x; row <= rows; row += blockDim.x)
        sum += column[row] * x[row]; // fault: out-of-bounds

    sums[threadIdx.x] = sum;
    __syncthreads();
    for (unsigned left = blockDim.x; left > 1; left = (left + 1) / 2) {
        unsigned partner = threadIdx.x + (left + 1) / 2;
        if (partner < left)
            sums[threadIdx.x] += sums[partner];
        __syncthreads();
    }

    if (threadIdx.x == 0)
        y[col] = alpha * sums[0] + (beta == 0 ? 0 : beta * y[col]);
}
