// Two kernels, timed by the program's own events.
#include <cstdio>
#include <vector>

#define TILE 16
const int N = 256;

__global__ void scale(float *x, float factor, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        x[i] *= factor;
}

template <class T> __global__ void transpose(T *to, const T *from) {
    __shared__ T tile[TILE][TILE];
    int x = blockIdx.x * TILE, y = blockIdx.y * TILE;
    tile[threadIdx.y][threadIdx.x] =
        from[(y + threadIdx.y) * N + x + threadIdx.x];
    __syncthreads();
    T value = tile[threadIdx.x][threadIdx.y]; // conflicts
    to[(x + threadIdx.y) * N + y + threadIdx.x] = value;
}

int main() {
    std::vector<float> host(N * N);
    for (int i = 0; i < N * N; i++)
        host[i] = i;
    float *from, *to, ms;
    size_t bytes = N * N * sizeof(float);
    cudaMalloc(&from, bytes);
    cudaMalloc((void **)&to, bytes);
    cudaMemcpy(from, host.data(), bytes, cudaMemcpyHostToDevice);
    cudaEvent_t start, end;
    cudaEventCreate(&start);
    cudaEventCreate(&end);
    cudaEventRecord(start);
    for (int round = 0; round < 3; round++)
        scale<<<N * N / 256, 256>>>(from, 2, N * N);
    transpose<<<dim3(N / TILE, N / TILE), dim3(TILE, TILE)>>>(to, from);
    cudaEventRecord(end);
    cudaMemcpy(host.data(), to, bytes, cudaMemcpyDeviceToHost);
    cudaEventElapsedTime(&ms, start, end);
    printf("%g %g\n%f\n", host[1], host[N], ms);
}
