// Kernels for scripts/bench-emulator whose threads wait for each other.

// n is a multiple of 16.
__global__ void tiled(int n, const float *a, const float *b, float *c) {
    __shared__ float tile_a[16][16], tile_b[16][16];
    int tx = threadIdx.x, ty = threadIdx.y;
    int x = blockIdx.x * 16 + tx, y = blockIdx.y * 16 + ty;
    float sum = 0;
    for (int first = 0; first < n; first += 16) {
        tile_a[ty][tx] = a[y * n + first + tx];
        tile_b[ty][tx] = b[(first + ty) * n + x];
        __syncthreads();
        for (int k = 0; k < 16; k++)
            sum += tile_a[ty][k] * tile_b[k][tx];
        __syncthreads();
    }
    c[y * n + x] = sum;
}

__global__ void tree(int n, const float *a, const float *, float *c) {
    __shared__ float sums[256];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    sums[threadIdx.x] = i < n ? a[i] : 0;
    __syncthreads();
    for (int half = blockDim.x / 2; half > 0; half /= 2) {
        if (threadIdx.x < half)
            sums[threadIdx.x] += sums[threadIdx.x + half];
        __syncthreads();
    }
    if (threadIdx.x == 0)
        c[blockIdx.x] = sums[0];
}

__global__ void shuffle(int n, const float *a, const float *, float *c) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = i < n ? a[i] : 0;
    for (int distance = 16; distance > 0; distance /= 2)
        sum += __shfl_down_sync(0xffffffff, sum, distance);
    if (threadIdx.x % 32 == 0)
        c[i / 32] = sum;
}

// Each thread adds up its share of the grid's stride.
__global__ void total(int n, const float *a, const float *, float *c) {
    __shared__ unsigned sum;
    if (threadIdx.x == 0)
        sum = 0;
    __syncthreads();
    unsigned own = 0;
    int stride = gridDim.x * blockDim.x;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += stride)
        own += (int)a[i];
    atomicAdd(&sum, own);
    __syncthreads();
    if (threadIdx.x == 0)
        atomicAdd((unsigned *)c, sum);
}
