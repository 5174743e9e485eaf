// C = A B, where each thread keeps 4 by 4 elements of C in registers.
constexpr int R = 4, SIDE = TILE * R, DEPTH = 8;

__global__ void matmul(const float *__restrict__ A,
                       const float *__restrict__ B, float *__restrict__ C,
                       int n) {
    __shared__ float As[SIDE][DEPTH];
    __shared__ float Bs[DEPTH][SIDE];
    int tx = threadIdx.x, ty = threadIdx.y;
    int top = blockIdx.y * SIDE, left = blockIdx.x * SIDE;
    float sum[R][R] = {};
    for (int k0 = 0; k0 < n; k0 += DEPTH) {
        for (int e = ty * TILE + tx; e < SIDE * DEPTH; e += TILE * TILE) {
            int r = e / DEPTH, c = e % DEPTH;
            As[r][c] = top + r < n && k0 + c < n ? A[(top + r) * n + k0 + c]
                                                 : 0.0f;
            r = e / SIDE;
            c = e % SIDE;
            Bs[r][c] = k0 + r < n && left + c < n
                           ? B[(k0 + r) * n + left + c]
                           : 0.0f;
        }
        __syncthreads();
#pragma unroll
        for (int k = 0; k < DEPTH; k++) {
            float a[R], b[R];
#pragma unroll
            for (int i = 0; i < R; i++) {
                a[i] = As[ty * R + i][k];
                b[i] = Bs[k][tx * R + i];
            }
#pragma unroll
            for (int i = 0; i < R; i++)
#pragma unroll
                for (int j = 0; j < R; j++)
                    sum[i][j] += a[i] * b[j];
        }
        __syncthreads();
    }
    for (int i = 0; i < R; i++)
        for (int j = 0; j < R; j++) {
            int row = top + ty * R + i, col = left + tx * R + j;
            if (row < n && col < n)
                C[row * n + col] = sum[i][j];
        }
}
