// Many Jacobi steps in one launch, with A held on the chip.
//
// A block owns `own_rows` rows. A thread keeps ROWS rows of WIDTH entries
// in registers, and the block keeps its part of x in shared memory: its own
// rows, and then its halo, the other rows that it needs.
//
// Halos pass through `exchange` in global memory, which takes far longer
// than a step. So that happens only every TILE steps, and between two
// exchanges a block computes its halo itself. The outermost rows of it go
// stale first, and the error creeps inwards by one neighbour a step. The
// halo is TILE neighbours deep, so it never reaches the block's own rows.
//
// Each value is tagged with its exchange's number in one 64-bit word, so a
// reader that sees the tag also has the value, and the grid needs no
// barrier. Two buffers are enough: a block reads from all that read from
// it, so it cannot get two exchanges ahead of them.
//
// Arguments: `halo` has HALO rows for each thread, or -1. `column` counts
//            in the block's part of x. If SCALED, A and b are already
//            divided by the diagonal. If HAS_REST, the entries beyond WIDTH
//            are in CSR. next is `steps` steps on from x. `exchange` starts
//            as zeros: two buffers of n words.
// Launch:    blocks of THREADS (whole warps), all resident at once (a
//            cooperative launch). Without that, each launch takes at most
//            TILE steps, and no block waits for another.
#include "helpers.cuh"

const int PART = (ROWS + HALO) * THREADS; // of x
const int HALO_SLOTS = HALO > 0 ? HALO : 1;

// The tag in the high 32 bits, and a float in the low 32.
typedef volatile unsigned long long TaggedValue;

// The place of a thread's k-th element, in a block and in the whole grid.
__device__ int in_block(int k) { return k * THREADS + threadIdx.x; }
__device__ int in_grid(int k, int each) {
    return in_block(blockIdx.x * each + k);
}

// Reloads this thread's part of the halo until all of it has the tag. A
// vote keeps the warp from diverging.
__device__ __forceinline__ void poll_for_halo(TaggedValue *buffer,
                                              unsigned tag, const int *rows,
                                              float *to) {
    float values[HALO_SLOTS];
    unsigned stale;
    do {
        stale = 0;
#pragma unroll
        for (int k = 0; k < HALO; k++) {
            unsigned long long tagged = rows[k] >= 0
                                            ? buffer[rows[k]]
                                            : (unsigned long long)tag << 32;
            stale |= unsigned(tagged >> 32) ^ tag;
            values[k] = __uint_as_float(tagged);
        }
    } while (__any_sync(FULL_WARP, stale));
#pragma unroll
    for (int k = 0; k < HALO; k++)
        if (rows[k] >= 0)
            to[in_block(k)] = values[k];
}

extern "C" __global__ void __launch_bounds__(THREADS, 1)
    jacobi(int n, int own_rows, const int *halo, const int *column,
           const float *value, const float *diagonal, const float *b,
           const int *rest_start, const int *rest_column,
           const float *rest_value, const float *x, float *next, int steps,
           TaggedValue *exchange) {
    extern __shared__ float parts[]; // two: steps read them in turn
    int first = blockIdx.x * own_rows;
    int own = max(0, min(own_rows, n - first));

    float a[ROWS][WIDTH], rhs[ROWS], divisor[ROWS];
    int columns[ROWS][WIDTH], halo_rows[HALO_SLOTS];
#pragma unroll
    for (int r = 0; r < ROWS; r++) {
#pragma unroll
        for (int k = 0; k < WIDTH; k++) {
            a[r][k] = value[in_grid(r * WIDTH + k, ROWS * WIDTH)];
            columns[r][k] = column[in_grid(r * WIDTH + k, ROWS * WIDTH)];
        }
        rhs[r] = b[in_grid(r, ROWS)];
        divisor[r] = SCALED ? 1 : diagonal[in_grid(r, ROWS)];
    }
    for (int i = threadIdx.x; i < 2 * PART; i += THREADS)
        parts[i] = i < own ? x[first + i] : 0;
    __syncthreads();
#pragma unroll
    for (int k = 0; k < HALO; k++) {
        halo_rows[k] = halo[in_grid(k, HALO)];
        if (halo_rows[k] >= 0)
            parts[own + in_block(k)] = x[halo_rows[k]];
    }

    float v[ROWS] = {};
    int until_exchange = TILE;
    unsigned tag = 0;
    auto take_step = [&](const float *from, float *to, bool last) {
        __syncthreads();
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
            float left = rhs[r];
#pragma unroll
            for (int k = 0; k < WIDTH; k++)
                left -= a[r][k] * from[columns[r][k]];
            if (HAS_REST) {
                const int *range = &rest_start[in_grid(r, ROWS)];
                for (int k = range[0]; k < range[1]; k++)
                    left -= rest_value[k] * from[rest_column[k]];
            }
            v[r] = left / divisor[r];
        }
        if (HALO == 0 || --until_exchange > 0 || last) {
#pragma unroll
            for (int r = 0; r < ROWS; r++)
                to[in_block(r)] = v[r];
            return;
        }
        until_exchange = TILE;
        tag++;
        TaggedValue *buffer = exchange + tag % 2 * n;
#pragma unroll
        for (int r = 0; r < ROWS; r++)
            if (in_block(r) < own) {
                buffer[first + in_block(r)] =
                    (unsigned long long)tag << 32 | __float_as_uint(v[r]);
                to[in_block(r)] = v[r];
            }
        poll_for_halo(buffer, tag, halo_rows, to + own);
    };
    // Two at a time, so that the address of each part is a constant.
    for (int step = 0; step < steps; step += 2) {
        take_step(parts, parts + PART, step + 1 == steps);
        if (step + 1 < steps)
            take_step(parts + PART, parts, step + 2 == steps);
    }
#pragma unroll
    for (int r = 0; r < ROWS; r++)
        if (in_block(r) < own)
            next[first + in_block(r)] = v[r];
}
