// A sum by shuffles, with one atomic addition for each warp.
__device__ int warp_sum(int v) {
    for (int offset = 16; offset > 0; offset /= 2)
        v += __shfl_down_sync(0xffffffff, v, offset);
    return v;
}

__global__ void reduce(const int *__restrict__ in, int *total, size_t n) {
    int sum = 0;
    for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n;
         i += blockDim.x * gridDim.x)
        sum += in[i];
    sum = warp_sum(sum);
    if (threadIdx.x % 32 == 0)
        atomicAdd(total, sum);
}
