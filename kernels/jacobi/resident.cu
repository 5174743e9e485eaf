// Many Jacobi steps in one launch, with A held on the chip.
//
// A block keeps TILE rows: IN_REGISTERS of them in registers, the others
// in shared memory. A thread has COLUMNS elements of each row. Only x
// travels, through `mail` in the L2. Each value is stored with its step
// number in one 64-bit word, so a reader that sees the number has the
// value, and the grid needs no barrier. Two halves of `mail` are enough:
// no block can get two steps ahead, since it needs the others' values.
//
// Arguments: A is n by n, row-major; b, x and next have n elements; next
//            is `steps` steps on from x. `mail` is zeros, in two
//            halves of n rounded up to whole 128-byte lines.
// Launch:    a block of THREADS (whole warps) for each TILE rows, all
//            resident at once. Where a device cannot promise that, each
//            launch takes one step, and no block waits for another.
#include "rows.cuh"

typedef volatile unsigned long long Letter;

// A thread's k-th column. Past the end of a row, A's part counts as zero.
__device__ int column(int k) { return k * THREADS + threadIdx.x; }

__device__ float off_diagonal(int n, const float *A, int row, int col) {
    return row < n && col < n && row != col ? A[row * n + col] : 0;
}

// The warp leaves the loop as one, by a vote. Where each lane decided for
// itself, a step took twice as long.
__device__ __forceinline__ void receive(int n, Letter *mail, unsigned step,
                                        float *x) {
    bool arrived;
    do {
        arrived = true;
#pragma unroll
        for (int k = 0; k < COLUMNS; k++) {
            int col = k < COLUMNS - 1 ? column(k) : min(column(k), n - 1);
            unsigned long long letter = mail[col];
            arrived &= letter >> 32 == step;
            x[k] = __uint_as_float(letter);
        }
    } while (!__all_sync(FULL_WARP, arrived));
}

extern "C" __global__ void __launch_bounds__(THREADS, 1)
    jacobi(int n, const float *A, const float *b, const float *x,
           float *next, int steps, Letter *mail) {
    extern __shared__ float overflow[];
    float held[IN_REGISTERS][COLUMNS];
    int first = blockIdx.x * TILE;
    auto in_shared = [&](int r, int k) -> float & {
        return overflow[column((r - IN_REGISTERS) * COLUMNS + k)];
    };
#pragma unroll 4
    for (int r = IN_REGISTERS; r < TILE; r++)
        for (int k = 0; k < COLUMNS; k++)
            in_shared(r, k) = off_diagonal(n, A, first + r, column(k));
#pragma unroll
    for (int r = 0; r < IN_REGISTERS; r++)
#pragma unroll
        for (int k = 0; k < COLUMNS; k++)
            held[r][k] = off_diagonal(n, A, first + r, column(k));

    int mine = first + threadIdx.x;
    bool owner = threadIdx.x < TILE && mine < n;
    float diagonal = owner ? A[mine * n + mine] : 1;
    float rhs = owner ? b[mine] : 0;
    float v[COLUMNS];
#pragma unroll
    for (int k = 0; k < COLUMNS; k++)
        v[k] = column(k) < n ? x[column(k)] : 0;

    auto part = [&](int r) {
        float sum = 0;
#pragma unroll
        for (int k = 0; k < COLUMNS; k++)
            sum += (r < IN_REGISTERS ? held[r][k] : in_shared(r, k)) * v[k];
        return sum;
    };
    for (unsigned step = 1;; step++) {
        float sum = fold_block<TILE, THREADS / 32>(part, step % 2);
        Letter *half = mail + step % 2 * ((n + 15) / 16 * 16);
        if (owner) {
            float value = (rhs - sum) / diagonal;
            if (step == steps)
                next[mine] = value;
            else
                half[mine] =
                    (unsigned long long)step << 32 | __float_as_uint(value);
        }
        if (step == steps)
            return;
        __syncthreads(); // asking before this block has sent only crowds
                         // the L2
        receive(n, half, step, v);
    }
}
