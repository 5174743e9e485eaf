// One Jacobi step for a matrix that does not fit on the chip. (Where it
// fits, `tuned` runs cluster.cu or resident.cu.) This adds to `wide`:
//  - A step's launch overlaps the step before (programmatic dependent
//    launch). A never changes, so a thread issues its first BATCH loads of
//    each row before it waits for x.
//  - Odd steps go backwards, and so begin with the rows that the step
//    before read last, which are still in the L2.
//  - All but the last `kept` tiles are loaded with the hint "evict first"
//    (__ldcs), so that they do not push those rows out.
//
// Arguments: A is n by n, row-major; b, x and next have n elements.
// Launch:    `blocks` of THREADS (whole warps), once for each step.
//            WIDTH floats make one load: 4 if that divides n, else 1.
#include "row_sums.cuh"

typedef Floats<WIDTH> Vector;

__device__ __forceinline__ Vector load(const Vector *from, bool keep) {
#if WIDTH == 4
    const float4 *at = (const float4 *)from;
    float4 v = keep ? __ldg(at) : __ldcs(at);
    return {v.x, v.y, v.z, v.w};
#else
    return {keep ? __ldg(from->at) : __ldcs(from->at)};
#endif
}

extern "C" __global__ void __launch_bounds__(THREADS)
    jacobi(int n, const float *A, const float *b, const float *x,
           float *next, int backwards, int kept) {
    let_next_kernel_start();
    int vectors = n / WIDTH; // in a row
    int tiles = (n + TILE - 1) / TILE;
    int buffer = 0;
    for (unsigned i = blockIdx.x; i < tiles; i += gridDim.x) {
        int first = (backwards ? tiles - 1 - i : i) * TILE;
        bool keep = tiles - i <= kept;
        size_t my_row = first + threadIdx.x;
        bool owner = threadIdx.x < TILE && my_row < n;
        float diagonal = owner ? A[my_row * n + my_row] : 1;
        float rhs = owner ? b[my_row] : 0;

        float sums[TILE] = {};
        for (int start = 0; start < vectors; start += BATCH * THREADS) {
            Vector a[BATCH][TILE];
#pragma unroll
            for (int k = 0; k < BATCH; k++) {
                int j = start + k * THREADS + threadIdx.x;
#pragma unroll
                for (int r = 0; r < TILE; r++) {
                    size_t row = min(first + r, n - 1);
                    const Vector *from =
                        (const Vector *)A + row * vectors + j;
                    a[k][r] = j < vectors ? load(from, keep) : Vector{};
                }
            }
            if (start == 0)
                wait_for_previous_kernel();
#pragma unroll
            for (int k = 0; k < BATCH; k++) {
                int j = start + k * THREADS + threadIdx.x;
                Vector v = j < vectors ? ((const Vector *)x)[j] : Vector{};
#pragma unroll
                for (int r = 0; r < TILE; r++)
                    sums[r] = add_products(sums[r], a[k][r], v);
            }
        }

        float old_x = owner ? x[my_row] : 0;
        auto partial_sum = [&](int r) { return sums[r]; };
        float sum =
            block_reduce_rows<TILE, THREADS / 32>(partial_sum, buffer ^= 1);
        if (owner)
            next[my_row] = old_x + (rhs - sum) / diagonal;
    }
}
