// out = factor x + y, one half a thread.
#include <cuda_fp16.h>

__global__ void axpy(int n, float factor, const half *x, const half *y,
                     half *out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = half(factor) * x[i] + y[i];
}
