// warplab: gemv/thread-column
//
// Right: a barrier does not wait for the threads that have ended.

extern "C" __global__ void gemv(long long rows, long long cols, float alpha,
                                const float *A, const float *x, float beta,
                                float *y) {
    __shared__ float factor;
    long long col = (long long)blockIdx.x * blockDim.x + threadIdx.x;
    if (col >= cols)
        return;
    if (threadIdx.x == 0)
        factor = alpha;
    __syncthreads(); // warning: barrier

    float sum = 0;
    for (long long row = 0; row < rows; row++)
        sum += A[col * rows + row] * x[row];
    y[col] = factor * sum + (beta == 0 ? 0 : beta * y[col]);
}
