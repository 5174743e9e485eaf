// y = alpha A'x + beta y with a team of lanes per column.
//
// A short column cannot keep a block busy, so a team of LANES lanes takes
// it, and a warp holds several teams. Shuffles add up a team, with no
// barrier and no shared memory. Try it with rows=20 cols=100000; on such
// shapes `tuned` runs this file.
//
// Arguments: A is rows by cols, column-major; x has `rows` elements and
//            y has `cols`. With beta = 0, y must not be read.
// Launch:    `blocks` blocks of `threads`, a multiple of 32. A team works
//            on TILE columns at a time. INDEX is int, or long long if
//            their elements need it.
#include "helpers.cuh"

const int TEAMS = 32 / LANES; // in a warp
const int DEPTH = 4;          // rows that a lane loads before it uses any

extern "C" __global__ void __launch_bounds__(1024, 1)
    gemv(long long rows, long long cols, float alpha, const float *A,
         const float *x, float beta, float *y) {
    long long warp =
        ((long long)blockIdx.x * blockDim.x + threadIdx.x) / 32;
    long long warps = (long long)gridDim.x * blockDim.x / 32;
    int team = threadIdx.x % 32 / LANES;
    int lane = threadIdx.x % LANES;
    INDEX height = rows;
    wait_for_previous_kernel();
    let_next_kernel_start();

    for (; warp * TEAMS * TILE < cols; warp += warps) {
        long long first = warp * TEAMS * TILE + team;
        const float *column = A + first * rows;
        float old_y[TILE] = {};
#pragma unroll
        for (int c = 0; c < TILE; c++)
            if (beta != 0 && lane == 0 && first + c * TEAMS < cols)
                old_y[c] = y[first + c * TEAMS];

        float sums[TILE] = {};
#pragma unroll 1
        for (INDEX first_row = lane; first_row < height;
             first_row += DEPTH * LANES) {
            float v[DEPTH] = {};
            float a[DEPTH][TILE] = {};
#pragma unroll
            for (int d = 0; d < DEPTH; d++) {
                INDEX row = first_row + d * LANES;
                if (row < height)
                    v[d] = x[row];
#pragma unroll
                for (int c = 0; c < TILE; c++)
                    if (row < height && first + c * TEAMS < cols)
                        a[d][c] = column[c * TEAMS * height + row];
            }
#pragma unroll
            for (int d = 0; d < DEPTH; d++)
#pragma unroll
                for (int c = 0; c < TILE; c++)
                    sums[c] += a[d][c] * v[d];
        }

#pragma unroll
        for (int c = 0; c < TILE; c++) {
#pragma unroll
            for (int distance = LANES / 2; distance > 0; distance /= 2)
                sums[c] += __shfl_xor_sync(FULL_WARP, sums[c], distance);
            if (lane == 0 && first + c * TEAMS < cols)
                y[first + c * TEAMS] = alpha * sums[c] + beta * old_y[c];
        }
    }
}
