// warplab: gemv/tree
//
// Broken on purpose: each thread takes four rows at a time, but starts at
// row threadIdx.x and not at four times that. A float4 must lie at a
// multiple of 16 bytes.
//
//     warplab explain gemv --source examples/broken/misaligned.cu

extern "C" __global__ void gemv(long long rows, long long cols, float alpha,
                                const float *A, const float *x, float beta,
                                float *y) {
    extern __shared__ float sums[];
    long long col = blockIdx.x;
    const float *column = A + col * rows;

    float sum = 0;
    for (long long i = threadIdx.x; i + 3 < rows; i += 4 * blockDim.x) {
        float4 a = *(const float4 *)&column[i]; // fault: misaligned
        sum += a.x * x[i] + a.y * x[i + 1];
        sum += a.z * x[i + 2] + a.w * x[i + 3];
    }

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
