// Softmax, with a block for each row and two trees in shared memory.
constexpr int CLASSES = 1000;

template <bool MAXIMUM>
__device__ float block_reduce(float value, float *scratch) {
    int t = threadIdx.x;
    scratch[t] = value;
    __syncthreads();
    for (int s = blockDim.x / 2; s > 0; s /= 2) {
        if (t < s)
            scratch[t] = MAXIMUM ? fmaxf(scratch[t], scratch[t + s])
                                 : scratch[t] + scratch[t + s];
        __syncthreads();
    }
    float result = scratch[0];
    __syncthreads();
    return result;
}

__global__ void softmax(const float *logits, float *probabilities) {
    extern __shared__ float scratch[];
    const float *x = logits + (size_t)blockIdx.x * CLASSES;
    float *y = probabilities + (size_t)blockIdx.x * CLASSES;
    float top = -1e30f;
    for (int j = threadIdx.x; j < CLASSES; j += blockDim.x)
        top = fmaxf(top, x[j]);
    top = block_reduce<true>(top, scratch);
    float sum = 0.0f;
    for (int j = threadIdx.x; j < CLASSES; j += blockDim.x)
        sum += expf(x[j] - top);
    sum = block_reduce<false>(sum, scratch);
    for (int j = threadIdx.x; j < CLASSES; j += blockDim.x)
        y[j] = expf(x[j] - top) / sum;
}
