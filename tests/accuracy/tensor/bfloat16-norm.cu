// Divides each row of 512 by its root mean square, with a warp for each.
#include <cuda_bf16.h>

__global__ void rms_norm(const __nv_bfloat162 *in, __nv_bfloat162 *out,
                         int n) {
    int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32,
        lane = threadIdx.x % 32;
    if (row >= n)
        return;
    float squares = 0;
    for (int i = lane; i < 256; i += 32) {
        float2 x = __bfloat1622float2(in[row * 256 + i]);
        squares += x.x * x.x + x.y * x.y;
    }
    for (int distance = 16; distance > 0; distance /= 2)
        squares += __shfl_xor_sync(0xffffffff, squares, distance);
    float scale = rsqrtf(squares / 512);
    for (int i = lane; i < 256; i += 32) {
        float2 x = __bfloat1622float2(in[row * 256 + i]);
        out[row * 256 + i] =
            __floats2bfloat162_rn(x.x * scale, x.y * scale);
    }
}
