// The block walks along A and down B a square at a time. Each thread brings
// one element of each square into shared memory, where TILE threads use it,
// so there are TILE times fewer global loads.
//
// a: m by k.  b: k by n.  c: m by n.  All are stored row by row.
// Launch: a block of TILE by TILE threads for each square of C.
__global__ void matmul(int m, int n, int k, const float *a, const float *b,
                       float *c) {
    __shared__ float a_square[TILE][TILE];
    __shared__ float b_square[TILE][TILE];
    int x = threadIdx.x;
    int y = threadIdx.y;
    int row = blockIdx.y * TILE + y;
    int col = blockIdx.x * TILE + x;

    // Threads outside C stay for the barriers. Zeros fill the overhang.
    float sum = 0;
    for (int first = 0; first < k; first += TILE) {
        bool in_a = row < m && first + x < k;
        bool in_b = col < n && first + y < k;
        a_square[y][x] = in_a ? a[row * k + first + x] : 0;
        b_square[y][x] = in_b ? b[(first + y) * n + col] : 0;
        __syncthreads(); // the squares are whole

        for (int i = 0; i < TILE; i++)
            sum += a_square[y][i] * b_square[i][x];
        __syncthreads(); // all have finished with them
    }
    if (row < m && col < n)
        c[row * n + col] = sum;
}
