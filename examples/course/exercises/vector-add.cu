/* Exercise: write `add` and `add_grid_stride`. Both set c = a + b.

add has a thread for each element, and its last block may reach past the
end. add_grid_stride may have fewer threads than elements. In both,
neighbouring threads must take neighbouring elements. This grades it:

warplab check vector-add.cu N=300001 --require 'sectors > N / 2 &&
    sectors == ideal_sectors && active_lanes_pct > 90'
*/
#include <cstdio>
#include <cstdlib>
#include <vector>

#define N 1000000   // elements
#define THREADS 256 // in a block
#define BLOCKS 1024 // in the grid of add_grid_stride

static_assert(THREADS <= 1024, "a block has at most 1024 threads");

__global__ void add(const float *a, const float *b, float *c) {
    // Your code goes here.
}

__global__ void add_grid_stride(const float *a, const float *b, float *c) {
    // Your code goes here.
}

// Compares the device's answer with the right one, and clears it.
bool check(const char *kernel, float *d_c, const std::vector<float> &sum) {
    std::vector<float> c(N);
    cudaMemcpy(c.data(), d_c, N * sizeof(float), cudaMemcpyDeviceToHost);
    cudaMemset(d_c, 0, N * sizeof(float));
    cudaError_t error = cudaGetLastError();
    if (error != cudaSuccess)
        printf("%s: %s\n", kernel, cudaGetErrorString(error));
    else
        printf("%s is %s\n", kernel, c == sum ? "right" : "WRONG");
    return error == cudaSuccess && c == sum;
}

int main() {
    std::vector<float> a(N), b(N), sum(N);
    for (int i = 0; i < N; i++) {
        a[i] = rand() % 100;
        b[i] = rand() % 100;
        sum[i] = a[i] + b[i];
    }
    size_t bytes = N * sizeof(float);
    float *d_a, *d_b, *d_c; // d_ marks a pointer to the device's memory
    cudaMalloc(&d_a, bytes);
    cudaMalloc(&d_b, bytes);
    cudaMalloc(&d_c, bytes);
    cudaMemcpy(d_a, a.data(), bytes, cudaMemcpyHostToDevice);
    cudaMemcpy(d_b, b.data(), bytes, cudaMemcpyHostToDevice);

    add<<<(N + THREADS - 1) / THREADS, THREADS>>>(d_a, d_b, d_c);
    if (!check("add", d_c, sum))
        return 1;
    add_grid_stride<<<BLOCKS, THREADS>>>(d_a, d_b, d_c);
    if (!check("add_grid_stride", d_c, sum))
        return 1;

    cudaFree(d_a);
    cudaFree(d_b);
    cudaFree(d_c);
}
