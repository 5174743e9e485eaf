// y = alpha A'x + beta y, as fast as memory can deliver A.
//
// This adds four things to `wide`:
//  - A thread issues DEPTH loads from each column before it uses any.
//  - The blocks of a tile add their partial sums within the launch, as in
//    zdot's `no-fence`.
//  - The launch overlaps the kernel before it, as in zdot's `early`.
//  - If A is too big for the L2, most blocks mark their loads "evict
//    first", so that x and a part of A stay cached for the next product.
//
// Arguments: A is rows by cols, column-major; x has `rows` elements and y
//            has `cols`. With beta = 0, y must not be read. For `slots`,
//            `tickets` and `keep` see grid_reduction.cuh.
// Launch:    `blocks` blocks of THREADS, a multiple of 32; `splits` of them
//            share a tile of TILE columns.
// Constants: IS_SPLIT is splits > 1; A_FITS_L2 is 0 or 1; ROWS_MOD_4 (or
//            SKEW) is rows % 4; INDEX is int, or long long if rows needs
//            it.
#include "grid_reduction.cuh"
#include "plan_constants.cuh"

// A float4 load needs a 16-byte aligned address. This many rows of a
// column, 0 to 3, lie before the first such address.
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

// The `count` columns from `first` on, which a block works on. Each has
// `float4s` aligned groups of four rows, and up to seven other rows at its
// two ends.
struct Tile {
    const float *A;
    long long rows, float4s;
    unsigned first;
    int count;
};

// Adds this thread's share of the aligned groups to each column's sum.
template <bool KEEP>
__device__ __forceinline__ void add_aligned_rows(float (&sums)[TILE],
                                                 Tile t, const float4 *x,
                                                 int split, int splits) {
    INDEX start = (INDEX)split * DEPTH * THREADS + threadIdx.x;
    INDEX stride = (INDEX)splits * DEPTH * THREADS;
    const float *from = t.A + 4 * (long long)start;
    x += start;
#pragma unroll 1
    for (INDEX remaining = t.float4s - start; remaining > 0;
         remaining -= stride) {
        float4 low[DEPTH] = {};
        float4 high[DEPTH] = {};
        float4 a[DEPTH][TILE] = {};
#pragma unroll
        for (int d = 0; d < DEPTH; d++) {
            int index = d * THREADS;
            if (index < remaining)
                low[d] = x[index];
            if (index < remaining && ROWS_MOD_4)
                high[d] = x[index + 1];
#pragma unroll
            for (int c = 0; c < TILE; c++) {
                const float *column =
                    from + c * t.rows + unaligned_rows(t.first + c);
                if (index < remaining && (c == 0 || c < t.count))
                    a[d][c] = load_with_hint<KEEP>((const float4 *)column +
                                                   index);
            }
        }
#pragma unroll
        for (int d = 0; d < DEPTH; d++)
#pragma unroll
            for (int c = 0; c < TILE; c++) {
                float4 u = a[d][c];
                float4 v =
                    shifted(low[d], high[d], unaligned_rows(t.first + c));
                sums[c] =
                    sums[c] + u.x * v.x + u.y * v.y + u.z * v.z + u.w * v.w;
            }
        x += stride;
        from += 4 * (long long)stride;
    }
}

// The rows before and after the aligned groups, one for each thread.
__device__ __forceinline__ void add_edge_rows(float (&sums)[TILE], Tile t,
                                              const float *x) {
#pragma unroll
    for (int c = 0; c < TILE; c++) {
        long long row = threadIdx.x;
        if (row >= unaligned_rows(t.first + c))
            row += 4 * t.float4s;
        if (row < t.rows && c < t.count)
            sums[c] = t.A[c * t.rows + row] * x[row];
    }
}

extern "C" __global__ void __launch_bounds__(THREADS, 1024 / THREADS)
    gemv(long long rows, long long cols, float alpha, const float *A,
         const float *x, float beta, float *y, int splits, float *slots,
         unsigned *tickets, unsigned keep) {
    unsigned tiles = (cols + TILE - 1) / TILE;
    // One fewer if columns are unaligned, so that no load passes the end.
    long long float4s = rows / 4 - (ROWS_MOD_4 && rows > 4);
    const float4 *x4 = (const float4 *)x;
    // The grid is `splits` sets of blocks. Each set covers all tiles.
    unsigned blocks_per_split = min(tiles, gridDim.x);
    int split = blockIdx.x / blocks_per_split;
    if (split >= splits)
        return;
    if (!IS_SPLIT) { // constants let the compiler drop the code for splits
        split = 0;
        splits = 1;
    }
    GridReduction<float> reduction = {split, splits, slots, tickets};

    for (unsigned first = blockIdx.x % blocks_per_split * TILE;
         first < cols; first += blocks_per_split * TILE) {
        int count = min(TILE, (int)(cols - first));
        Tile tile = {A + first * rows, rows, float4s, first, count};
        wait_for_previous_kernel();
        let_next_kernel_start();

        // One thread for each column adds beta y. It loads y early, so
        // that the latency overlaps the sums.
        float old_y = 0;
        if (beta != 0 && split == 0 && threadIdx.x < count)
            old_y = y[first + threadIdx.x];

        float sums[TILE] = {};
        if (ROWS_MOD_4 && split == splits - 1)
            add_edge_rows(sums, tile, x);
        if (A_FITS_L2 || keeps_data_in_l2(keep))
            add_aligned_rows<true>(sums, tile, x4, split, splits);
        else
            add_aligned_rows<false>(sums, tile, x4, split, splits);

#pragma unroll
        for (int c = 0; c < TILE; c++)
            sums[c] =
                alpha * sums[c] + (c == threadIdx.x ? beta * old_y : 0);
        reduce_across_blocks(sums, count, y, first, reduction);
    }
}
