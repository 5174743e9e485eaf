// Shortens all paths by way of vertex k. A solve launches it for every k.
__global__ void relax(int *distance, int k, int n) {
    int j = blockIdx.x * blockDim.x + threadIdx.x;
    int i = blockIdx.y * blockDim.y + threadIdx.y;
    if (i < n && j < n) {
        int through = distance[i * n + k] + distance[k * n + j];
        if (through < distance[i * n + j])
            distance[i * n + j] = through;
    }
}
