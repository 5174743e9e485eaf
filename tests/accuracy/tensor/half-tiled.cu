// C = A B for halves, with no tensor cores.
#include <cuda_fp16.h>

__global__ void matmul(const half *A, const half *B, float *C, int n) {
    __shared__ half As[TILE][TILE];
    __shared__ half Bs[TILE][TILE];
    int tx = threadIdx.x, ty = threadIdx.y;
    int row = blockIdx.y * TILE + ty;
    int col = blockIdx.x * TILE + tx;
    float sum = 0.0f;
    for (int k0 = 0; k0 < n; k0 += TILE) {
        As[ty][tx] =
            row < n && k0 + tx < n ? A[row * n + k0 + tx] : half(0);
        Bs[ty][tx] =
            k0 + ty < n && col < n ? B[(k0 + ty) * n + col] : half(0);
        __syncthreads();
        for (int k = 0; k < TILE; k++)
            sum += __half2float(As[ty][k]) * __half2float(Bs[k][tx]);
        __syncthreads();
    }
    if (row < n && col < n)
        C[row * n + col] = sum;
}
