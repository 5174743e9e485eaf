// A stencil in one dimension: each output is the sum of the inputs within
// RADIUS of it. From global memory, and from a tile with a halo.
#include <cstdio>
#include <cstdlib>
#include <vector>

#define N 1000000   // outputs
#define RADIUS 8    // the input has this many more at each end
#define THREADS 256 // in a block

const int HALO = 2 * RADIUS; // what a block reads beyond its own share
static_assert(THREADS <= 1024, "a block has at most 1024 threads");
static_assert(THREADS + HALO <= 12288, "the tile must fit in 48 KiB");

__global__ void naive(const float *in, float *out) {
    int i = blockIdx.x * THREADS + threadIdx.x;
    if (i >= N)
        return;
    float sum = 0;
    for (int k = 0; k <= HALO; k++)
        sum += in[i + k];
    out[i] = sum;
}

__global__ void tiled(const float *in, float *out) {
    __shared__ float tile[THREADS + HALO];
    int start = blockIdx.x * THREADS;
    for (int k = threadIdx.x; k < THREADS + HALO; k += THREADS)
        if (start + k < N + HALO)
            tile[k] = in[start + k];
    __syncthreads();
    int i = start + threadIdx.x;
    if (i >= N)
        return;
    float sum = 0;
    for (int k = 0; k <= HALO; k++)
        sum += tile[threadIdx.x + k];
    out[i] = sum;
}

// Compares the device's answer with the right one, and clears it.
bool check(const char *kernel, float *d_out,
           const std::vector<float> &right) {
    std::vector<float> out(right.size());
    size_t bytes = out.size() * sizeof(float);
    cudaMemcpy(out.data(), d_out, bytes, cudaMemcpyDeviceToHost);
    cudaMemset(d_out, 0, bytes);
    cudaError_t error = cudaGetLastError();
    if (error != cudaSuccess)
        printf("%s: %s\n", kernel, cudaGetErrorString(error));
    else
        printf("%s is %s\n", kernel, out == right ? "right" : "WRONG");
    return error == cudaSuccess && out == right;
}

int main() {
    std::vector<float> in(N + HALO), right(N);
    float window = 0; // small whole numbers keep the sums exact
    for (int i = 0; i < N + HALO; i++) {
        in[i] = 1 + rand() % 100;
        window += in[i];
        if (i >= HALO) {
            right[i - HALO] = window;
            window -= in[i - HALO];
        }
    }
    size_t bytes = in.size() * sizeof(float);
    float *d_in, *d_out;
    cudaMalloc(&d_in, bytes);
    cudaMalloc(&d_out, N * sizeof(float));
    cudaMemcpy(d_in, in.data(), bytes, cudaMemcpyHostToDevice);

    int blocks = (N + THREADS - 1) / THREADS;
    naive<<<blocks, THREADS>>>(d_in, d_out);
    if (!check("naive", d_out, right))
        return 1;
    tiled<<<blocks, THREADS>>>(d_in, d_out);
    if (!check("tiled", d_out, right))
        return 1;

    cudaFree(d_in);
    cudaFree(d_out);
}
