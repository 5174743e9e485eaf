// C = A B for doubles.
#include <mma.h>
using namespace nvcuda::wmma;

__global__ void matmul(const double *A, const double *B, double *C, int n) {
    int warp = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
    int row = warp / (n / 8) * 8, col = warp % (n / 8) * 8;
    if (row >= n)
        return;
    fragment<matrix_a, 8, 8, 4, double, row_major> a;
    fragment<matrix_b, 8, 8, 4, double, row_major> b;
    fragment<accumulator, 8, 8, 4, double> c;
    fill_fragment(c, 0);
    for (int k = 0; k < n; k += 4) {
        load_matrix_sync(a, A + row * n + k, n);
        load_matrix_sync(b, B + k * n + col, n);
        mma_sync(c, a, b, c);
    }
    store_matrix_sync(C + row * n + col, c, n, mem_row_major);
}
