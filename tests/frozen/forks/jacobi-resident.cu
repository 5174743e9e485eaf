// warplab: jacobi/resident
//
// Your copy to edit. The line above names the host code that launches it,
// so keep that line, and each kernel's name and arguments:
//   kernel   jacobi(int n, const float *A, const float *b, const float *x,
//            float *next, int steps, Letter *mail)
//   threads  threads that share the columns; whole warps (a setting)
//   blocks   one per tile
//   tile     rows that a block keeps (a setting); defined as TILE
//
// To time it, to see its memory accesses, and to test it:
//   warplab run jacobi --source jacobi-resident.cu
//   warplab explain jacobi --source jacobi-resident.cu
//   warplab check jacobi --source jacobi-resident.cu
//
// Many Jacobi steps in one launch, with A held on the chip.
//
// A block keeps TILE rows: the last IN_REGISTERS in registers, the others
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
#include "on_chip.cuh"

const int IN_SHARED = TILE - IN_REGISTERS;
// Those rows are multiplied in equal groups, which keeps the code short.
// A row costs its elements and about eight instructions to add them up.
const int GROUPS = IN_SHARED * (COLUMNS + 8) / 240 + 1;
const int GROUP = (IN_SHARED + GROUPS - 1) / GROUPS;

const int WIDTH = COLUMNS % 4 == 0 ? 4 : COLUMNS % 2 == 0 ? 2 : 1;
typedef Floats<WIDTH> Pack;
typedef volatile unsigned long long Letter;

// A thread's k-th column. Past the end of a row, A's part counts as zero.
__device__ int column(int k) { return k * THREADS + threadIdx.x; }

// Only the last can be past the end, and there any element of x will do.
__device__ int inside(int n, int k) {
    return k < COLUMNS - 1 ? column(k) : min(column(k), n - 1);
}

// The warp leaves the loop as one, by a vote. Where each lane decided for
// itself, a step took twice as long.
__device__ __forceinline__ void receive(int n, Letter *mail, unsigned step,
                                        float *x) {
    unsigned stale;
    do {
        stale = 0;
#pragma unroll
        for (int k = 0; k < COLUMNS; k++) {
            unsigned long long letter = mail[inside(n, k)];
            stale |= unsigned(letter >> 32) ^ step;
            x[k] = __uint_as_float(letter);
        }
    } while (__any_sync(FULL_WARP, stale));
}

extern "C" __global__ void __launch_bounds__(THREADS, 1)
    jacobi(int n, const float *A, const float *b, const float *x,
           float *next, int steps, Letter *mail) {
    extern __shared__ Pack overflow[];
    auto in_shared = [&](int r, int k) -> Pack & {
        return overflow[column(r * (COLUMNS / WIDTH) + k / WIDTH)];
    };
    float held[IN_REGISTERS][COLUMNS] = {};
    int first = blockIdx.x * TILE;
    const int AT_ONCE = (15 + COLUMNS) / COLUMNS; // 16 loads in flight
#pragma unroll AT_ONCE
    for (int r = 0; r < TILE; r++) {
        if (r >= IN_REGISTERS) { // the oldest row makes room
#pragma unroll
            for (int k = 0; k < COLUMNS; k++)
                in_shared(r - IN_REGISTERS, k).at[k % WIDTH] = held[0][k];
        }
        push(held, [&](int k) {
            return off_diagonal(n, A, first + r, column(k));
        });
    }

    int mine = first + threadIdx.x;
    bool owner = threadIdx.x < TILE && mine < n;
    float diagonal = owner ? A[mine * n + mine] : 1;
    float rhs = owner ? b[mine] : 0;
    float v[COLUMNS];
#pragma unroll
    for (int k = 0; k < COLUMNS; k++)
        v[k] = x[inside(n, k)];

    auto from_registers = [&](int r) {
        float sum = 0;
#pragma unroll
        for (int k = 0; k < COLUMNS; k++)
            sum += held[r][k] * v[k];
        return sum;
    };
    [[maybe_unused]] auto from_shared = [&](int r) {
        float sum = 0;
#pragma unroll
        for (int k = 0; k < COLUMNS; k += WIDTH) {
            Pack a = in_shared(r, k);
#pragma unroll
            for (int i = 0; i < WIDTH; i++)
                sum += a.at[i] * v[k + i];
        }
        return sum;
    };
    __shared__ float folded[2][THREADS / 32][TILE];
    for (unsigned step = 1;; step++) {
        float *sums = folded[step % 2][threadIdx.x / 32];
#if TILE > IN_REGISTERS
#pragma unroll 1
        for (int g = 0; g < GROUPS; g++) {
            // The last group may repeat rows, whose sums other lanes
            // stored.
            int top = min(g * GROUP, IN_SHARED - GROUP);
            if (GROUPS * GROUP > IN_SHARED)
                __syncwarp();
            fold_warp<GROUP>([&](int r) { return from_shared(top + r); },
                             sums + top);
        }
#endif
        fold_warp<IN_REGISTERS>(from_registers, sums + IN_SHARED);
        float sum = add_warps(folded[step % 2]);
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
