// Ways to use shared memory. It has 32 banks of 4-byte words, and a
// request takes one more pass for each further word that it needs from the
// same bank.
//
// Arguments: x and y, each of 32 floats for every thread.
// Launch: blocks of 256 threads.

// Thread t stores to element STRIDE * t, and then loads its neighbour's.
template <class T, int STRIDE> __device__ T exchange(T value) {
    __shared__ T staged[256 * STRIDE];
    staged[STRIDE * threadIdx.x] = value;
    __syncthreads();
    return staged[STRIDE * (threadIdx.x ^ 32)];
}

// A bank for each lane: no conflict.
__global__ void banks_1(const float *x, float *y) {
    int t = blockIdx.x * blockDim.x + threadIdx.x;
    y[t] = exchange<float, 1>(x[t]);
}

// Only the even banks: 1 conflict a request.
__global__ void banks_2(const float *x, float *y) {
    int t = blockIdx.x * blockDim.x + threadIdx.x;
    y[t] = exchange<float, 2>(x[t]);
}

// A column of a 32 x 32 tile lies in one bank: 31 conflicts.
__global__ void column(const float *x, float *y) {
    int t = blockIdx.x * blockDim.x + threadIdx.x;
    y[t] = exchange<float, 32>(x[t]);
}

// One more word in each row spreads the column over all banks.
__global__ void padded(const float *x, float *y) {
    int t = blockIdx.x * blockDim.x + threadIdx.x;
    y[t] = exchange<float, 33>(x[t]);
}

// 8-byte values go by half-warps, so these do not conflict.
__global__ void doubles_1(const float2 *x, float *y) {
    int t = blockIdx.x * blockDim.x + threadIdx.x;
    float2 v = exchange<float2, 1>(x[t]);
    y[t] = v.x + v.y;
}

// These have 1 conflict in each half.
__global__ void doubles_2(const float2 *x, float *y) {
    int t = blockIdx.x * blockDim.x + threadIdx.x;
    float2 v = exchange<float2, 2>(x[t]);
    y[t] = v.x + v.y;
}

// 16-byte values go by quarters, and these have 1 conflict in each.
__global__ void quads_2(const float4 *x, float *y) {
    int t = blockIdx.x * blockDim.x + threadIdx.x;
    float4 v = exchange<float4, 2>(x[t]);
    y[t] = v.x + v.y + v.z + v.w;
}

// Lanes that read the same word share it: 4 words of a bank, 3 conflicts.
__global__ void multicast(const float *x, float *y) {
    __shared__ float staged[256];
    int t = blockIdx.x * blockDim.x + threadIdx.x;
    staged[threadIdx.x] = x[t];
    __syncthreads();
    y[t] = staged[threadIdx.x % 4 * 32];
}

// Two neighbouring words become one 8-byte request, with no conflict.
__global__ void pairs(const float *x, float *y) {
    __shared__ float staged[256];
    int t = blockIdx.x * blockDim.x + threadIdx.x;
    staged[threadIdx.x] = x[t];
    __syncthreads();
    int i = threadIdx.x % 128 * 2;
    y[t] = staged[i] + staged[i + 1];
}

// The textbook's second reduction: busy threads are neighbours, but their
// words are ever further apart.
__global__ void interleaved(const float *x, float *y) {
    __shared__ float sums[256];
    int t = blockIdx.x * blockDim.x + threadIdx.x;
    sums[threadIdx.x] = x[t];
    __syncthreads();
    for (int step = 1; step < blockDim.x; step *= 2) {
        int i = 2 * step * threadIdx.x;
        if (i < blockDim.x)
            sums[i] += sums[i + step];
        __syncthreads();
    }
    y[t] = sums[0];
}
