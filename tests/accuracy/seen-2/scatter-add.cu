// Adds each value to a random cell, of which there is one for 16 values.
__global__ void scatter_add(const float *value, const int *cell,
                            float *grid, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        atomicAdd(&grid[cell[i]], value[i]);
}
