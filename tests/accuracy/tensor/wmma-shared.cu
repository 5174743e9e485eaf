// C = A B. Sixteen warps share tiles of 64 by 32 that are not padded.
#include <mma.h>
using namespace nvcuda::wmma;

__global__ void matmul(const half *A, const half *B, float *C, int n) {
    __shared__ __align__(32) half As[64][32], Bs[32][64];
    int top = blockIdx.x / (n / 64) * 64, left = blockIdx.x % (n / 64) * 64;
    int row = threadIdx.x / 128 * 16, col = threadIdx.x / 32 % 4 * 16;
    fragment<matrix_a, 16, 16, 16, half, row_major> a;
    fragment<matrix_b, 16, 16, 16, half, row_major> b;
    fragment<accumulator, 16, 16, 16, float> c;
    fill_fragment(c, 0);
    for (int k0 = 0; k0 < n; k0 += 32) {
        for (int i = threadIdx.x; i < 64 * 32; i += 512) {
            As[i / 32][i % 32] = A[(top + i / 32) * n + k0 + i % 32];
            Bs[i / 64][i % 64] = B[(k0 + i / 64) * n + left + i % 64];
        }
        __syncthreads();
        for (int k = 0; k < 32; k += 16) {
            load_matrix_sync(a, &As[row][k], 32);
            load_matrix_sync(b, &Bs[k][col], 64);
            mma_sync(c, a, b, c);
        }
        __syncthreads();
    }
    store_matrix_sync(C + (top + row) * n + left + col, c, n,
                      mem_row_major);
}
