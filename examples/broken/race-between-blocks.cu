// warplab: gemv/tree
//
// Broken on purpose: the sums are in global memory where they should be in
// shared memory, so all blocks use the same array. Barriers order only the
// threads of one block. It is right whenever blocks run one at a time.
//
//     warplab explain gemv --source examples/broken/race-between-blocks.cu

__device__ float sums[1024];

extern "C" __global__ void gemv(long long rows, long long cols, float alpha,
                                const float *A, const float *x, float beta,
                                float *y) {
    long long col = blockIdx.x;
    const float *column = A + col * rows;

    float sum = 0;
    for (long long row = threadIdx.x; row < rows; row += blockDim.x)
        sum += column[row] * x[row];

    sums[threadIdx.x] = sum; // fault: race
    __syncthreads();
    if (threadIdx.x > 0)
        return;
    for (unsigned t = 1; t < blockDim.x; t++)
        sum += sums[t];
    y[col] = alpha * sum + (beta == 0 ? 0 : beta * y[col]);
}
