// y = alpha A'x + beta y, with a thread per column.
//
// Each thread walks down its own column. A hundred columns make only a
// hundred threads, and the 32 lanes of a warp read addresses that lie a
// whole column apart, so each load fetches 32 sectors for 32 floats.
//
// Arguments: A is rows by cols, column-major; x has `rows` elements and
//            y has `cols`. With beta = 0, y must not be read.
// Launch:    enough blocks of `threads` to give each column a thread.

extern "C" __global__ void gemv(long long rows, long long cols, float alpha,
                                const float *A, const float *x, float beta,
                                float *y) {
    long long col = (long long)blockIdx.x * blockDim.x + threadIdx.x;
    if (col >= cols)
        return;
    const float *column = A + col * rows;

    float sum = 0;
    for (long long row = 0; row < rows; row++)
        sum += column[row] * x[row];

    y[col] = alpha * sum + (beta == 0 ? 0 : beta * y[col]);
}
