// One unused float at the end of each row of the square moves the next row
// on by one bank. A column then lies in 32 different banks, and a warp
// reads it in one pass.
//
// a: rows by cols, row by row.  b: cols by rows.
// Launch: a block for each TILE by TILE square, TILE threads wide.
__global__ void transpose(int rows, int cols, const float *a, float *b) {
    __shared__ float square[TILE][TILE + 1];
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
