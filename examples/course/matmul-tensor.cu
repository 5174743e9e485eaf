// C = AB from half-precision inputs: on the ordinary cores, and on tensor
// cores. Before CUDA 13, nvcc needs -arch=sm_70 or later.
#include <cstdio>
#include <cstdlib>
#include <mma.h>
#include <vector>
using namespace nvcuda::wmma;

#define N 512   // the matrices are N x N
#define WARPS 4 // in a block of tensor_cores
#define WORK 1  // each warp has WORK x WORK tiles of C

const int SPAN = 16 * WORK; // tensor cores multiply tiles of 16 x 16
static_assert(32 * WARPS <= 1024, "a block has at most 1024 threads");
static_assert(N % SPAN == 0, "N must be a multiple of 16 * WORK");

// As `tiled` in matmul.cu, with blocks of 16 x 16 threads.
__global__ void cuda_cores(const half *a, const half *b, float *c) {
    __shared__ float a_tile[16][16], b_tile[16][16];
    int y = threadIdx.y, row = blockIdx.y * 16 + y;
    int x = threadIdx.x, col = blockIdx.x * 16 + x;
    float sum = 0;
    for (int start = 0; start < N; start += 16) {
        a_tile[y][x] = __half2float(a[row * N + start + x]);
        b_tile[y][x] = __half2float(b[(start + y) * N + col]);
        __syncthreads();
        for (int k = 0; k < 16; k++)
            sum += a_tile[y][k] * b_tile[k][x];
        __syncthreads();
    }
    c[row * N + col] = sum;
}

// A fragment is a tile that is spread over the registers of a warp. All 32
// threads make each call together, with the same arguments.
__global__ void tensor_cores(const half *a, const half *b, float *c) {
    int row = (blockIdx.y * WARPS + threadIdx.y) * SPAN;
    int col = blockIdx.x * SPAN;
    if (row >= N)
        return;
    fragment<matrix_a, 16, 16, 16, half, row_major> a_tiles[WORK];
    fragment<matrix_b, 16, 16, 16, half, row_major> b_tiles[WORK];
    fragment<accumulator, 16, 16, 16, float> sums[WORK][WORK];
    for (int i = 0; i < WORK; i++)
        for (int j = 0; j < WORK; j++)
            fill_fragment(sums[i][j], 0.0f);
    for (int k = 0; k < N; k += 16) {
        for (int i = 0; i < WORK; i++) {
            load_matrix_sync(a_tiles[i], &a[(row + 16 * i) * N + k], N);
            load_matrix_sync(b_tiles[i], &b[k * N + col + 16 * i], N);
        }
        for (int i = 0; i < WORK; i++)
            for (int j = 0; j < WORK; j++)
                mma_sync(sums[i][j], a_tiles[i], b_tiles[j], sums[i][j]);
    }
    for (int i = 0; i < WORK; i++)
        for (int j = 0; j < WORK; j++)
            store_matrix_sync(&c[(row + 16 * i) * N + col + 16 * j],
                              sums[i][j], N, mem_row_major);
}

// A matrix times a vector.
template <class T>
std::vector<double> times(const std::vector<T> &m,
                          const std::vector<double> &x) {
    std::vector<double> y(N);
    for (int i = 0; i < N * N; i++)
        y[i / N] += (float)m[i] * x[i % N];
    return y;
}

// If C = AB then Cx = A(Bx), which is N times less work to test. Clears C.
bool check(const char *kernel, float *d_c, const std::vector<half> &a,
           const std::vector<half> &b) {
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
    std::vector<half> a(N * N), b(N * N);
    for (int i = 0; i < N * N; i++) {
        a[i] = float(1 + rand() % 8); // small whole numbers keep sums exact
        b[i] = float(1 + rand() % 8);
    }
    size_t bytes = a.size() * sizeof(half);
    half *d_a, *d_b;
    float *d_c;
    cudaMalloc(&d_a, bytes);
    cudaMalloc(&d_b, bytes);
    cudaMalloc(&d_c, N * N * sizeof(float));
    cudaMemcpy(d_a, a.data(), bytes, cudaMemcpyHostToDevice);
    cudaMemcpy(d_b, b.data(), bytes, cudaMemcpyHostToDevice);

    cuda_cores<<<dim3(N / 16, N / 16), dim3(16, 16)>>>(d_a, d_b, d_c);
    if (!check("cuda_cores", d_c, a, b))
        return 1;
    dim3 grid(N / SPAN, (N / SPAN + WARPS - 1) / WARPS), block(32, WARPS);
    tensor_cores<<<grid, block>>>(d_a, d_b, d_c);
    if (!check("tensor_cores", d_c, a, b))
        return 1;

    cudaFree(d_a);
    cudaFree(d_b);
    cudaFree(d_c);
}
