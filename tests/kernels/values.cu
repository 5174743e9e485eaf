// Undefined values, and right kernels that come near them. Each is launched
// as 4 blocks of 40 threads. `in` is an input, nothing has written `out`,
// and `kept` is scratch memory. A comment that starts with "finds" or
// "warns" gives the one finding of its kernel, on its line.

#define T threadIdx.x
#define I (blockIdx.x * 40 + T)
#define ARRAYS float *in, float *out, unsigned *kept

// ---- Shuffles ----

__global__ void sums_a_partial_warp(ARRAYS) {
    float v = 1;
    for (int by = 16; by > 0; by /= 2)
        v += __shfl_down_sync(~0u, v, by); // finds absent-lane: not exist
    if (T % 32 == 0)
        out[I] = v;
}

__global__ void maximum_of_a_partial_warp(ARRAYS) {
    float v = T + 1;
    v = fmaxf(v, __shfl_xor_sync(~0u, v, 8)); // finds absent-lane: of out
    out[I] = v;
}

__global__ void minimum_of_integers(ARRAYS) {
    int v = -1 - (int)T;
    v = min(v, __shfl_xor_sync(~0u, v, 8)); // finds absent-lane: lane 8
    out[I] = v;
}

__global__ void lane_that_has_ended(ARRAYS) {
    if (T % 32 == 3)
        return;
    out[I] = __shfl_sync(~0u, 1.0, 3); // finds absent-lane: has ended
}

__global__ void lane_outside_the_mask(ARRAYS) {
    if (T < 4)
        out[I] = __shfl_sync(15, T, 4); // finds absent-lane: outside
}

__global__ void by_way_of_shared_memory(ARRAYS) {
    __shared__ int passed[40];
    int unused = __shfl_sync(~0u, T, 20);
    passed[T] = __shfl_sync(~0u, T, 9); // finds absent-lane: lane 9
    __syncthreads();
    if (passed[39 - T] > 100 || (T < 32 && unused != 20))
        out[I] = 1;
}

__global__ void as_an_index(ARRAYS) {
    int at = __shfl_sync(~0u, 1, 31); // finds absent-lane: finishes
    out[I] = in[at];
}

__global__ void only_in_the_last_block(ARRAYS) {
    if (I >= 125)
        return;
    if (T < 32)
        out[I] = __shfl_sync(~0u, T, 7); // finds absent-lane: has ended
}

// Every block receives such values, and one far into the grid uses some.
__global__ void only_in_one_of_many(ARRAYS) {
    __shfl_down_sync(~0u, T, 1);
    if (blockIdx.x == gridDim.x - 2)
        out[T] = __shfl_sync(~0u, T, 9); // finds absent-lane: lane 9
}

__global__ void ignores_absent_lanes(ARRAYS) {
    float v = 1;
    for (int by = 16; by > 0; by /= 2) {
        float other = __shfl_down_sync(~0u, v, by);
        if (T + by < 40)
            v += other;
    }
    out[I] = v;
}

__global__ void spoils_only_unused_lanes(ARRAYS) {
    float v = 1;
    for (int by = 4; by > 0; by /= 2)
        v += __shfl_down_sync(~0u, v, by);
    if (T % 8 == 0)
        out[I] = v;
}

__global__ void stores_the_time(ARRAYS) {
    __shfl_down_sync(~0u, T, 1);
    out[I] = clock64() % 1000000;
}

__global__ void caller_not_in_the_mask(ARRAYS) {
    out[I] = __shfl_sync(1, T, 0); // finds bad-mask: own lane 1
}

__global__ void empty_mask(ARRAYS) {
    __syncwarp(0); // finds bad-mask: 0x00000000
}

__global__ void vote_of_the_others(ARRAYS) {
    out[I] = __ballot_sync(0xffff, T > 3); // finds bad-mask: own lane 16
}

__global__ void width_of_three(ARRAYS) {
    out[I] = __shfl_up_sync(~0u, T, 1, 3); // finds bad-width: width 3,
}

__global__ void width_of_the_block(ARRAYS) {
    int width = 16 * gridDim.x;
    out[I] = __shfl_sync(~0u, T, 0, width); // finds bad-width: width 64,
}

__global__ void every_right_width(ARRAYS) {
    for (int width = 1; width <= 32; width *= 2)
        out[I] = __shfl_sync(~0u, T, 0, width);
}

// ---- Barriers ----

__global__ void returns_before_barriers(ARRAYS) {
    if (T >= 33)
        return;
    __syncthreads(); // warns barrier: only 33 of 40 threads; thread 33 has
    __syncthreads();
}

// ---- Inputs and outputs ----

__global__ void changes_its_input(ARRAYS) {
    in[I] = 0; // finds input-changed: writes element 0 of in
}

__global__ void counts_in_its_input(ARRAYS) {
    atomicAdd(&in[5], 1); // finds input-changed: updates element 5 of in
}

__global__ void adds_to_its_output(ARRAYS) {
    out[I] += in[I]; // finds uninitialised: reads element 0 of out
}

__global__ void adds_atomically_to_it(ARRAYS) {
    atomicAdd(&out[2], in[I]); // finds uninitialised: updates element 2
}

__global__ void reads_past_what_it_wrote(ARRAYS) {
    out[2 * I] = 1;
    out[512 + I] = out[2 * I + 1]; // finds uninitialised: element 1 of out
}

__global__ void reads_what_it_wrote(ARRAYS) {
    ((int *)out)[I] = -1;
    sincosf(in[I], &out[256 + I], &out[512 + I]);
    __syncthreads();
    out[768 + I] = out[I ^ 1] + out[256 + I];
}

// ---- The next solve ----

__global__ void adds_to_scratch(ARRAYS) {
    kept[I] += T; // finds leftover: reads element 1 of kept
}

__global__ void never_clears_its_sum(ARRAYS) {
    atomicAdd(&kept[3], 1); // finds leftover: updates element 3 of kept
}

__device__ float total = 2;
__global__ void adds_to_a_variable(ARRAYS) {
    atomicAdd(&total, 1); // warns leftover: updates total
}

__global__ void ticket_counts_on(ARRAYS) {
    if (atomicAdd(kept, 1) % 160 == 159) // warns leftover: of kept
        out[0] = 1;
}

__global__ void ticket_wraps(ARRAYS) {
    if (atomicInc(kept, 159) == 159)
        out[0] = 1;
}

__device__ int table[2] = {3, 4};
__global__ void leaves_what_it_found(ARRAYS) {
    kept[I] += table[T % 2];
    out[I] = kept[I] + kept[512];
    kept[I] = 0;
}

__global__ void sets_scratch_first(ARRAYS) {
    kept[I] = 1;
    kept[I] += T;
}
