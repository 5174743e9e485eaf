// A tiled C = A B, in which a tile of A serves four tiles of B.
#define COARSE 4

__global__ void matmul(const float *A, const float *B, float *C, int n) {
    __shared__ float As[TILE][TILE];
    __shared__ float Bs[TILE][TILE];
    int tx = threadIdx.x, ty = threadIdx.y;
    int row = blockIdx.y * TILE + ty;
    int first = blockIdx.x * TILE * COARSE + tx;
    float sum[COARSE] = {0};
    for (int k0 = 0; k0 < n; k0 += TILE) {
        As[ty][tx] = row < n && k0 + tx < n ? A[row * n + k0 + tx] : 0.0f;
        for (int c = 0; c < COARSE; c++) {
            int col = first + c * TILE;
            Bs[ty][tx] =
                k0 + ty < n && col < n ? B[(k0 + ty) * n + col] : 0.0f;
            __syncthreads();
            for (int k = 0; k < TILE; k++)
                sum[c] += As[ty][k] * Bs[k][tx];
            __syncthreads();
        }
    }
    for (int c = 0; c < COARSE; c++)
        if (row < n && first + c * TILE < n)
            C[row * n + first + c * TILE] = sum[c];
}
