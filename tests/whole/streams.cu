// Copies back in each way that an answer can arrive. OFFSET changes only
// the copy that WHICH names.
#include <cstdio>

#define WHICH 0
#define OFFSET 0
const int N = 1024;

__device__ double last;

__global__ void count(int *x, int offset) {
    x[threadIdx.x] = threadIdx.x + offset;
    if (threadIdx.x == 0)
        last = 1.1 + offset;
}

int main() {
    int *x, *pinned;
    int plain[N];
    double value;
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    cudaMalloc(&x, N * sizeof(int));
    cudaMallocHost(&pinned, N * sizeof(int));
    count<<<1, N, 0, stream>>>(x, WHICH == 1 ? OFFSET : 0);
    cudaMemcpyAsync(pinned, x, N * sizeof(int), cudaMemcpyDefault, stream);
    cudaStreamSynchronize(stream);
    count<<<1, N>>>(x, WHICH == 2 ? OFFSET : 0);
    cudaMemcpyFromSymbol(&value, last, sizeof value);
    count<<<1, N>>>(x, WHICH == 3 ? OFFSET : 0);
    cudaMemcpy(plain, x, N * sizeof(int), cudaMemcpyDeviceToHost);
    printf("%d %g %d\n", pinned[5], value, plain[5]);
    cudaFreeHost(pinned);
    cudaDeviceReset();
}
