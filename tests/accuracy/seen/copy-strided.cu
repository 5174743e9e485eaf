// Keeps every eighth element, so each thread reads a sector of its own.
#define STRIDE 8

__global__ void copy_strided(const float *in, float *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = in[i * STRIDE];
}
