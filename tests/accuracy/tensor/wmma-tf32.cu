// C = A B for floats, which are rounded to tf32 in the fragments.
#include <mma.h>
using namespace nvcuda::wmma;

__global__ void matmul(const float *A, const float *B, float *C, int n) {
    __shared__ __align__(32) float As[64][36], Bs[32][72];
    int top = blockIdx.x / (n / 64) * 64, left = blockIdx.x % (n / 64) * 64;
    int t = threadIdx.x, row = t / 128 * 16, col = t / 32 % 4 * 16;
    fragment<matrix_a, 16, 16, 8, precision::tf32, row_major> a;
    fragment<matrix_b, 16, 16, 8, precision::tf32, row_major> b;
    fragment<accumulator, 16, 16, 8, float> c;
    fill_fragment(c, 0);
    for (int k0 = 0; k0 < n; k0 += 32) {
        *(float4 *)&As[t / 8][t % 8 * 4] =
            *(const float4 *)&A[(top + t / 8) * n + k0 + t % 8 * 4];
        *(float4 *)&Bs[t / 16][t % 16 * 4] =
            *(const float4 *)&B[(k0 + t / 16) * n + left + t % 16 * 4];
        __syncthreads();
        for (int k = 0; k < 32; k += 8) {
            load_matrix_sync(a, &As[row][k], 36);
            load_matrix_sync(b, &Bs[k][col], 72);
            for (int i = 0; i < a.num_elements; i++) {
                a.x[i] = __float_to_tf32(a.x[i]);
                b.x[i] = __float_to_tf32(b.x[i]);
            }
            mma_sync(c, a, b, c);
        }
        __syncthreads();
    }
    store_matrix_sync(C + (top + row) * n + left + col, c, n,
                      mem_row_major);
}
