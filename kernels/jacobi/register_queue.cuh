// For kernels that load their part of A once, and keep it in registers.
//
// An array stays in registers only if all its indices are constants. So a
// loop that fills it must either be unrolled, or shift it like a queue and
// write only its end. The queue costs a few microseconds at most, once a
// solve, and compiles far faster.
#pragma once

// An element of A, or zero on the diagonal and outside the matrix.
__device__ __forceinline__ float off_diagonal(int n, const float *A,
                                              int row, int col) {
    return row < n && col < n && row != col ? A[row * n + col] : 0;
}

// Shifts each line of the queue down one index, dropping line 0, and fills
// the last line with source(0) to source(WIDTH - 1).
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
