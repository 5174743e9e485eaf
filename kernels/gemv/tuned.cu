// y = alpha A'x + beta y, with wide loads and one launch.
//
// A thread loads four rows at a time from each of TILE columns, which
// share one load of x. The last block of a tile to finish adds the parts.
//
// Arguments: A is rows by cols, column-major; x has `rows` elements and
//            y has `cols`. With beta = 0, y must not be read. `parts` has
//            `splits` floats for each column; `tickets` are zeros.
// Launch:    `blocks` blocks of `threads`, a multiple of 32; `splits` of
//            them share a tile. SKEW is rows % 4.
#include "helpers.cuh"

// A 16-byte load needs an address that 16 divides: this many rows of a
// column lie before the first such address.
__device__ int head_of(long long col) { return -(int)col * SKEW & 3; }

// Four of the eight floats in `low` and `high`, from position `head` on.
__device__ float4 shifted(float4 low, float4 high, int head) {
    if (head & 2) {
        low = make_float4(low.z, low.w, high.x, high.y);
        high.x = high.z;
    }
    return head & 1 ? make_float4(low.y, low.z, low.w, high.x) : low;
}

extern "C" __global__ void __launch_bounds__(1024)
    gemv(long long rows, long long cols, float alpha, const float *A,
         const float *x, float beta, float *y, int splits, float *parts,
         unsigned *tickets) {
    long long tiles = (cols + TILE - 1) / TILE;
    long long quads = rows / 4 - (SKEW && rows > 4);
    long long stride = (long long)splits * blockDim.x;
    const float4 *x4 = (const float4 *)x;

    for (long long job = blockIdx.x; job < tiles * splits;
         job += gridDim.x) {
        long long first = job / splits * TILE;
        int split = job % splits;
        long long start = (long long)split * blockDim.x + threadIdx.x;
        float sums[TILE] = {};

        for (long long i = start; i < quads; i += stride) {
            float4 low = x4[i];
            float4 high = SKEW ? x4[i + 1] : low;
#pragma unroll
            for (int c = 0; c < TILE; c++) {
                if (first + c >= cols)
                    continue;
                int head = head_of(first + c);
                const float *column = A + (first + c) * rows;
                float4 a = ((const float4 *)(column + head))[i];
                float4 v = shifted(low, high, head);
                sums[c] += a.x * v.x + a.y * v.y + a.z * v.z + a.w * v.w;
            }
        }

#pragma unroll
        for (int c = 0; c < TILE; c++) {
            long long col = first + c;
            if (col >= cols)
                continue;
            if (start < rows - 4 * quads) {
                long long row =
                    start < head_of(col) ? start : start + 4 * quads;
                sums[c] += A[col * rows + row] * x[row];
            }
            float sum = block_sum(sums[c]);
            if (threadIdx.x == 0 && splits > 1)
                parts[col * splits + split] = sum;
            else if (threadIdx.x == 0)
                y[col] = alpha * sum + (beta == 0 ? 0 : beta * y[col]);
        }
        if (splits == 1 || !arrived_last(&tickets[first / TILE], splits))
            continue;

        for (long long col = first; col < first + TILE && col < cols;
             col++) {
            float sum = 0;
            for (int s = threadIdx.x; s < splits; s += blockDim.x)
                sum += __ldcg(&parts[col * splits + s]);
            sum = block_sum(sum);
            if (threadIdx.x == 0)
                y[col] = alpha * sum + (beta == 0 ? 0 : beta * y[col]);
        }
    }
}
