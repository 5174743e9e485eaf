// The edges of a grey image of bytes, whose border is repeated outwards.
__device__ int pixel(const unsigned char *image, int x, int y, int n) {
    x = min(max(x, 0), n - 1);
    y = min(max(y, 0), n - 1);
    return image[y * n + x];
}

__global__ void sobel(const unsigned char *image, unsigned char *edges,
                      int n) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= n || y >= n)
        return;
    int p[3][3];
    for (int r = 0; r < 3; r++)
        for (int c = 0; c < 3; c++)
            p[r][c] = pixel(image, x + c - 1, y + r - 1, n);
    int gx = p[0][2] + 2 * p[1][2] + p[2][2];
    gx -= p[0][0] + 2 * p[1][0] + p[2][0];
    int gy = p[2][0] + 2 * p[2][1] + p[2][2];
    gy -= p[0][0] + 2 * p[0][1] + p[0][2];
    edges[y * n + x] = min(abs(gx) + abs(gy), 255);
}
