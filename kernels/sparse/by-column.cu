// One Jacobi step for scattered columns, read in the order of x.
//
// Where columns are scattered, each entry fetches a sector of x for one
// float, and the L2's traffic sets the time. Here a block takes thousands
// of rows, a panel, and the host sorts all its entries by column. So
// neighbouring lanes read nearby parts of x, and share lines and sectors.
//
// The products then come in no order of rows, and are added in shared
// memory. The block works in rounds of four entries a thread, with a
// barrier between them. A row that comes up several times in one round has
// as many partial sums. So no atomic is needed, and every run gives the
// same bits.
//
// Arguments: an entry's `code` has its partial sum, or NO_SUM, in the high
//            16 bits. The low 16 are its column, from its group's `base`.
//            The partial sums of a row end at `sums_end`, where the next
//            row's begin.
// Launch:    a block of THREADS (whole warps) for each panel (panel.cuh),
//            once for each step.
#include "helpers.cuh"
#include "panel.cuh"

struct Entries {
    float value[4];
    unsigned code[4];
    int base;
};
struct Terms {
    float a[4], x[4];
    unsigned sum[4];
};

__device__ __forceinline__ Terms gather(Entries e, const float *x) {
    Terms p;
#pragma unroll
    for (int k = 0; k < 4; k++) {
        p.a[k] = e.value[k];
        p.x[k] = x[e.base + (e.code[k] & 0xffff)];
        p.sum[k] = e.code[k] >> 16;
    }
    return p;
}

// The sum of sums[from] to before sums[to], for each lane's own range. The
// whole warp helps with each long one.
__device__ __forceinline__ float add_range(const float *sums, int from,
                                           int to) {
    int lane = threadIdx.x % 32;
    bool is_long = to - from > 16;
    float total = 0;
    for (int k = from; k < to && !is_long; k++)
        total += sums[k];
    unsigned waiting = __ballot_sync(FULL_WARP, is_long);
    for (; waiting; waiting &= waiting - 1) {
        int owner = __ffs(waiting) - 1;
        int start = __shfl_sync(FULL_WARP, from, owner);
        int end = __shfl_sync(FULL_WARP, to, owner);
        float part = 0;
        for (int k = start + lane; k < end; k += 32)
            part += sums[k];
        part = warp_sum(part);
        total = lane == owner ? part : total;
    }
    return total;
}

extern "C" __global__ void __launch_bounds__(THREADS)
    jacobi(const Panel *panels, const float4 *value, const uint4 *code,
           const int *base, const unsigned short *sums_end,
           const float *diagonal, const float *b, const float *x,
           float *next) {
    extern __shared__ float sums[];
    let_next_kernel_start();
    Panel panel = panels[blockIdx.x];
    // Past the last round this gives entries that are never added.
    auto load = [&](int round) -> Entries {
        if (round >= panel.rounds)
            return {};
        int at = (panel.first_round + round) * THREADS + threadIdx.x;
        float4 v = __ldcs(&value[at]);
        uint4 c = __ldcs(&code[at]);
        return {{v.x, v.y, v.z, v.w}, {c.x, c.y, c.z, c.w}, base[at / 32]};
    };

    // Entries are loaded two rounds ahead, and x one round ahead.
    Entries first = load(0);
    Entries soon = load(1);
    for (int k = threadIdx.x; k < panel.sums; k += THREADS)
        sums[k] = 0;
    wait_for_previous_kernel();
    Terms now = gather(first, x);
#pragma unroll 3
    for (int round = 0; round < panel.rounds; round++) {
        Entries later = load(round + 2);
        Terms coming = gather(soon, x);
        __syncthreads();
        float before[4];
#pragma unroll
        for (int k = 0; k < 4; k++)
            before[k] = now.sum[k] != NO_SUM ? sums[now.sum[k]] : 0;
#pragma unroll
        for (int k = 0; k < 4; k++)
            if (now.sum[k] != NO_SUM)
                sums[now.sum[k]] = before[k] + now.a[k] * now.x[k];
        now = coming;
        soon = later;
    }
    __syncthreads();

    // A thread finishes four rows at a time, so that their loads overlap.
    for (int done = 0; done < panel.rows; done += 4 * THREADS) {
        int from[4] = {}, to[4] = {};
        float rhs[4] = {}, divisor[4] = {};
#pragma unroll
        for (int k = 0; k < 4; k++) {
            int r = done + k * THREADS + threadIdx.x;
            if (r < panel.rows) {
                from[k] = r > 0 ? sums_end[panel.row + r - 1] : 0;
                to[k] = sums_end[panel.row + r];
                rhs[k] = b[panel.row + r];
                divisor[k] = diagonal[panel.row + r];
            }
        }
#pragma unroll
        for (int k = 0; k < 4; k++) {
            int r = done + k * THREADS + threadIdx.x;
            float sum = add_range(sums, from[k], to[k]);
            if (r < panel.rows)
                next[panel.row + r] = (rhs[k] - sum) / divisor[k];
        }
    }
}
