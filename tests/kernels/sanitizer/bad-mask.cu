// warplab: gemv/thread-column
//
// Lane 16 calls __syncwarp with a mask that lacks it. Every lane in the
// mask comes, so nothing waits for ever.

extern "C" __global__ void gemv(long long rows, long long cols, float alpha,
                                const float *A, const float *x, float beta,
                                float *y) {
    __shared__ float values[32];
    if (threadIdx.x >= 32)
        return;
    unsigned mask = __ballot_sync(0xffffffff, threadIdx.x < 16);
    if (threadIdx.x <= 16) {
        values[threadIdx.x] = alpha;
        __syncwarp(mask); // fault: bad-mask
    }
    if (threadIdx.x == 0 && blockIdx.x == 0)
        y[0] = values[1];
}
