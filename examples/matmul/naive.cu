// A thread for each element of C. It reads a row of A and a column of B
// from global memory: two loads for each multiply-add.
//
// a: m by k.  b: k by n.  c: m by n.  All are stored row by row.
// Launch: a block of TILE by TILE threads for each square of C.
__global__ void matmul(int m, int n, int k, const float *a, const float *b,
                       float *c) {
    int row = blockIdx.y * TILE + threadIdx.y;
    int col = blockIdx.x * TILE + threadIdx.x;

    if (row < m && col < n) {
        float sum = 0;
        for (int i = 0; i < k; i++)
            sum += a[row * k + i] * b[i * n + col];
        c[row * n + col] = sum;
    }
}
