// C = A B for bytes, with B stored by columns.
#include <mma.h>
using namespace nvcuda::wmma;

__global__ void matmul(const signed char *A, const signed char *B, int *C,
                       int n) {
    int warp = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
    int row = warp / (n / 16) * 16, col = warp % (n / 16) * 16;
    if (row >= n)
        return;
    fragment<matrix_a, 16, 16, 16, signed char, row_major> a;
    fragment<matrix_b, 16, 16, 16, signed char, col_major> b;
    fragment<accumulator, 16, 16, 16, int> c;
    fill_fragment(c, 0);
    for (int k = 0; k < n; k += 16) {
        load_matrix_sync(a, A + row * n + k, n);
        load_matrix_sync(b, B + col * n + k, n);
        mma_sync(c, a, b, c);
    }
    store_matrix_sync(C + row * n + col, c, n, mem_row_major);
}
