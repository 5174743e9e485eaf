// Looks up a row of a table for each token, with a block for each token.
#define WIDTH 384

__global__ void embed(const float *table, const int *tokens, float *out) {
    size_t from = (size_t)tokens[blockIdx.x] * WIDTH;
    size_t to = (size_t)blockIdx.x * WIDTH;
    for (int j = threadIdx.x; j < WIDTH; j += blockDim.x)
        out[to + j] = table[from + j];
}
