// Reads a table at random indices.
__global__ void gather(const float *table, const int *index, float *out,
                       int n) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n;
         i += blockDim.x * gridDim.x)
        out[i] = table[index[i]];
}
