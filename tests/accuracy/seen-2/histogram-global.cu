// A histogram of bytes, with an atomic addition in global memory for each.
__global__ void histogram(const unsigned char *data, unsigned *bins,
                          int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        atomicAdd(&bins[data[i]], 1);
}
