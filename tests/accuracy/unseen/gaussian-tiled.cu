// A blur of 7 by 7 from a shared tile with a halo, and constant weights.
#define RADIUS 3
#define SIDE (TILE + 2 * RADIUS)

__constant__ float binomial[2 * RADIUS + 1] = {1, 6, 15, 20, 15, 6, 1};

__global__ void blur(const float *in, float *out, int n) {
    __shared__ float tile[SIDE][SIDE];
    int tx = threadIdx.x, ty = threadIdx.y;
    int left = blockIdx.x * TILE, top = blockIdx.y * TILE;
    for (int r = ty; r < SIDE; r += TILE)
        for (int c = tx; c < SIDE; c += TILE) {
            int y = top + r - RADIUS, x = left + c - RADIUS;
            if (y >= 0 && y < n && x >= 0 && x < n)
                tile[r][c] = in[y * n + x];
            else
                tile[r][c] = 0.0f;
        }
    __syncthreads();
    if (top + ty < n && left + tx < n) {
        float sum = 0.0f;
        for (int r = 0; r <= 2 * RADIUS; r++)
            for (int c = 0; c <= 2 * RADIUS; c++)
                sum += binomial[r] * binomial[c] * tile[ty + r][tx + c];
        out[(top + ty) * n + left + tx] = sum / 4096.0f;
    }
}
