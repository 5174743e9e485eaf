// Kernels for the tracer's fault checks, each launched with 64 threads a
// block and 256 bytes of dynamic shared memory. A line that must be
// reported ends in a comment with its kernel's name.

#define T threadIdx.x
#define I (64 * blockIdx.x + T)

__global__ void before_start(int *x) {
    x[(int)T - 1] = 1; // before_start
}

__global__ void null_pointer(int *x) {
    int *nowhere = (int *)(size_t)x[0];
    nowhere[T] = 1; // null_pointer
}

__global__ void last_block_only(int *x) {
    if (blockIdx.x == gridDim.x - 1 && T == 63)
        x[1024] = 1; // last_block_only
}

__global__ void into_the_next_array(int *x) {
    __shared__ int first[1024], second[1024];
    second[T] = 0;
    first[T + 961] = 1; // into_the_next_array
}

__global__ void past_dynamic(int *x) {
    extern __shared__ double wide[];
    wide[T] = 1; // past_dynamic
}

__device__ int counters[8];
__global__ void past_variable(int *x) {
    atomicAdd(&counters[T * 1000], 1); // past_variable
}

__global__ void odd_shared(int *x) {
    __shared__ float values[200];
    *(float2 *)&values[3 * T] = make_float2(1, 2); // odd_shared
}

__global__ void in_a_helper(int *x) {
    x[T] = __ldg(&x[T + 1000]); // in_a_helper
}

// The emulator happens to run each writer before its reader.
__global__ void right_by_luck(int *x) {
    __shared__ int values[64];
    values[T] = T;
    x[I] = values[T / 2]; // right_by_luck
}

__global__ void overwritten_early(int *x) {
    __shared__ int values[64];
    values[T] = T;
    __syncthreads();
    x[I] = values[T ^ 32];
    values[T] = 0; // overwritten_early
}

__global__ void two_writers(int *x) {
    __shared__ int winner;
    winner = T; // two_writers
}

__global__ void shuffle_is_no_fence(int *x) {
    __shared__ int values[64];
    values[T] = T;
    x[I] = __shfl_sync(~0u, T, 0);
    x[I] += values[T ^ 1]; // shuffle_is_no_fence
}

__global__ void other_warp(int *x) {
    __shared__ int values[64];
    values[T] = T;
    __syncwarp();
    x[I] = values[T ^ 32]; // other_warp
}

__global__ void other_half(int *x) {
    __shared__ int values[64];
    values[T] = T;
    __syncwarp(T % 32 < 16 ? 0xffff : 0xffff0000);
    x[I] = values[T ^ 16]; // other_half
}

// What the block before left behind does not count.
__global__ void left_over(int *x) {
    __shared__ int values[64];
    if (blockIdx.x == 0)
        values[T] = T;
    __syncthreads();
    x[I] = values[T]; // left_over
}

// The warning about threads that have ended hides nothing.
__global__ void returns_and_races(int *x) {
    __shared__ int values[64];
    if (T >= 40)
        return;
    __syncthreads();
    values[T] = T;
    x[I] = values[T % 8 + 32]; // returns_and_races
}

__global__ void returns_and_parts(int *x) {
    if (T >= 40)
        return;
    for (int round = 0; round < 1 + (T < 8); round++)
        __syncthreads(); // returns_and_parts
    __syncthreads();
}

__device__ void fold(volatile int *values) {
    int next = values[T + 1];
    values[T] = next + values[T + 32]; // within a warp
}
__global__ void races_of_two_kinds(int *x) {
    __shared__ int values[64];
    values[T] = 1;
    __syncthreads();
    if (T < 32)
        fold(values);
    else
        values[T] = 3; // between warps
}

__global__ void uneven_rounds(int *x) {
    for (int i = T; i < 100; i += 64)
        __syncthreads(); // uneven_rounds
    x[I] = 1;
    __syncthreads();
}

__global__ void mask_too_wide(int *x) {
    if (T < 16)
        x[I] = __shfl_sync(~0u, T, 0); // mask_too_wide
    __syncthreads();
}

// The emulator runs one thread at a time, so these add up right there.
__global__ void no_atomic(int *x) {
    x[blockIdx.x] += T; // no_atomic
}

__global__ void one_for_each_block(int *x) {
    if (T == 0)
        x[0] += 1; // one_for_each_block
}

// Nothing in this kernel or the next is a fault.
__global__ void ordered(int *x) {
    int *own = x + 256 * blockIdx.x;
    own[T] = T;
    __syncwarp();
    own[64 + T] = own[T ^ 1];
    __syncthreads();
    own[128 + T] = own[127 - T];
    __threadfence();
    __syncthreads();
    if (T == 0 && atomicAdd(&x[1023], 1) == gridDim.x - 1)
        x[1022] = x[128];
}

__global__ void innocent(int *x) {
    __shared__ char bytes[64];
    __shared__ int found, relay[64];
    bytes[T] = T;
    found = 0;
    __syncthreads();
    if (bytes[63 - T] % 2)
        found = 1;
    relay[T] = T;
    __syncwarp(T % 32 < 16 ? 0xffff : 0xffff0000);
    int sum = relay[T ^ 1];
    // Lane 0 tells lane 1, which tells lane 16.
    if (T % 32 == 1 || T % 32 == 16)
        __syncwarp(0x10002);
    if (T % 32 == 16)
        sum += relay[T - 16];
    sum += __shfl_xor_sync(~0u, sum, 1);
    relay[T] = sum;
    __syncthreads();
    x[I] = found + relay[0];
}

// Two steps of a solve: the second is only safe after the whole first.
__global__ void fill_indices(int *x, int *indices) {
    int t = blockIdx.x * blockDim.x + T;
    int sum = 0;
    for (int i = 0; i < 1000; i++)
        sum += x[i];
    indices[t] = sum + 1;
}
__global__ void use_indices(int *x, int *indices) {
    x[indices[T * 16384] - 1] = 0;
}

__global__ void endless(volatile int *x) {
    while (x[T] == 0)
        ;
}

// Rounds differ in length, and some lanes skip the rest of one.
__global__ void nested_loops(int *x) {
    int sum = 0;
    for (int round = 0; round < 300; round++) {
        if ((T + round) % 2)
            continue;
        for (int i = 0; i < T % 32 / 8 + 1; i++)
            sum += x[32 * i + T % 32]; // inner
        sum += x[round];               // outer
    }
    x[512 + T] = sum; // after
}
