// Takes x to x / 2 + a many times, for a pair of halves.
#include <cuda_fp16.h>

__global__ void decay(const half2 *in, half2 *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    half2 a = in[i], x = a, factor = __float2half2_rn(0.5f);
    for (int round = 0; round < 512; round++)
        x = x * factor + a;
    out[i] = x;
}
