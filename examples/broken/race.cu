// warplab: gemv/tree
//
// Broken on purpose: no barrier comes between the threads' stores and the
// tree's first step, so a fast warp can read a sum that a slow one has yet
// to store.
//
//     warplab explain gemv --source examples/broken/race.cu

extern "C" __global__ void gemv(long long rows, long long cols, float alpha,
                                const float *A, const float *x, float beta,
                                float *y) {
    extern __shared__ float sums[];
    long long col = blockIdx.x;
    const float *column = A + col * rows;

    float sum = 0;
    for (long long row = threadIdx.x; row < rows; row += blockDim.x)
        sum += column[row] * x[row];

    sums[threadIdx.x] = sum;
    for (unsigned left = blockDim.x; left > 1; left = (left + 1) / 2) {
        unsigned partner = threadIdx.x + (left + 1) / 2;
        if (partner < left)
            sums[threadIdx.x] += sums[partner]; // fault: race
        __syncthreads();
    }

    if (threadIdx.x == 0)
        y[col] = alpha * sums[0] + (beta == 0 ? 0 : beta * y[col]);
}
