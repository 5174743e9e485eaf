// Blurs an image from global memory, and through a tile in shared memory.
#include <cmath>
#include <cstdio>
#include <vector>

#define TILE 16    // a block is TILE x TILE threads
#define RADIUS 2   // a pixel becomes the mean of all within this distance
const int N = 512; // the image is N x N

constexpr int SIDE = 2 * RADIUS + 1;

// Beyond its edges the image is black.
__host__ __device__ bool inside(int x, int y) {
    return x >= 0 && x < N && y >= 0 && y < N;
}

__global__ void blur_plain(const float *in, float *out) {
    int x = blockIdx.x * TILE + threadIdx.x;
    int y = blockIdx.y * TILE + threadIdx.y;
    float sum = 0;
    for (int dy = -RADIUS; dy <= RADIUS; dy++)
        for (int dx = -RADIUS; dx <= RADIUS; dx++)
            if (inside(x + dx, y + dy))
                sum += in[(y + dy) * N + x + dx];
    if (inside(x, y))
        out[y * N + x] = sum / (SIDE * SIDE);
}

__global__ void blur_tiled(const float *in, float *out) {
    __shared__ float tile[TILE + 2 * RADIUS][TILE + 2 * RADIUS];
    int left = blockIdx.x * TILE, top = blockIdx.y * TILE;
    for (int row = threadIdx.y; row < TILE + 2 * RADIUS; row += TILE)
        for (int col = threadIdx.x; col < TILE + 2 * RADIUS; col += TILE) {
            int x = left + col - RADIUS, y = top + row - RADIUS;
            tile[row][col] = inside(x, y) ? in[y * N + x] : 0;
        }
    __syncthreads();
    float sum = 0;
    for (int dy = 0; dy < SIDE; dy++)
        for (int dx = 0; dx < SIDE; dx++)
            sum += tile[threadIdx.y + dy][threadIdx.x + dx];
    int x = left + threadIdx.x, y = top + threadIdx.y;
    if (inside(x, y))
        out[y * N + x] = sum / (SIDE * SIDE);
}

static int count_wrong(const std::vector<float> &image,
                       const std::vector<float> &blurred) {
    int wrong = 0;
    for (int i = 0; i < N * N; i++) {
        float sum = 0;
        for (int dy = -RADIUS; dy <= RADIUS; dy++)
            for (int dx = -RADIUS; dx <= RADIUS; dx++)
                if (inside(i % N + dx, i / N + dy))
                    sum += image[i + dy * N + dx];
        wrong += !(std::fabs(blurred[i] - sum / (SIDE * SIDE)) < 1e-2f);
    }
    return wrong;
}

int main() {
    std::vector<float> image(N * N), blurred(N * N);
    for (int i = 0; i < N * N; i++)
        image[i] = i % 251;
    size_t bytes = image.size() * sizeof(float);
    float *in, *out;
    cudaMalloc(&in, bytes);
    cudaMalloc(&out, bytes);
    cudaMemcpy(in, image.data(), bytes, cudaMemcpyHostToDevice);

    dim3 block(TILE, TILE),
        grid((N + TILE - 1) / TILE, (N + TILE - 1) / TILE);
    blur_plain<<<grid, block>>>(in, out);
    cudaMemcpy(blurred.data(), out, bytes, cudaMemcpyDeviceToHost);
    int wrong = count_wrong(image, blurred);

    cudaMemset(out, 0, bytes);
    blur_tiled<<<grid, block>>>(in, out);
    cudaMemcpy(blurred.data(), out, bytes, cudaMemcpyDeviceToHost);
    wrong += count_wrong(image, blurred);

    cudaFree(in);
    cudaFree(out);
    cudaError_t error = cudaGetLastError();
    if (error != cudaSuccess)
        printf("CUDA: %s\n", cudaGetErrorString(error));
    else
        printf("%d of %d pixels are wrong\n", wrong, 2 * N * N);
    return error != cudaSuccess || wrong > 0;
}
