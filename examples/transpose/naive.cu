// Each element goes straight to its place. A warp reads along a row of A,
// which coalesces, but writes down a column of B, where each lane's 4 bytes
// cost a 32-byte sector.
//
// a: rows by cols, row by row.  b: cols by rows.
// Launch: a block for each TILE by TILE square, TILE threads wide.
__global__ void transpose(int rows, int cols, const float *a, float *b) {
    size_t top = blockIdx.y * TILE;
    size_t left = blockIdx.x * TILE;
    int x = threadIdx.x;

    for (int y = threadIdx.y; y < TILE; y += blockDim.y)
        if (top + y < rows && left + x < cols)
            b[(left + x) * rows + top + y] = a[(top + y) * cols + left + x];
}
