// Kernels whose instructions can be counted on paper. Each takes an array
// of zeros and a number.

// 64 multiply-adds, in a loop that the compiler unrolls.
__global__ void unrolled(float *x, int n) {
    float sum = x[threadIdx.x];
    for (int i = 0; i < 64; i++)
        sum = sum * 0.75f + 0.25f;
    x[threadIdx.x] = sum;
}

// The same on an array that stays in registers.
__global__ void in_registers(float *x, int n) {
    float sums[8];
    for (int k = 0; k < 8; k++)
        sums[k] = x[threadIdx.x] + k;
    for (int i = 0; i < 8; i++)
        for (int k = 0; k < 8; k++)
            sums[k] = sums[k] * 0.75f + sums[(k + 1) % 8];
    x[threadIdx.x] = sums[0] + sums[7];
}

__global__ void half_idle(float *x, int n) {
    float sum = x[threadIdx.x];
    if (threadIdx.x % 2)
        for (int i = 0; i < 100; i++)
            sum = sum * 0.75f + 0.25f; // half
    x[threadIdx.x] = sum;
}

__global__ void long_loop(float *x, int n) {
    float sum = 0;
    for (int i = 0; i < n; i++)
        sum += x[(i + threadIdx.x) % 1024];
    x[1024 + threadIdx.x] = sum;
}

__global__ void long_phases(float *x, int n) {
    __shared__ float tile[256];
    float sum = 0;
    for (int first = 0; first < n; first += 16) {
        tile[threadIdx.x] = x[threadIdx.x];
        __syncthreads();
        for (int k = 0; k < 16; k++)
            sum += tile[k];
        __syncthreads();
    }
    x[1024 + threadIdx.x] = sum;
}

// Sixteen loads from the L2: all at once, and each waiting for the last.
__global__ void independent(float *x, int n) {
    float sum = 0;
    for (int i = 0; i < 16; i++)
        sum += x[1024 * i + threadIdx.x];
    x[threadIdx.x] = sum;
}

__global__ void dependent(float *x, int n) {
    float sum = 0;
    for (int i = 0; i < 16; i++)
        sum += x[1024 * i + threadIdx.x + (int)sum];
    x[threadIdx.x] = sum;
}

__global__ void one_address(float *x, int n) { atomicAdd(x, 1.0f); }

__constant__ float table[32];

__global__ void constant_by_lane(float *x, int n) {
    x[threadIdx.x] = table[threadIdx.x % n];
}
