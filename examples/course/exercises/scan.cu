/* Exercise: write `scan_shared`.

A block scans its THREADS values of `in` into `out`, which may be the same
array, and writes their sum to totals[blockIdx.x]. Only n values exist. All
threads take part, in rounds that reach 1, 2, 4, ... back. This grades it:

warplab check scan.cu --kernel scan_shared N=70000 --require \
    'sectors > N / 5 && sectors < N / 3 && active_lanes_pct > 80'
*/
#include <cstdio>
#include <cstdlib>
#include <vector>

#define N 1000000   // values
#define THREADS 256 // in a block

static_assert(THREADS <= 1024, "a block has at most 1024 threads");
static_assert(THREADS % 32 == 0, "THREADS must be a multiple of 32");

__global__ void scan_shared(const int *in, int *out, int *totals, int n) {
    // Your code goes here.
}

// The same rounds within each warp, which then adds the warps before it.
__global__ void scan_shuffle(const int *in, int *out, int *totals, int n) {
    __shared__ int warp_totals[THREADS / 32];
    int t = threadIdx.x, i = blockIdx.x * THREADS + t;
    int sum = i < n ? in[i] : 0;
    for (int back = 1; back < 32; back *= 2) {
        int earlier = __shfl_up_sync(0xffffffff, sum, back);
        if (t % 32 >= back)
            sum += earlier;
    }
    if (t % 32 == 31)
        warp_totals[t / 32] = sum;
    __syncthreads();
    for (int warp = 0; warp < THREADS / 32; warp++)
        if (warp < t / 32)
            sum += warp_totals[warp];
    if (i < n)
        out[i] = sum;
    if (t == THREADS - 1)
        totals[blockIdx.x] = sum;
}

__global__ void add_totals(int *out, const int *totals, int n) {
    int i = blockIdx.x * THREADS + threadIdx.x;
    if (blockIdx.x > 0 && i < n)
        out[i] += totals[blockIdx.x - 1];
}

void scan(const int *d_in, int *d_out, int n, bool shuffles) {
    int blocks = (n + THREADS - 1) / THREADS, *d_totals;
    cudaMalloc(&d_totals, blocks * sizeof(int));
    if (shuffles)
        scan_shuffle<<<blocks, THREADS>>>(d_in, d_out, d_totals, n);
    else
        scan_shared<<<blocks, THREADS>>>(d_in, d_out, d_totals, n);
    if (blocks > 1) {
        scan(d_totals, d_totals, blocks, shuffles);
        add_totals<<<blocks, THREADS>>>(d_out, d_totals, n);
    }
    cudaFree(d_totals);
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
    std::vector<int> in(N), right(N);
    for (int i = 0, sum = 0; i < N; i++) {
        in[i] = 1 + rand() % 3;
        right[i] = sum += in[i];
    }
    int *d_in, *d_out;
    cudaMalloc(&d_in, N * sizeof(int));
    cudaMalloc(&d_out, N * sizeof(int));
    cudaMemcpy(d_in, in.data(), N * sizeof(int), cudaMemcpyHostToDevice);

    scan(d_in, d_out, N, false);
    if (!check("scan_shared", d_out, right))
        return 1;
    scan(d_in, d_out, N, true);
    if (!check("scan_shuffle", d_out, right))
        return 1;

    cudaFree(d_in);
    cudaFree(d_out);
}
