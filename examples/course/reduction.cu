// Sums an array. Each block sums a part, and adds that to the total: by two
// kinds of tree in shared memory, and by shuffles within each warp.
#include <cstdio>
#include <cstdlib>
#include <vector>

#define N 1000000   // values
#define THREADS 256 // in a block
#define ITEMS 8     // values for each thread of shuffle

static_assert(THREADS <= 1024, "a block has at most 1024 threads");
static_assert(THREADS >= 32 && (THREADS & (THREADS - 1)) == 0,
              "THREADS must be a power of two, and at least 32");

// The threads that add lie ever further apart.
__global__ void interleaved(const int *values, int *total) {
    __shared__ int sums[THREADS];
    int t = threadIdx.x, i = blockIdx.x * THREADS + t;
    sums[t] = i < N ? values[i] : 0;
    for (int step = 1; step < blockDim.x; step *= 2) {
        __syncthreads();
        if (t % (2 * step) == 0)
            sums[t] += sums[t + step];
    }
    if (t == 0)
        atomicAdd(total, sums[0]);
}

// The threads that add stay side by side.
__global__ void sequential(const int *values, int *total) {
    __shared__ int sums[THREADS];
    int t = threadIdx.x, i = blockIdx.x * THREADS + t;
    sums[t] = i < N ? values[i] : 0;
    for (int half = blockDim.x / 2; half > 0; half /= 2) {
        __syncthreads();
        if (t < half)
            sums[t] += sums[t + half];
    }
    if (t == 0)
        atomicAdd(total, sums[0]);
}

// Lane 0 gets the sum over its warp.
__device__ int warp_sum(int value) {
    for (int distance = 16; distance > 0; distance /= 2)
        value += __shfl_down_sync(0xffffffff, value, distance);
    return value;
}

__global__ void shuffle(const int *values, int *total) {
    __shared__ int warp_sums[THREADS / 32];
    int t = threadIdx.x, sum = 0;
    for (int k = 0; k < ITEMS; k++) {
        int i = (blockIdx.x * ITEMS + k) * THREADS + t;
        sum += i < N ? values[i] : 0;
    }
    sum = warp_sum(sum);
    if (t % 32 == 0)
        warp_sums[t / 32] = sum;
    __syncthreads();
    if (t < 32)
        sum = warp_sum(t < THREADS / 32 ? warp_sums[t] : 0);
    if (t == 0)
        atomicAdd(total, sum);
}

// Compares the device's total with the right one, and clears it.
bool check(const char *kernel, int *d_total, int right) {
    int total = 0;
    cudaMemcpy(&total, d_total, sizeof(int), cudaMemcpyDeviceToHost);
    cudaMemset(d_total, 0, sizeof(int));
    cudaError_t error = cudaGetLastError();
    if (error != cudaSuccess)
        printf("%s: %s\n", kernel, cudaGetErrorString(error));
    else
        printf("%s is %s\n", kernel, total == right ? "right" : "WRONG");
    return error == cudaSuccess && total == right;
}

int main() {
    std::vector<int> values(N);
    int right = 0;
    for (int &value : values) {
        value = 1 + rand() % 3;
        right += value;
    }
    int *d_values, *d_total;
    cudaMalloc(&d_values, N * sizeof(int));
    cudaMalloc(&d_total, sizeof(int));
    cudaMemcpy(d_values, values.data(), N * sizeof(int),
               cudaMemcpyHostToDevice);
    cudaMemset(d_total, 0, sizeof(int));

    int blocks = (N + THREADS - 1) / THREADS;
    interleaved<<<blocks, THREADS>>>(d_values, d_total);
    if (!check("interleaved", d_total, right))
        return 1;
    sequential<<<blocks, THREADS>>>(d_values, d_total);
    if (!check("sequential", d_total, right))
        return 1;
    shuffle<<<(blocks + ITEMS - 1) / ITEMS, THREADS>>>(d_values, d_total);
    if (!check("shuffle", d_total, right))
        return 1;

    cudaFree(d_values);
    cudaFree(d_total);
}
