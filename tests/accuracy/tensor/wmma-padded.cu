// C = A B. Eight warps share padded tiles of 128 by 32, which they copy 16
// bytes at a time, and each makes two by four fragments.
#include <mma.h>
using namespace nvcuda::wmma;

__global__ void matmul(const half *A, const half *B, float *C, int n) {
    __shared__ __align__(32) half As[128][40], Bs[32][136];
    int top = blockIdx.x / (n / 128) * 128,
        left = blockIdx.x % (n / 128) * 128;
    int row = threadIdx.x / 64 * 32, col = threadIdx.x / 32 % 2 * 64;
    fragment<matrix_a, 16, 16, 16, half, row_major> a[2];
    fragment<matrix_b, 16, 16, 16, half, row_major> b;
    fragment<accumulator, 16, 16, 16, float> c[2][4];
    for (int i = 0; i < 8; i++)
        fill_fragment(c[i / 4][i % 4], 0);
    for (int k0 = 0; k0 < n; k0 += 32) {
        for (int part = 0; part < 2; part++) {
            int i = 8 * (threadIdx.x + 256 * part);
            *(int4 *)&As[i / 32][i % 32] =
                *(const int4 *)&A[(top + i / 32) * n + k0 + i % 32];
            *(int4 *)&Bs[i / 128][i % 128] =
                *(const int4 *)&B[(k0 + i / 128) * n + left + i % 128];
        }
        __syncthreads();
        for (int k = 0; k < 32; k += 16) {
            for (int i = 0; i < 2; i++)
                load_matrix_sync(a[i], &As[row + 16 * i][k], 40);
            for (int j = 0; j < 4; j++) {
                load_matrix_sync(b, &Bs[k][col + 16 * j], 136);
                for (int i = 0; i < 2; i++)
                    mma_sync(c[i][j], a[i], b, c[i][j]);
            }
        }
        __syncthreads();
    }
    for (int i = 0; i < 2; i++)
        for (int j = 0; j < 4; j++)
            store_matrix_sync(C + (top + row + 16 * i) * n + left + col +
                                  16 * j,
                              c[i][j], n, mem_row_major);
}
