// Blurs an image. Each pixel becomes a weighted sum of those around it,
// with the weights in global memory and then in constant memory.
#include <cstdio>
#include <cstdlib>
#include <vector>

#define N 600    // the blurred image is N x N
#define RADIUS 4 // how far the blur reaches
#define TILE 16  // a block is TILE x TILE threads

const int SIDE = 2 * RADIUS + 1;  // of the square of weights
const int WIDTH = N + 2 * RADIUS; // of the input, which has a border
static_assert(TILE * TILE <= 1024, "a block has at most 1024 threads");
static_assert(RADIUS <= 63, "constant memory holds 64 KiB");

__constant__ float constant_weights[SIDE * SIDE];

__global__ void blur_global(const float *in, const float *weights,
                            float *out) {
    int x = blockIdx.x * TILE + threadIdx.x;
    int y = blockIdx.y * TILE + threadIdx.y;
    if (x >= N || y >= N)
        return;
    float sum = 0;
    for (int dy = 0; dy < SIDE; dy++)
        for (int dx = 0; dx < SIDE; dx++) {
            float pixel = in[(y + dy) * WIDTH + x + dx];
            sum += weights[dy * SIDE + dx] * pixel;
        }
    out[y * N + x] = sum;
}

__global__ void blur_constant(const float *in, float *out) {
    int x = blockIdx.x * TILE + threadIdx.x;
    int y = blockIdx.y * TILE + threadIdx.y;
    if (x >= N || y >= N)
        return;
    float sum = 0;
    for (int dy = 0; dy < SIDE; dy++)
        for (int dx = 0; dx < SIDE; dx++) {
            float pixel = in[(y + dy) * WIDTH + x + dx];
            sum += constant_weights[dy * SIDE + dx] * pixel;
        }
    out[y * N + x] = sum;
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
    // Small whole numbers keep the sums exact.
    std::vector<float> in(WIDTH * WIDTH), weights(SIDE * SIDE),
        right(N * N);
    for (float &pixel : in)
        pixel = rand() % 16;
    for (int dy = 0; dy < SIDE; dy++)
        for (int dx = 0; dx < SIDE; dx++) {
            float weight = SIDE - abs(dy - RADIUS) - abs(dx - RADIUS);
            weights[dy * SIDE + dx] = weight;
            for (int y = 0; y < N; y++)
                for (int x = 0; x < N; x++)
                    right[y * N + x] +=
                        weight * in[(y + dy) * WIDTH + x + dx];
        }
    size_t in_bytes = in.size() * sizeof(float);
    size_t weight_bytes = weights.size() * sizeof(float);
    float *d_in, *d_weights, *d_out;
    cudaMalloc(&d_in, in_bytes);
    cudaMalloc(&d_weights, weight_bytes);
    cudaMalloc(&d_out, N * N * sizeof(float));
    cudaMemcpy(d_in, in.data(), in_bytes, cudaMemcpyHostToDevice);
    cudaMemcpy(d_weights, weights.data(), weight_bytes,
               cudaMemcpyHostToDevice);
    cudaMemcpyToSymbol(constant_weights, weights.data(), weight_bytes);

    int tiles = (N + TILE - 1) / TILE;
    dim3 grid(tiles, tiles), block(TILE, TILE);
    blur_global<<<grid, block>>>(d_in, d_weights, d_out);
    if (!check("blur_global", d_out, right))
        return 1;
    blur_constant<<<grid, block>>>(d_in, d_out);
    if (!check("blur_constant", d_out, right))
        return 1;

    cudaFree(d_in);
    cudaFree(d_weights);
    cudaFree(d_out);
}
