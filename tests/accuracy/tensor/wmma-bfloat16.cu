// C = A B, with B stored by columns. Each warp makes two by two fragments.
#include <cuda_bf16.h>
#include <mma.h>
using namespace nvcuda::wmma;

__global__ void matmul(const __nv_bfloat16 *A, const __nv_bfloat16 *B,
                       float *C, int n) {
    int warp = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
    int row = warp / (n / 32) * 32, col = warp % (n / 32) * 32;
    if (row >= n)
        return;
    fragment<matrix_a, 16, 16, 16, __nv_bfloat16, row_major> a[2];
    fragment<matrix_b, 16, 16, 16, __nv_bfloat16, col_major> b[2];
    fragment<accumulator, 16, 16, 16, float> c[2][2];
    for (int i = 0; i < 4; i++)
        fill_fragment(c[i / 2][i % 2], 0);
    for (int k = 0; k < n; k += 16) {
        for (int i = 0; i < 2; i++) {
            load_matrix_sync(a[i], A + (row + 16 * i) * n + k, n);
            load_matrix_sync(b[i], B + (col + 16 * i) * n + k, n);
        }
        for (int i = 0; i < 2; i++)
            for (int j = 0; j < 2; j++)
                mma_sync(c[i][j], a[i], b[j], c[i][j]);
    }
    for (int i = 0; i < 2; i++)
        for (int j = 0; j < 2; j++)
            store_matrix_sync(C + (row + 16 * i) * n + col + 16 * j,
                              c[i][j], n, mem_row_major);
}
