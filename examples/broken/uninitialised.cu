// warplab: gemv/tree
//
// Broken on purpose: the threads add to a total that nothing has set to 0.
// Shared memory starts with whatever an earlier block left in it.
//
//     warplab explain gemv --source examples/broken/uninitialised.cu

extern "C" __global__ void gemv(long long rows, long long cols, float alpha,
                                const float *A, const float *x, float beta,
                                float *y) {
    __shared__ float total;
    long long col = blockIdx.x;
    const float *column = A + col * rows;

    float sum = 0;
    for (long long row = threadIdx.x; row < rows; row += blockDim.x)
        sum += column[row] * x[row];

    atomicAdd(&total, sum); // fault: uninitialised
    __syncthreads();

    if (threadIdx.x == 0)
        y[col] = alpha * total + (beta == 0 ? 0 : beta * y[col]);
}
