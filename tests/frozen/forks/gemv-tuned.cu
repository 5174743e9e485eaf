// warplab: gemv/tuned
//
// Your copy to edit. The line above names the host code that launches it,
// so keep that line, and each kernel's name and arguments:
//   kernel   gemv(long long rows, long long cols, float alpha, const float
//            *A, const float *x, float beta, float *y, int splits, float
//            *slots, unsigned *tickets, unsigned keep)
//   threads  threads per block; whole warps (a setting)
//   blocks   shared out evenly among the tiles (a setting)
//   tile     columns that share each load of x (a setting); defined as TILE
//
// To time it, to see its memory accesses, and to test it:
//   warplab run gemv --source gemv-tuned.cu
//   warplab explain gemv --source gemv-tuned.cu
//   warplab check gemv --source gemv-tuned.cu
//
// y = alpha A'x + beta y, as fast as memory can deliver A.
//
// To `wide` this adds four things. A thread has DEPTH rounds of loads in
// flight. The blocks of a tile hand over their sums within the launch,
// and the launch starts early: zdot's `no-fence` and `early` show these
// two alone. And if A is too big for the L2, most blocks mark their loads
// "evict first", so that x and a part of A stay for the next product.
//
// Arguments: A is rows by cols, column-major; x has `rows` elements and
//            y has `cols`. With beta = 0, y must not be read. For `slots`,
//            `tickets` and `keep` see handover.cuh.
// Launch:    `blocks` blocks of THREADS, a multiple of 32; `splits` of
//            them share a tile of TILE columns. SPLIT is whether that is
//            more than one, FITS whether A fits the L2, SKEW is rows % 4,
//            and INDEX is a type that can count the rows.
#include "handover.cuh"

// A 16-byte load needs an address that 16 divides. This many rows of a
// column lie before the first such address.
__device__ int head_of(unsigned col) { return -col * SKEW % 4; }

// Four of the eight floats in `low` and `high`, from position `head` on.
__device__ float4 shifted(float4 low, float4 high, int head) {
    if (head & 2) {
        low = make_float4(low.z, low.w, high.x, high.y);
        high.x = high.z;
    }
    return head & 1 ? make_float4(low.y, low.z, low.w, high.x) : low;
}

// The columns that a block works on. Each has `quads` aligned groups of
// four rows, and up to seven rows before and after them.
struct Tile {
    const float *A;
    long long rows, quads;
    unsigned first;
    int count;
};

template <bool KEEP>
__device__ __forceinline__ void add_quads(float (&sums)[TILE], Tile t,
                                          const float4 *x, int split,
                                          int splits) {
    INDEX start = (INDEX)split * DEPTH * THREADS + threadIdx.x;
    INDEX stride = (INDEX)splits * DEPTH * THREADS;
    const float *from = t.A + 4 * (long long)start;
    x += start;
#pragma unroll 1
    for (INDEX left = t.quads - start; left > 0; left -= stride) {
        float4 low[DEPTH] = {};
        float4 high[DEPTH] = {};
        float4 a[DEPTH][TILE] = {};
#pragma unroll
        for (int d = 0; d < DEPTH; d++) {
            int ahead = d * THREADS;
            if (ahead < left)
                low[d] = x[ahead];
            if (ahead < left && SKEW)
                high[d] = x[ahead + 1];
#pragma unroll
            for (int c = 0; c < TILE; c++) {
                const float *column =
                    from + c * t.rows + head_of(t.first + c);
                if (ahead < left && (c == 0 || c < t.count))
                    a[d][c] = load<KEEP>((const float4 *)column + ahead);
            }
        }
#pragma unroll
        for (int d = 0; d < DEPTH; d++)
#pragma unroll
            for (int c = 0; c < TILE; c++) {
                float4 u = a[d][c];
                float4 v = shifted(low[d], high[d], head_of(t.first + c));
                sums[c] =
                    sums[c] + u.x * v.x + u.y * v.y + u.z * v.z + u.w * v.w;
            }
        x += stride;
        from += 4 * (long long)stride;
    }
}

// The rows outside the quads, a thread each.
__device__ __forceinline__ void add_ends(float (&sums)[TILE], Tile t,
                                         const float *x) {
#pragma unroll
    for (int c = 0; c < TILE; c++) {
        long long row = threadIdx.x;
        if (row >= head_of(t.first + c))
            row += 4 * t.quads;
        if (row < t.rows && c < t.count)
            sums[c] = t.A[c * t.rows + row] * x[row];
    }
}

extern "C" __global__ void __launch_bounds__(THREADS, 1024 / THREADS)
    gemv(long long rows, long long cols, float alpha, const float *A,
         const float *x, float beta, float *y, int splits, float *slots,
         unsigned *tickets, unsigned keep) {
    unsigned tiles = (cols + TILE - 1) / TILE;
    long long quads = rows / 4 - (SKEW && rows > 4);
    const float4 *x4 = (const float4 *)x;
    unsigned across = min(tiles, gridDim.x);
    int split = blockIdx.x / across;
    if (split >= splits)
        return;
    if (!SPLIT) { // now the compiler knows it too
        split = 0;
        splits = 1;
    }
    Handover<float> handover = {split, splits, slots, tickets};

    for (unsigned first = blockIdx.x % across * TILE; first < cols;
         first += across * TILE) {
        int count = min(TILE, (int)(cols - first));
        Tile tile = {A + first * rows, rows, quads, first, count};
        wait_for_previous_kernel();
        let_next_kernel_start();

        // Asked for now, the old y has arrived by the time it is needed.
        float old = 0;
        if (beta != 0 && split == 0 && threadIdx.x < count)
            old = y[first + threadIdx.x];

        float sums[TILE] = {};
        if (SKEW && split == splits - 1)
            add_ends(sums, tile, x);
        if (FITS || keeps_data(keep))
            add_quads<true>(sums, tile, x4, split, splits);
        else
            add_quads<false>(sums, tile, x4, split, splits);

#pragma unroll
        for (int c = 0; c < TILE; c++)
            sums[c] = alpha * sums[c] + (c == threadIdx.x ? beta * old : 0);
        add_up(sums, count, y, first, handover);
    }
}
