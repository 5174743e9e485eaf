// Many Jacobi steps in one launch, with A held on the chip.
//
// A block keeps TILE rows: the last IN_REGISTERS in registers, the others
// in shared memory. A thread has COLUMNS elements of each row. Only x moves
// between blocks, through `exchange` in global memory. Each value is tagged
// with its step number in one 64-bit word, so a reader that sees the tag
// also has the value, and the grid needs no barrier. Two buffers are
// enough: no block can get two steps ahead, since it needs the others'
// values.
//
// Arguments: A is n by n, row-major; b, x and next have n elements; next is
//            `steps` steps on from x. `exchange` starts as zeros: two
//            buffers of n words, each rounded up to whole 128-byte lines.
// Launch:    a block of THREADS (whole warps) for each TILE rows, all
//            resident at once (a cooperative launch). Without that, each
//            launch takes one step, and no block waits for another.
#include "register_queue.cuh"
#include "row_sums.cuh"

const int IN_SHARED = TILE - IN_REGISTERS;
// The rows in shared memory are multiplied in a loop over equal groups, so
// that the unrolled body stays near 240 instructions. A row takes one for
// each element, and about eight for its reduction.
const int GROUPS = IN_SHARED * (COLUMNS + 8) / 240 + 1;
const int GROUP = (IN_SHARED + GROUPS - 1) / GROUPS;

const int WIDTH = COLUMNS % 4 == 0 ? 4 : COLUMNS % 2 == 0 ? 2 : 1;
typedef Floats<WIDTH> Vector;
// The step number in the high 32 bits, and a float in the low 32.
typedef volatile unsigned long long TaggedValue;

// A thread's k-th column. Past the end of a row, A's part counts as zero.
__device__ int column(int k) { return k * THREADS + threadIdx.x; }

// The same, kept below n. Only the last column can be past the end, and
// there any element of x will do, since it is multiplied by zero.
__device__ int clamped_column(int n, int k) {
    return k < COLUMNS - 1 ? column(k) : min(column(k), n - 1);
}

// Reloads this thread's elements of x until all have the tag `step`. A vote
// keeps the warp from diverging, which would double a step's time.
__device__ __forceinline__ void poll_for_x(int n, TaggedValue *exchange,
                                           unsigned step, float *x) {
    unsigned stale;
    do {
        stale = 0;
#pragma unroll
        for (int k = 0; k < COLUMNS; k++) {
            unsigned long long tagged = exchange[clamped_column(n, k)];
            stale |= unsigned(tagged >> 32) ^ step;
            x[k] = __uint_as_float(tagged);
        }
    } while (__any_sync(FULL_WARP, stale));
}

extern "C" __global__ void __launch_bounds__(THREADS, 1)
    jacobi(int n, const float *A, const float *b, const float *x,
           float *next, int steps, TaggedValue *exchange) {
    extern __shared__ Vector a_shared[];
    auto in_shared = [&](int r, int k) -> Vector & {
        return a_shared[column(r * (COLUMNS / WIDTH) + k / WIDTH)];
    };
    float a_regs[IN_REGISTERS][COLUMNS] = {};
    int first = blockIdx.x * TILE;
    const int UNROLL = (15 + COLUMNS) / COLUMNS; // 16 loads in flight
#pragma unroll UNROLL
    for (int r = 0; r < TILE; r++) {
        if (r >= IN_REGISTERS) { // move the oldest row to shared memory
#pragma unroll
            for (int k = 0; k < COLUMNS; k++)
                in_shared(r - IN_REGISTERS, k).at[k % WIDTH] = a_regs[0][k];
        }
        push(a_regs, [&](int k) {
            return off_diagonal(n, A, first + r, column(k));
        });
    }

    int my_row = first + threadIdx.x;
    bool owner = threadIdx.x < TILE && my_row < n;
    float diagonal = owner ? A[my_row * n + my_row] : 1;
    float rhs = owner ? b[my_row] : 0;
    float v[COLUMNS];
#pragma unroll
    for (int k = 0; k < COLUMNS; k++)
        v[k] = x[clamped_column(n, k)];

    auto from_registers = [&](int r) {
        float sum = 0;
#pragma unroll
        for (int k = 0; k < COLUMNS; k++)
            sum += a_regs[r][k] * v[k];
        return sum;
    };
    [[maybe_unused]] auto from_shared = [&](int r) {
        float sum = 0;
#pragma unroll
        for (int k = 0; k < COLUMNS; k += WIDTH) {
            Vector a = in_shared(r, k);
#pragma unroll
            for (int i = 0; i < WIDTH; i++)
                sum += a.at[i] * v[k + i];
        }
        return sum;
    };
    __shared__ float warp_sums[2][THREADS / 32][TILE];
    for (unsigned step = 1;; step++) {
        float *sums = warp_sums[step % 2][threadIdx.x / 32];
#if TILE > IN_REGISTERS
#pragma unroll 1
        for (int g = 0; g < GROUPS; g++) {
            // The last group may repeat rows, whose sums other lanes
            // stored.
            int first_row = min(g * GROUP, IN_SHARED - GROUP);
            if (GROUPS * GROUP > IN_SHARED)
                __syncwarp();
            warp_reduce_rows<GROUP>(
                [&](int r) { return from_shared(first_row + r); },
                sums + first_row);
        }
#endif
        warp_reduce_rows<IN_REGISTERS>(from_registers, sums + IN_SHARED);
        float sum = sum_over_warps(warp_sums[step % 2]);
        TaggedValue *buffer = exchange + step % 2 * ((n + 15) / 16 * 16);
        if (owner) {
            float value = (rhs - sum) / diagonal;
            if (step == steps)
                next[my_row] = value;
            else
                buffer[my_row] =
                    (unsigned long long)step << 32 | __float_as_uint(value);
        }
        if (step == steps)
            return;
        // Wait until this block has published its values. Polling earlier
        // only adds L2 traffic.
        __syncthreads();
        poll_for_x(n, buffer, step, v);
    }
}
