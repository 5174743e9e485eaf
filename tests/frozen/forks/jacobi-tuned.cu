// warplab: jacobi/tuned
//
// Your copy to edit. The line above names the host code that launches it,
// so keep that line, and each kernel's name and arguments:
//   kernel   jacobi(int n, const float *A, const float *b, const float *x,
//            float *next, int backwards, int kept)
//   threads  threads per block; whole warps (a setting)
//   blocks   blocks that share out the rows (a setting)
//   tile     rows that share each load of x (a setting); defined as TILE
//
// To time it, to see its memory accesses, and to test it:
//   warplab run jacobi --source jacobi-tuned.cu
//   warplab explain jacobi --source jacobi-tuned.cu
//   warplab check jacobi --source jacobi-tuned.cu
//
// One Jacobi step for a matrix that does not fit on the chip. (Where it
// fits, `tuned` runs cluster.cu or resident.cu.) Beyond wide.cu:
//  - A step starts before the last has ended. A never changes, so the
//    first BATCH loads of each row are under way before x is waited for.
//  - Odd steps go backwards, and so begin with the rows that the step
//    before read last, which are still in the L2.
//  - All but the last `kept` tiles are loaded with a hint to evict them
//    first, so that they do not push those rows out.
//
// Arguments: A is n by n, row-major; b, x and next have n elements.
// Launch:    `blocks` of THREADS (whole warps), once for each step.
//            WIDTH floats make one load: 4 if that divides n, else 1.
#include "rows.cuh"

typedef Floats<WIDTH> Pack;

__device__ __forceinline__ Pack load(const Pack *from, bool keep) {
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
    int packs = n / WIDTH; // in a row
    int tiles = (n + TILE - 1) / TILE;
    int turn = 0;
    for (unsigned i = blockIdx.x; i < tiles; i += gridDim.x) {
        int first = (backwards ? tiles - 1 - i : i) * TILE;
        bool keep = tiles - i <= kept;
        size_t mine = first + threadIdx.x;
        bool owner = threadIdx.x < TILE && mine < n;
        float diagonal = owner ? A[mine * n + mine] : 1;
        float rhs = owner ? b[mine] : 0;

        float sums[TILE] = {};
        for (int start = 0; start < packs; start += BATCH * THREADS) {
            Pack a[BATCH][TILE];
#pragma unroll
            for (int k = 0; k < BATCH; k++) {
                int j = start + k * THREADS + threadIdx.x;
#pragma unroll
                for (int r = 0; r < TILE; r++) {
                    size_t row = min(first + r, n - 1);
                    const Pack *from = (const Pack *)A + row * packs + j;
                    a[k][r] = j < packs ? load(from, keep) : Pack{};
                }
            }
            if (start == 0)
                wait_for_previous_kernel();
#pragma unroll
            for (int k = 0; k < BATCH; k++) {
                int j = start + k * THREADS + threadIdx.x;
                Pack v = j < packs ? ((const Pack *)x)[j] : Pack{};
#pragma unroll
                for (int r = 0; r < TILE; r++)
                    sums[r] = add_products(sums[r], a[k][r], v);
            }
        }

        float old = owner ? x[mine] : 0;
        auto part = [&](int r) { return sums[r]; };
        float sum = fold_block<TILE, THREADS / 32>(part, turn ^= 1);
        if (owner)
            next[mine] = old + (rhs - sum) / diagonal;
    }
}
