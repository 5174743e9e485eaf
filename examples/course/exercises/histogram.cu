/* Exercise: write `privatized`.

A block clears bins of its own in shared memory, counts its share of the
values there, and adds those bins to the global ones. This grades it:

warplab check histogram.cu --kernel privatized N=200000 BINS=300 \
    --require 'shared_bytes > 0 && sectors > N / 10 && sectors < N / 4'
*/
#include <cstdio>
#include <cstdlib>
#include <vector>

#define N 1000000   // values
#define BINS 256    // the values are 0 to BINS - 1
#define THREADS 256 // in a block
#define BLOCKS 256  // in the grid

static_assert(THREADS <= 1024, "a block has at most 1024 threads");
static_assert(BINS <= 12288, "a block's bins must fit in 48 KiB");

__global__ void global_atomics(const int *values, int *bins) {
    int first = blockIdx.x * THREADS + threadIdx.x;
    for (int i = first; i < N; i += BLOCKS * THREADS)
        atomicAdd(&bins[values[i]], 1);
}

__global__ void privatized(const int *values, int *bins) {
    // Your code goes here.
}

// Compares the device's answer with the right one, and clears it.
bool check(const char *kernel, int *d_out, const std::vector<int> &right) {
    std::vector<int> out(right.size());
    size_t bytes = out.size() * sizeof(int);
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
    std::vector<int> values(N), right(BINS);
    for (int &value : values) {
        value = rand() % BINS;
        right[value]++;
    }
    int *d_values, *d_bins;
    cudaMalloc(&d_values, N * sizeof(int));
    cudaMalloc(&d_bins, BINS * sizeof(int));
    cudaMemcpy(d_values, values.data(), N * sizeof(int),
               cudaMemcpyHostToDevice);
    cudaMemset(d_bins, 0, BINS * sizeof(int));

    global_atomics<<<BLOCKS, THREADS>>>(d_values, d_bins);
    if (!check("global_atomics", d_bins, right))
        return 1;
    privatized<<<BLOCKS, THREADS>>>(d_values, d_bins);
    if (!check("privatized", d_bins, right))
        return 1;

    cudaFree(d_values);
    cudaFree(d_bins);
}
