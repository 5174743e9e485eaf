// Transposes a matrix: directly, and through a tile in shared memory.
#include <cstdio>
#include <vector>

#define N 2000  // the matrix is N x N
#define TILE 32 // a block moves TILE x TILE elements
#define ROWS 8  // a block is TILE x ROWS threads
#define PAD 1   // unused words after each row of the tile

static_assert(TILE * ROWS <= 1024, "a block has at most 1024 threads");
static_assert(TILE * (TILE + PAD) <= 12288, "the tile must fit in 48 KiB");

__global__ void naive(const float *in, float *out) {
    int left = blockIdx.x * TILE, top = blockIdx.y * TILE;
    int x = threadIdx.x;
    for (int y = threadIdx.y; y < TILE; y += ROWS)
        if (left + x < N && top + y < N)
            out[(left + x) * N + top + y] = in[(top + y) * N + left + x];
}

__global__ void tiled(const float *in, float *out) {
    __shared__ float tile[TILE][TILE + PAD];
    int left = blockIdx.x * TILE, top = blockIdx.y * TILE;
    int x = threadIdx.x;
    for (int y = threadIdx.y; y < TILE; y += ROWS)
        if (left + x < N && top + y < N)
            tile[y][x] = in[(top + y) * N + left + x];
    __syncthreads();
    for (int y = threadIdx.y; y < TILE; y += ROWS)
        if (top + x < N && left + y < N)
            out[(left + y) * N + top + x] = tile[x][y];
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
    std::vector<float> in(N * N), right(N * N);
    for (int y = 0; y < N; y++)
        for (int x = 0; x < N; x++)
            right[x * N + y] = in[y * N + x] = y * N + x + 1;
    size_t bytes = in.size() * sizeof(float);
    float *d_in, *d_out;
    cudaMalloc(&d_in, bytes);
    cudaMalloc(&d_out, bytes);
    cudaMemcpy(d_in, in.data(), bytes, cudaMemcpyHostToDevice);

    int tiles = (N + TILE - 1) / TILE;
    dim3 grid(tiles, tiles), block(TILE, ROWS);
    naive<<<grid, block>>>(d_in, d_out);
    if (!check("naive", d_out, right))
        return 1;
    tiled<<<grid, block>>>(d_in, d_out);
    if (!check("tiled", d_out, right))
        return 1;

    cudaFree(d_in);
    cudaFree(d_out);
}
