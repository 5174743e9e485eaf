// warplab: gemv/tree
//
// Broken on purpose: the barrier that should hold everybody back until the
// total is 0 is inside the branch, so only thread 0 comes to it.
//
//     warplab explain gemv --source examples/broken/barrier.cu

extern "C" __global__ void gemv(long long rows, long long cols, float alpha,
                                const float *A, const float *x, float beta,
                                float *y) {
    __shared__ float total;
    if (threadIdx.x == 0) {
        total = 0;
        __syncthreads(); // fault: barrier
    }

    long long col = blockIdx.x;
    const float *column = A + col * rows;

    float sum = 0;
    for (long long row = threadIdx.x; row < rows; row += blockDim.x)
        sum += column[row] * x[row];

    atomicAdd(&total, sum);
    __syncthreads();

    if (threadIdx.x == 0)
        y[col] = alpha * total + (beta == 0 ? 0 : beta * y[col]);
}
