// warplab: jacobi/wide
//
// Your copy to edit. The line above names the host code that launches it,
// so keep that line, and each kernel's name and arguments:
//   kernel   jacobi(int n, const float *A, const float *b, const float *x,
//            float *next)
//   threads  threads that share a tile; whole warps (a setting)
//   blocks   blocks that stride over the tiles (a setting)
//   tile     rows that share each load of x (a setting); defined as TILE
//
// To time it, to see its memory accesses, and to test it:
//   warplab run jacobi --source jacobi-wide.cu
//   warplab explain jacobi --source jacobi-wide.cu
//   warplab check jacobi --source jacobi-wide.cu
//
// One Jacobi step, with 16-byte loads and a block for TILE rows.
//
// A thread loads WIDTH columns of each row, and one load of x serves them
// all. Rows start at multiples of 16 bytes only if 4 divides n; otherwise
// WIDTH is 1. The sum includes the diagonal, which saves a test for each
// element, so what is left of b gives the change in x.
//
// Arguments: A is n by n, row-major; b, x and next have n elements.
// Launch:    `blocks` of THREADS (whole warps), once for each step.
#include "rows.cuh"

typedef Floats<WIDTH> Pack;

extern "C" __global__ void __launch_bounds__(THREADS)
    jacobi(int n, const float *A, const float *b, const float *x,
           float *next) {
    int packs = n / WIDTH; // in a row
    int tiles = (n + TILE - 1) / TILE;
    int turn = 0;
    for (size_t tile = blockIdx.x; tile < tiles; tile += gridDim.x) {
        int first = tile * TILE;
        float sums[TILE] = {};
#pragma unroll 4
        for (int j = threadIdx.x; j < packs; j += THREADS) {
            Pack v = ((const Pack *)x)[j];
#pragma unroll
            for (int r = 0; r < TILE; r++) {
                size_t row = min(first + r, n - 1);
                Pack a = ((const Pack *)A)[row * packs + j];
                sums[r] = add_products(sums[r], a, v);
            }
        }

        auto part = [&](int r) { return sums[r]; };
        float sum = fold_block<TILE, THREADS / 32>(part, turn ^= 1);
        size_t row = first + threadIdx.x;
        if (threadIdx.x < TILE && row < n)
            next[row] = x[row] + (b[row] - sum) / A[row * n + row];
    }
}
