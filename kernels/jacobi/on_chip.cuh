// For kernels that load their part of A once, and keep it in registers.
//
// No variable can index registers, so a loop that fills them must either be
// unrolled or treat them as a queue. The queue takes the card a few us
// longer at most, once a solve, and takes the compiler far less time.
#pragma once
#include "rows.cuh"

// An element of A, or zero on the diagonal and outside the matrix.
__device__ __forceinline__ float off_diagonal(int n, const float *A,
                                              int row, int col) {
    return row < n && col < n && row != col ? A[row * n + col] : 0;
}

// Moves each line up by one, and fills the last with source(0) and on.
template <int LINES, int WIDTH, class Source>
__device__ __forceinline__ void push(float (&queue)[LINES][WIDTH],
                                     Source source) {
#pragma unroll
    for (int j = 0; j < WIDTH; j++) {
#pragma unroll
        for (int i = 0; i < LINES - 1; i++)
            queue[i][j] = queue[i + 1][j];
        queue[LINES - 1][j] = source(j);
    }
}
