// A filter of 15 taps in constant memory, over a shared window with a halo.
#define RADIUS 7

__constant__ float taps[2 * RADIUS + 1] = {1, 2, 3, 4, 5, 6, 7, 8,
                                           7, 6, 5, 4, 3, 2, 1};

__global__ void convolve(const float *in, float *out, int n) {
    extern __shared__ float window[];
    int first = blockIdx.x * blockDim.x;
    for (int k = threadIdx.x; k < blockDim.x + 2 * RADIUS;
         k += blockDim.x) {
        int j = first + k - RADIUS;
        window[k] = j >= 0 && j < n ? in[j] : 0.0f;
    }
    __syncthreads();
    float sum = 0.0f;
#pragma unroll
    for (int k = 0; k <= 2 * RADIUS; k++)
        sum += taps[k] * window[threadIdx.x + k];
    if (first + threadIdx.x < n)
        out[first + threadIdx.x] = sum;
}
