// y = alpha A'x + beta y, with 16-byte loads and a tile of columns.
//
// In `split`, half of all loads fetch x again, and each brings 4 bytes.
// Here a thread loads four rows at once, from TILE columns that share one
// load of x. The catch is alignment: unless 4 divides `rows`, columns
// start at different distances from a 16-byte boundary.
//
// Arguments: as for `split`.
// Launch:    as for `split`, but `splits` blocks share a tile of columns.
//            ROWS_MOD_4 is rows % 4.
#include "helpers.cuh"
#include "plan_constants.cuh"

// The rows of a column that lie before its first 16-byte boundary.
__device__ int unaligned_rows(unsigned col) {
    return -col * ROWS_MOD_4 % 4;
}

// Four of the eight floats in `low` and `high`, from position `offset` on.
// x is loaded aligned, so this lines it up with a column that is not.
__device__ float4 shifted(float4 low, float4 high, int offset) {
    if (offset & 2) {
        low = make_float4(low.z, low.w, high.x, high.y);
        high.x = high.z;
    }
    return offset & 1 ? make_float4(low.y, low.z, low.w, high.x) : low;
}

extern "C" __global__ void __launch_bounds__(1024)
    gemv_parts(long long rows, long long cols, const float *A,
               const float *x, int splits, float *parts) {
    unsigned tiles = (cols + TILE - 1) / TILE;
    // One fewer if columns are unaligned, so that no load passes the end.
    long long float4s = rows / 4 - (ROWS_MOD_4 && rows > 4);
    long long stride = (long long)splits * blockDim.x;
    const float4 *x4 = (const float4 *)x;

    for (unsigned job = blockIdx.x; job < tiles * splits;
         job += gridDim.x) {
        unsigned first = job / splits * TILE;
        int split = job % splits;
        long long start = (long long)split * blockDim.x + threadIdx.x;

        float sums[TILE] = {};
        for (long long i = start; i < float4s; i += stride) {
            float4 low = x4[i];
            float4 high = ROWS_MOD_4 ? x4[i + 1] : low;
#pragma unroll
            for (int c = 0; c < TILE; c++) {
                // A tile past the last column reads that column again.
                unsigned col = min(first + c, (unsigned)cols - 1);
                const float *column = A + col * rows + unaligned_rows(col);
                float4 a = ((const float4 *)column)[i];
                float4 v = shifted(low, high, unaligned_rows(col));
                sums[c] += a.x * v.x + a.y * v.y + a.z * v.z + a.w * v.w;
            }
        }

#pragma unroll
        for (int c = 0; c < TILE; c++) {
            long long col = first + c;
            if (col >= cols)
                break;
            // Up to seven rows lie before and after the aligned groups.
            long long row =
                start < unaligned_rows(col) ? start : start + 4 * float4s;
            if (row < rows)
                sums[c] += A[col * rows + row] * x[row];
            float sum = block_sum(sums[c]);
            if (threadIdx.x == 0)
                parts[col * splits + split] = sum;
        }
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
