// One Jacobi step, with 16-byte loads and a block for TILE rows.
//
// A thread loads WIDTH columns of each row, and one load of x serves them
// all. Rows start at multiples of 16 bytes only if 4 divides n; otherwise
// WIDTH is 1. The sum includes the diagonal, which saves a test for each
// element. Then (b - sum) / diagonal is the change in x, not the new x.
//
// Arguments: A is n by n, row-major; b, x and next have n elements.
// Launch:    `blocks` of THREADS (whole warps), once for each step.
#include "row_sums.cuh"

typedef Floats<WIDTH> Vector;

extern "C" __global__ void __launch_bounds__(THREADS)
    jacobi(int n, const float *A, const float *b, const float *x,
           float *next) {
    int vectors = n / WIDTH; // in a row
    int tiles = (n + TILE - 1) / TILE;
    int buffer = 0;
    for (size_t tile = blockIdx.x; tile < tiles; tile += gridDim.x) {
        int first = tile * TILE;
        float sums[TILE] = {};
#pragma unroll 4
        for (int j = threadIdx.x; j < vectors; j += THREADS) {
            Vector v = ((const Vector *)x)[j];
#pragma unroll
            for (int r = 0; r < TILE; r++) {
                size_t row = min(first + r, n - 1);
                Vector a = ((const Vector *)A)[row * vectors + j];
                sums[r] = add_products(sums[r], a, v);
            }
        }

        auto partial_sum = [&](int r) { return sums[r]; };
        float sum =
            block_reduce_rows<TILE, THREADS / 32>(partial_sum, buffer ^= 1);
        size_t row = first + threadIdx.x;
        if (threadIdx.x < TILE && row < n)
            next[row] = x[row] + (b[row] - sum) / A[row * n + row];
    }
}
