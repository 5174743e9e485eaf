// Layer normalisation, with a warp for each row.
constexpr int WIDTH = 768;

__device__ float warp_sum(float v) {
    for (int offset = 16; offset > 0; offset /= 2)
        v += __shfl_xor_sync(0xffffffff, v, offset);
    return v;
}

__global__ void layer_norm(const float *__restrict__ x,
                           const float *__restrict__ gamma,
                           const float *__restrict__ beta,
                           float *__restrict__ y, int rows) {
    int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
    int lane = threadIdx.x % 32;
    if (row >= rows)
        return;
    const float *in = x + (size_t)row * WIDTH;
    float sum = 0;
    for (int j = lane; j < WIDTH; j += 32)
        sum += in[j];
    float mean = warp_sum(sum) / WIDTH;
    float squares = 0;
    for (int j = lane; j < WIDTH; j += 32)
        squares += (in[j] - mean) * (in[j] - mean);
    float scale = rsqrtf(warp_sum(squares) / WIDTH + 1e-5f);
    for (int j = lane; j < WIDTH; j += 32)
        y[(size_t)row * WIDTH + j] =
            (in[j] - mean) * scale * gamma[j] + beta[j];
}
