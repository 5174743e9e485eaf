// Max pooling over windows of 2 by 2; n is the side of the output.
__global__ void max_pool(const float *in, float *out, int n) {
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row < n && col < n) {
        float best = -1e30f;
        for (int dy = 0; dy < 2; dy++)
            for (int dx = 0; dx < 2; dx++)
                best =
                    fmaxf(best, in[(2 * row + dy) * 2 * n + 2 * col + dx]);
        out[row * n + col] = best;
    }
}
