// out = 2 x + y, four floats at a time; n counts the groups of four.
__global__ void triad(const float4 *__restrict__ x,
                      const float4 *__restrict__ y,
                      float4 *__restrict__ out, float scale, size_t n) {
    size_t stride = (size_t)blockDim.x * gridDim.x;
    for (size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x; i < n;
         i += stride) {
        float4 a = x[i], b = y[i];
        out[i] = make_float4(scale * a.x + b.x, scale * a.y + b.y,
                             scale * a.z + b.z, scale * a.w + b.w);
    }
}
