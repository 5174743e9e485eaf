/* Exercise: write `tiled` and `register_tiled`.

A block of tiled has TILE x TILE elements of C. It walks along a row of A's
tiles and a column of B's, and keeps each pair in shared memory. A block of
register_tiled has SPAN x SPAN, so that what it loads serves WORK times as
many products. This grades them:

warplab check matmul.cu --kernel tiled,register_tiled N=200 --require \
    'shared_bytes > 0 && sectors > N * N / 4 && sectors < N * N * N / 40 &&
    (variant == "tiled" || sectors < N * N * N / 70)'
*/
#include <cstdio>
#include <cstdlib>
#include <vector>

#define N 512   // the matrices are N x N
#define TILE 16 // a block is TILE x TILE threads
#define WORK 2  // a thread of register_tiled has WORK x WORK elements

const int SPAN = TILE * WORK; // and its block has SPAN x SPAN
static_assert(TILE * TILE <= 1024, "a block has at most 1024 threads");
static_assert(SPAN * TILE <= 6144, "the tiles must fit in 48 KiB");

// Beyond its edges a matrix is 0, so N need not be a multiple of TILE.
__device__ float element(const float *m, int row, int col) {
    return row < N && col < N ? m[row * N + col] : 0;
}

__global__ void naive(const float *a, const float *b, float *c) {
    int row = blockIdx.y * TILE + threadIdx.y;
    int col = blockIdx.x * TILE + threadIdx.x;
    if (row >= N || col >= N)
        return;
    float sum = 0;
    for (int k = 0; k < N; k++)
        sum += a[row * N + k] * b[k * N + col];
    c[row * N + col] = sum;
}

__global__ void tiled(const float *a, const float *b, float *c) {
    // Your code goes here.
}

__global__ void register_tiled(const float *a, const float *b, float *c) {
    // Your code goes here.
}

// A matrix times a vector.
std::vector<double> times(const std::vector<float> &m,
                          const std::vector<double> &x) {
    std::vector<double> y(N);
    for (int i = 0; i < N * N; i++)
        y[i / N] += m[i] * x[i % N];
    return y;
}

// If C = AB then Cx = A(Bx), which is N times less work to test. Clears C.
bool check(const char *kernel, float *d_c, const std::vector<float> &a,
           const std::vector<float> &b) {
    std::vector<float> c(N * N);
    size_t bytes = c.size() * sizeof(float);
    cudaMemcpy(c.data(), d_c, bytes, cudaMemcpyDeviceToHost);
    cudaMemset(d_c, 0, bytes);
    std::vector<double> x(N);
    for (double &value : x)
        value = 1 + rand() % 1000;
    bool right = times(c, x) == times(a, times(b, x));
    cudaError_t error = cudaGetLastError();
    if (error != cudaSuccess)
        printf("%s: %s\n", kernel, cudaGetErrorString(error));
    else
        printf("%s is %s\n", kernel, right ? "right" : "WRONG");
    return error == cudaSuccess && right;
}

int main() {
    std::vector<float> a(N * N), b(N * N);
    for (int i = 0; i < N * N; i++) {
        a[i] = 1 + rand() % 8; // small whole numbers keep sums exact
        b[i] = 1 + rand() % 8;
    }
    size_t bytes = a.size() * sizeof(float);
    float *d_a, *d_b, *d_c;
    cudaMalloc(&d_a, bytes);
    cudaMalloc(&d_b, bytes);
    cudaMalloc(&d_c, bytes);
    cudaMemcpy(d_a, a.data(), bytes, cudaMemcpyHostToDevice);
    cudaMemcpy(d_b, b.data(), bytes, cudaMemcpyHostToDevice);

    int tiles = (N + TILE - 1) / TILE, spans = (N + SPAN - 1) / SPAN;
    dim3 block(TILE, TILE);
    naive<<<dim3(tiles, tiles), block>>>(d_a, d_b, d_c);
    if (!check("naive", d_c, a, b))
        return 1;
    tiled<<<dim3(tiles, tiles), block>>>(d_a, d_b, d_c);
    if (!check("tiled", d_c, a, b))
        return 1;
    register_tiled<<<dim3(spans, spans), block>>>(d_a, d_b, d_c);
    if (!check("register_tiled", d_c, a, b))
        return 1;

    cudaFree(d_a);
    cudaFree(d_b);
    cudaFree(d_c);
}
