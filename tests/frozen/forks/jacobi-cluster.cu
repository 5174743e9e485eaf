// warplab: jacobi/cluster
//
// Your copy to edit. The line above names the host code that launches it,
// so keep that line, and each kernel's name and arguments:
//   kernel   jacobi(int n, const float *A, const float *b, float *x, int
//            steps)
//   threads  threads per block; whole warps (a setting)
//   blocks   blocks in the cluster (a setting)
//   tile     rows that share each load of x (a setting); defined as TILE
//
// To time it, to see its memory accesses, and to test it:
//   warplab run jacobi --source jacobi-cluster.cu
//   warplab explain jacobi --source jacobi-cluster.cu
//   warplab check jacobi --source jacobi-cluster.cu
//
// All the Jacobi steps in one launch, with A in one cluster's registers.
//
// LANES neighbouring threads share TILE rows, and each keeps PACKS runs of
// four columns. Every block has a whole copy of x in shared memory. A new
// value is stored straight into each copy, and a block goes on as soon as
// its own copy is full, so the cluster never meets at a barrier. Two
// buffers are enough: no warp can get two steps ahead of another. With one
// block, as for a tiny n, a plain barrier does it all.
//
// Arguments: A is n by n, row-major; b and x have n elements; x gets the
//            result of `steps` steps from zero.
// Launch:    one cluster of BLOCKS blocks of THREADS (whole warps).
#include "on_chip.cuh"
#if BLOCKS > 1
#include "mailbox.cuh"
#endif

const int COPIES = LANES / TILE;            // lanes that get each new value
const int ROWS = BLOCKS * THREADS / COPIES; // n, and some to spare
const int LENGTH = ROWS > 4 * LANES *PACKS ? ROWS : 4 * LANES *PACKS;

extern "C" __global__ void __launch_bounds__(THREADS, 1)
    jacobi(int n, const float *A, const float *b, float *x, int steps) {
    __shared__ Floats<4> copy[2][(LENGTH + 3) / 4];
    int lane = threadIdx.x % LANES;
    int first = (blockIdx.x * THREADS + threadIdx.x) / LANES * TILE;
    int mine = first + lane / COPIES;

    float held[PACKS][4 * TILE] = {};
    const int AT_ONCE = TILE < 8 ? 8 / TILE : 1; // 32 loads in flight
#pragma unroll AT_ONCE
    for (int k = 0; k < PACKS; k++)
        push(held, [&](int i) {
            int col = (k * LANES + lane) * 4 + i % 4;
            return off_diagonal(n, A, first + i / 4, col);
        });
    // Spare rows solve 1 x = 1: dividing a zero would take the slow path.
    float diagonal = mine < n ? A[mine * n + mine] : 1;
    float rhs = mine < n ? b[mine] : 1;
    for (int i = threadIdx.x; i < (LENGTH + 3) / 4; i += THREADS)
        copy[0][i] = copy[1][i] = Floats<4>{};

#if BLOCKS > 1
    __shared__ Mailbox mailbox[2];
    if (threadIdx.x == 0) {
        mailbox[0].open();
        mailbox[1].open();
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
            mailbox[next].expect(ROWS * sizeof(float));
#endif
        float sums[TILE] = {};
#pragma unroll
        for (int k = 0; k < PACKS; k++) {
            Floats<4> v = copy[now][k * LANES + lane];
#pragma unroll
            for (int i = 0; i < 4 * TILE; i++)
                sums[i / 4] += held[k][i] * v.at[i % 4];
        }
        value = (rhs - fold_sums<TILE, LANES>(sums)) / diagonal;

        float *to = (float *)copy[next] + mine;
#if BLOCKS > 1
#pragma unroll
        for (int block = 0; block < BLOCKS; block += COPIES)
            if (block + lane % COPIES < BLOCKS)
                mailbox[next].send(block + lane % COPIES, to, value);
        mailbox[next].wait(step / 2);
#else
        if (lane % COPIES == 0)
            *to = value;
        __syncthreads();
#endif
    }

    if (mine < n && lane % COPIES == 0)
        x[mine] = value;
#if BLOCKS > 1
    sync_cluster(); // no block leaves while its stores are on their way
#endif
}
