// A 5 by 5 convolution, with its mask in constant memory.
#define RADIUS 2

__constant__ float mask[5][5] = {{1, 4, 6, 4, 1},
                                 {4, 16, 24, 16, 4},
                                 {6, 24, 36, 24, 6},
                                 {4, 16, 24, 16, 4},
                                 {1, 4, 6, 4, 1}};

__global__ void convolve(const float *in, float *out, int n) {
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row >= n || col >= n)
        return;
    float sum = 0.0f;
    for (int r = 0; r < 2 * RADIUS + 1; r++)
        for (int c = 0; c < 2 * RADIUS + 1; c++) {
            int y = row + r - RADIUS, x = col + c - RADIUS;
            if (y >= 0 && y < n && x >= 0 && x < n)
                sum += mask[r][c] * in[y * n + x];
        }
    out[row * n + col] = sum / 256.0f;
}
