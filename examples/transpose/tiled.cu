// The square is turned in shared memory, so a warp reads a row of A and
// also writes a row of B. But it now reads down a column of the square, and
// with rows of 32 floats a whole column lies in one bank.
//
// a: rows by cols, row by row.  b: cols by rows.
// Launch: a block for each TILE by TILE square, TILE threads wide.
__global__ void transpose(int rows, int cols, const float *a, float *b) {
    __shared__ float square[TILE][TILE];
    size_t top = blockIdx.y * TILE;
    size_t left = blockIdx.x * TILE;
    int x = threadIdx.x;

    for (int y = threadIdx.y; y < TILE; y += blockDim.y)
        if (top + y < rows && left + x < cols)
            square[y][x] = a[(top + y) * cols + left + x];

    __syncthreads(); // each thread now reads what others wrote

    for (int y = threadIdx.y; y < TILE; y += blockDim.y)
        if (left + y < cols && top + x < rows)
            b[(left + y) * rows + top + x] = square[x][y];
}
