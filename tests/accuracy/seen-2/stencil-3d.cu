// A seven-point stencil on a cube, with a thread for each point.
__device__ inline size_t at(int x, int y, int z, int n) {
    return ((size_t)z * n + y) * n + x;
}

__global__ void stencil(const float *__restrict__ in,
                        float *__restrict__ out, int n) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    int z = blockIdx.z;
    if (x >= n || y >= n)
        return;
    float value = in[at(x, y, z, n)];
    if (x > 0 && x < n - 1 && y > 0 && y < n - 1 && z > 0 && z < n - 1)
        value = 0.4f * value +
                0.1f * (in[at(x - 1, y, z, n)] + in[at(x + 1, y, z, n)] +
                        in[at(x, y - 1, z, n)] + in[at(x, y + 1, z, n)] +
                        in[at(x, y, z - 1, n)] + in[at(x, y, z + 1, n)]);
    out[at(x, y, z, n)] = value;
}
