// One Jacobi step on a CSR matrix, with a team of TILE lanes per row.
//
// Neighbouring lanes read neighbouring entries, so the loads of A coalesce
// and a long row takes TILE times fewer turns. But a row that is shorter
// than its team leaves lanes idle, and no TILE suits rows of every length.
//
// Arguments: as in thread-row.cu.
// Launch:    TILE threads per row, in whole warps, once for each step.
#include "helpers.cuh"

extern "C" __global__ void jacobi(int n, const int *start,
                                  const int *column, const float *value,
                                  const float *b, const float *x,
                                  float *next) {
    int row = blockIdx.x * (blockDim.x / TILE) + threadIdx.x / TILE;
    int member = threadIdx.x % TILE;
    // A team past the last row has no entries, but joins in the shuffles.
    int end = start[min(row + 1, n)];
    float sum = 0;
    float diagonal = 0; // one member finds it
    for (int k = start[min(row, n)] + member; k < end; k += TILE) {
        int col = column[k];
        float a = value[k];
        float term = a * x[col];
        sum += col == row ? 0 : term;
        diagonal += col == row ? a : 0;
    }
#pragma unroll
    for (int distance = 1; distance < TILE; distance *= 2)
        sum += __shfl_xor_sync(FULL_WARP, sum, distance);
    if (diagonal != 0)
        next[row] = (b[row] - sum) / diagonal;
}
