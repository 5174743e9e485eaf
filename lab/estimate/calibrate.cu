// The microbenchmarks of `warplab calibrate`. Each isolates one cost. None
// waits for another thread, and each stores a result that never occurs, so
// that the compiler has to keep the work.
#include "helpers.cuh"

#define PROBE(name)                                                        \
    __global__ void name(char *data, long long count, int rounds)

__device__ long long thread_number() {
    return (long long)blockIdx.x * blockDim.x + threadIdx.x;
}

template <class T> __device__ void keep(char *data, T result) {
    if (result == T(-12345))
        *(T *)data = result;
}

__device__ unsigned scramble(unsigned x) {
    x = (x ^ x >> 16) * 0x7feb352du;
    x = (x ^ x >> 15) * 0x846ca68bu;
    return x ^ x >> 16;
}

PROBE(nothing) {}

PROBE(nothing_early) {
    let_next_kernel_start();
    wait_for_previous_kernel();
}

PROBE(spin) {
    for (long long start = clock64(); clock64() - start < rounds;)
        ;
}

PROBE(rolled_loop) {
    float x = threadIdx.x;
#pragma unroll 1
    for (int round = 0; round < rounds; round++)
        x = x * 0.75f + 0.25f;
    keep(data, x);
}

// ---- One dependent chain of steps. One warp shows the latency of a step,
// and a full card its throughput. ----

template <class T, class Step>
__device__ void chain(char *data, int rounds, T value, Step step) {
#pragma unroll 32
    for (int round = 0; round < rounds; round++)
        value = step(value);
    keep(data, value);
}

PROBE(chain_int) {
    chain(data, rounds, threadIdx.x, [=](unsigned x) {
        return __funnelshift_l(x, (unsigned)count, x);
    });
}

PROBE(chain_fp32) {
    chain(data, rounds, (float)threadIdx.x,
          [](float x) { return x * 0.75f + 0.25f; });
}

PROBE(chain_fp64) {
    chain(data, rounds, (double)threadIdx.x,
          [](double x) { return x * 0.75 + 0.25; });
}

PROBE(chain_half) {
    chain(data, rounds, threadIdx.x, [](unsigned x) {
#if __CUDA_ARCH__ >= 530
        asm("fma.rn.f16x2 %0, %0, %1, %1;" : "+r"(x) : "r"(0x34003400));
#endif
        return x;
    });
}

PROBE(chain_special) {
    chain(data, rounds, threadIdx.x + 2.0f, [](float x) {
        asm("rsqrt.approx.ftz.f32 %0, %0;" : "+f"(x));
        return x;
    });
}

PROBE(chain_shuffle) {
    chain(data, rounds, (int)threadIdx.x,
          [](int x) { return __shfl_sync(FULL_WARP, x, x); });
}

PROBE(chain_shared) {
    __shared__ int offsets[1024];
    offsets[threadIdx.x] = threadIdx.x * sizeof(int) + count;
    __syncthreads();
    chain(data, rounds, offsets[threadIdx.x],
          [&](int x) { return *(int *)((char *)offsets + x); });
}

PROBE(chain_barrier) {
    chain(data, rounds, 0, [](int x) { return __syncthreads(), x; });
}

PROBE(chain_fence) {
    chain(data, rounds, 0, [=](int x) {
        ((volatile int *)data)[threadIdx.x] = 0x3c3c3c3c;
        return __threadfence(), x;
    });
}

__constant__ int zeros[64];

// The lanes of a warp read `count` addresses.
PROBE(chain_constant) {
    int lane = threadIdx.x % count;
    chain(data, rounds, 0, [=](int x) { return zeros[lane + x]; });
}

// ---- A chain of mma_sync, in PTX so that it needs no header. All
// operands are `count`, which is 0. ----

#define FOUR(x) "{" x "," x "," x "," x "}"
#define EIGHT(x) "{" x "," x "," x "," x "," x "," x "," x "," x "}"
#define EIGHT_SUMS "{%0, %1, %2, %3, %4, %5, %6, %7}"
#define TENSOR_CHAIN(T, as, what, sums, operands, operand)                 \
    T x[8];                                                                \
    for (int i = 0; i < 8; i++)                                            \
        x[i] = T(count * (i + 1));                                         \
    _Pragma("unroll 16") for (                                             \
        int round = 0; round < rounds;                                     \
        round++) asm volatile("wmma.mma.sync.aligned.row.col." what        \
                              " " sums "," operands "," operands "," sums  \
                              ";" : as(x[0]),                              \
                              as(x[1]), as(x[2]), as(x[3]), as(x[4]),      \
                              as(x[5]), as(x[6]), as(x[7]) : operand);     \
    keep(data, x[0] + x[1] + x[2] + x[3] + x[4] + x[5] + x[6] + x[7])

PROBE(tensor_half) {
#if __CUDA_ARCH__ >= 700
    TENSOR_CHAIN(float, "+f", "m16n16k16.f32.f32", EIGHT_SUMS, EIGHT("%8"),
                 "r"((int)count));
#endif
}

PROBE(tensor_half_sum) {
#if __CUDA_ARCH__ >= 700
    TENSOR_CHAIN(int, "+r", "m16n16k16.f16.f16", "{%0, %1, %2, %3}",
                 EIGHT("%8"), "r"((int)count));
#endif
}

PROBE(tensor_int8) {
#if __CUDA_ARCH__ >= 750
    TENSOR_CHAIN(int, "+r", "m16n16k16.s32.s8.s8.s32", EIGHT_SUMS,
                 "{%8, %8}", "r"((int)count));
#endif
}

PROBE(tensor_tf32) {
#if __CUDA_ARCH__ >= 800
    TENSOR_CHAIN(float, "+f", "m16n16k8.f32.tf32.tf32.f32", EIGHT_SUMS,
                 FOUR("%8"), "r"((int)count));
#endif
}

PROBE(tensor_double) {
#if __CUDA_ARCH__ >= 800
    TENSOR_CHAIN(double, "+d", "m8n8k4.f64.f64.f64.f64", "{%0, %1}", "{%8}",
                 "d"((double)count));
#endif
}

// ---- Global memory. It holds 0x3c in every byte. ----

const int FILLING = 0x3c3c3c3c;

// The lanes of a warp read words that are `count` bytes apart.
PROBE(chain_l1) {
    const char *mine = data + threadIdx.x % 32 * count - FILLING;
    chain(data, rounds, FILLING, [=](int x) { return *(int *)(mine + x); });
}

// Scattered lines among the first `count`, a power of two, past the L1.
PROBE(chain_far) {
    unsigned line = 0;
    chain(data, rounds, FILLING, [&](int x) {
        line = (line * 1664525u + 1013904223u + x - FILLING) & (count - 1);
        return __ldcg((int *)(data + 128LL * line));
    });
}

// These go over `count` values of 16 bytes, `rounds` times.
PROBE(read_all) {
    float total = 0;
    for (int round = 0; round < rounds; round++)
#pragma unroll 4
        for (int i = thread_number(); i < count;
             i += gridDim.x * blockDim.x) {
            float4 v = __ldcg((float4 *)data + i);
            total += v.x * v.y + v.z * v.w;
        }
    keep(data, total);
}

PROBE(write_all) {
    for (int round = 0; round < rounds; round++)
        for (int i = thread_number(); i < count;
             i += gridDim.x * blockDim.x)
            __stcg((int4 *)data + i, {FILLING, FILLING, FILLING, FILLING});
}

PROBE(copy_all) {
    ((int4 *)data)[thread_number()] =
        ((int4 *)data)[count + thread_number()];
}

// Each thread takes a word of `rounds` lines among the first `count`.
template <class Use>
__device__ void scatter(char *data, long long count, int rounds, Use use) {
#pragma unroll 4
    for (int round = 0; round < rounds; round++) {
        unsigned word = scramble(thread_number() * rounds + round);
        use((int *)data + (word & (32 * count - 1)));
    }
}

PROBE(read_scattered) {
    int total = 0;
    scatter(data, count, rounds, [&](int *word) { total += __ldcg(word); });
    keep(data, total);
}

PROBE(write_scattered) {
    scatter(data, count, rounds, [](int *word) { *word = FILLING; });
}

PROBE(atomic_scattered) {
    scatter(data, count, rounds,
            [](int *word) { atomicOr(word, FILLING); });
}

// ---- Atomics on one address. `count` is 0, which the compiler cannot
// know, so it does not combine the lanes of a warp. ----

template <class T>
__device__ void add_to(T *sum, long long count, int rounds) {
    for (int round = 0; round < rounds; round++)
        atomicAdd(sum + threadIdx.x * count, T(count));
}

template <class T>
__device__ void add_shared(char *data, long long count, int rounds) {
    __shared__ T sum;
    sum = 0;
    __syncthreads();
    for (int round = 0; round < rounds; round++)
        atomicAdd(&sum + threadIdx.x * count, T(count + threadIdx.x + 1));
    keep(data, sum);
}

PROBE(atomic_int) { add_to((int *)data, count, rounds); }
PROBE(atomic_float) { add_to((float *)data, count, rounds); }
PROBE(atomic_double) { add_to((double *)data, count, rounds); }
PROBE(shared_atomic_int) { add_shared<int>(data, count, rounds); }
PROBE(shared_atomic_float) { add_shared<float>(data, count, rounds); }
PROBE(shared_atomic_double) { add_shared<double>(data, count, rounds); }
