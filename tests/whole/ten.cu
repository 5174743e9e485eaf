// Ten kernels of different kinds and lengths, for scripts/compare-times.
#include <cstdio>

const int N = 1 << 24, SIDE = 1024, WIDE = 4096, ROUNDS = 5;

__global__ void fill(float *x) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    x[i] = i % 97;
}

__global__ void saxpy(const float *x, float *y) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    y[i] = 2 * x[i] + y[i];
}

__global__ void strided(const float *x, float *y) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    y[i] = x[i * 33 % N];
}

__global__ void stencil(const float *x, float *y) {
    for (int i = 1 + blockIdx.x * blockDim.x + threadIdx.x; i < N - 1;
         i += gridDim.x * blockDim.x)
        y[i] = (x[i - 1] + x[i] + x[i + 1]) / 3;
}

__global__ void transpose(const float *x, float *y) {
    int col = blockIdx.x * 16 + threadIdx.x;
    int row = blockIdx.y * 16 + threadIdx.y;
    y[col * WIDE + row] = x[row * WIDE + col];
}

template <int THREADS> __global__ void sum(const float *x, float *y) {
    __shared__ float part[THREADS];
    part[threadIdx.x] = x[blockIdx.x * THREADS + threadIdx.x];
    for (int half = THREADS / 2; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half)
            part[threadIdx.x] += part[threadIdx.x + half];
    }
    if (threadIdx.x == 0)
        y[blockIdx.x] = part[0];
}

__global__ void histogram(const float *x, float *y) {
    atomicAdd(&y[(int)x[blockIdx.x * blockDim.x + threadIdx.x]], 1);
}

__global__ void product(const float *x, float *y) {
    int col = blockIdx.x * 16 + threadIdx.x;
    int row = blockIdx.y * 16 + threadIdx.y;
    float total = 0;
    for (int k = 0; k < SIDE; k++)
        total += x[row * SIDE + k] * x[k * SIDE + col];
    y[row * SIDE + col] = total;
}

__global__ void sines(const float *x, float *y) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float value = x[i];
    for (int k = 0; k < 8; k++)
        value = sinf(value) + 1;
    y[i] = value;
}

__global__ void one_warp(const float *x, float *y) {
    float value = x[threadIdx.x];
    for (int k = 0; k < 10000; k++)
        value = value * 0.5f + 1;
    y[threadIdx.x] = value;
}

int main() {
    float *x, *y;
    cudaMalloc(&x, N * sizeof(float));
    cudaMalloc(&y, N * sizeof(float));
    cudaMemset(y, 0, N * sizeof(float));
    for (int round = 0; round < ROUNDS; round++) {
        fill<<<N / 256, 256>>>(x);
        saxpy<<<N / 256, 256>>>(x, y);
        strided<<<N / 256, 256>>>(x, y);
        stencil<<<1024, 256>>>(x, y);
        transpose<<<dim3(WIDE / 16, WIDE / 16), dim3(16, 16)>>>(x, y);
        sum<256><<<N / 256, 256>>>(x, y);
        histogram<<<4096, 256>>>(x, y);
        product<<<dim3(SIDE / 16, SIDE / 16), dim3(16, 16)>>>(x, y);
        sines<<<4096, 256>>>(x, y);
        one_warp<<<1, 32>>>(x, y);
    }
    cudaError_t error = cudaDeviceSynchronize();
    puts(cudaGetErrorString(error));
    return error != cudaSuccess;
}
