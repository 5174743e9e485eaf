// All the Jacobi steps in one launch, with A in one cluster's registers.
//
// LANES neighbouring threads share TILE rows, and each thread keeps FLOAT4S
// groups of four columns of them. Every block has a whole copy of x in
// shared memory. A new value is stored straight into every block's copy
// (distributed shared memory), and a block goes on as soon as its own copy
// is complete, so the loop needs no cluster-wide barrier. Two buffers are
// enough: no warp can get two steps ahead of another. With one block, as
// for a tiny n, __syncthreads() is all that it takes.
//
// Arguments: A is n by n, row-major; b and x have n elements; x gets the
//            result of `steps` steps from zero.
// Launch:    one cluster of BLOCKS blocks of THREADS (whole warps).
#include "plan_constants.cuh"
#include "register_queue.cuh"
#include "row_sums.cuh"
#if BLOCKS > 1
#include "transaction_barrier.cuh"
#endif

const int COPIES = LANES / TILE;            // lanes that get each new value
const int ROWS = BLOCKS * THREADS / COPIES; // n, plus padding
// A copy of x covers the padded rows and the padded columns.
const int LENGTH = ROWS > 4 * (LANES * FLOAT4S) ? ROWS
                                                : 4 * (LANES * FLOAT4S);

extern "C" __global__ void __launch_bounds__(THREADS, 1)
    jacobi(int n, const float *A, const float *b, float *x, int steps) {
    __shared__ Floats<4> shared_x[2][(LENGTH + 3) / 4];
    int lane = threadIdx.x % LANES;
    int first = (blockIdx.x * THREADS + threadIdx.x) / LANES * TILE;
    int my_row = first + lane / COPIES;

    float a_regs[FLOAT4S][4 * TILE] = {};
    const int UNROLL = TILE < 8 ? 8 / TILE : 1; // 32 loads in flight
#pragma unroll UNROLL
    for (int k = 0; k < FLOAT4S; k++)
        push(a_regs, [&](int i) {
            int col = (k * LANES + lane) * 4 + i % 4;
            return off_diagonal(n, A, first + i / 4, col);
        });
    // Padding rows solve 1 x = 1, since dividing a zero is slow.
    float diagonal = my_row < n ? A[my_row * n + my_row] : 1;
    float rhs = my_row < n ? b[my_row] : 1;
    for (int i = threadIdx.x; i < (LENGTH + 3) / 4; i += THREADS)
        shared_x[0][i] = shared_x[1][i] = Floats<4>{};

#if BLOCKS > 1
    __shared__ TransactionBarrier barrier[2];
    if (threadIdx.x == 0) {
        barrier[0].init_barrier();
        barrier[1].init_barrier();
    }
    sync_cluster();
#else
    __syncthreads();
#endif

    float value = 0;
#pragma unroll 2
    for (unsigned step = 0; step < steps; step++) {
        int now = step % 2;
        int next = 1 - now;
#if BLOCKS > 1
        if (threadIdx.x == 0)
            barrier[next].expect_bytes(ROWS * sizeof(float));
#endif
        float sums[TILE] = {};
#pragma unroll
        for (int k = 0; k < FLOAT4S; k++) {
            Floats<4> v = shared_x[now][k * LANES + lane];
#pragma unroll
            for (int i = 0; i < 4 * TILE; i++)
                sums[i / 4] += a_regs[k][i] * v.at[i % 4];
        }
        value = (rhs - lane_reduce_scatter<TILE, LANES>(sums)) / diagonal;

        float *to = (float *)shared_x[next] + my_row;
#if BLOCKS > 1
#pragma unroll
        for (int block = 0; block < BLOCKS; block += COPIES)
            if (block + lane % COPIES < BLOCKS)
                barrier[next].store_async(block + lane % COPIES, to, value);
        barrier[next].wait(step / 2);
#else
        if (lane % COPIES == 0)
            *to = value;
        __syncthreads();
#endif
    }

    if (my_row < n && lane % COPIES == 0)
        x[my_row] = value;
#if BLOCKS > 1
    sync_cluster(); // no block may exit while its stores are in flight
#endif
}
