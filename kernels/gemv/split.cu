// y = alpha A'x + beta y, with several blocks a column.
//
// With a block per column, 8 columns keep 8 SMs busy and the rest idle.
// Here `splits` blocks stride down each column and write a partial sum
// each. There is no barrier across blocks, so a second kernel adds the
// partial sums.
//
// Arguments: A is rows by cols, column-major; x has `rows` elements and
//            y has `cols`. With beta = 0, y must not be read. `parts` has
//            `splits` floats for each column.
// Launch:    gemv_parts: `blocks` blocks of `threads`, a multiple of 32;
//            splits is blocks / cols, and at least 1.
//            gemv_finish: a warp per column.
#include "helpers.cuh"

extern "C" __global__ void gemv_parts(long long rows, long long cols,
                                      const float *A, const float *x,
                                      int splits, float *parts) {
    long long stride = (long long)splits * blockDim.x;
    for (long long part = blockIdx.x; part < cols * splits;
         part += gridDim.x) {
        const float *column = A + part / splits * rows;
        long long first = part % splits * blockDim.x + threadIdx.x;

        float sum = 0;
#pragma unroll 4
        for (long long row = first; row < rows; row += stride)
            sum += column[row] * x[row];

        sum = block_sum(sum);
        if (threadIdx.x == 0)
            parts[part] = sum;
    }
}

extern "C" __global__ void gemv_finish(long long cols, float alpha,
                                       float beta, float *y, int splits,
                                       const float *parts) {
    long long thread = (long long)blockIdx.x * blockDim.x + threadIdx.x;
    long long col = thread / 32;
    int lane = threadIdx.x % 32;
    if (col >= cols)
        return;

    float sum = 0;
    for (int split = lane; split < splits; split += 32)
        sum += parts[col * splits + split];
    sum = warp_sum(sum);

    if (lane == 0)
        y[col] = alpha * sum + (beta == 0 ? 0 : beta * y[col]);
}
