// What students write. Every kernel checks itself, and must pass on the
// emulator, under the tracer and on a GPU. report[0] counts the checks
// that held, and report[1] is the line of one that did not.
#include <cmath>
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda_runtime.h>
#include <stdio.h>

#define CHECK(truth)                                                       \
    ((truth) ? atomicAdd(&report[0], 1) : atomicExch(&report[1], __LINE__))
#define ALL 0xffffffff

__device__ int thread_number() {
    return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x +
           threadIdx.x;
}
__host__ __device__ inline int volume(dim3 size) {
    return size.x * size.y * size.z;
}

// For any shape: every thread has its own index, before and after a wait.
__global__ void indices(int *report, int *seen) {
    int t = thread_number(), threads = volume(blockDim);
    int block =
        (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    __shared__ int numbers[1024];
    numbers[t] = t + block;
    CHECK(atomicAdd(&seen[block * threads + t], 1) == 0);
    CHECK(__syncthreads_count(t % 3 == 0) == (threads + 2) / 3);
    CHECK(numbers[threads - 1 - t] == threads - 1 - t + block);
    CHECK(t == thread_number() && block < volume(gridDim));
    int lanes = min(warpSize, threads - t / 32 * 32);
    unsigned present = lanes == 32 ? ALL : (1u << lanes) - 1;
    CHECK(__ballot_sync(present, 1) == present);
    CHECK(__shfl_sync(present, t, 0) == t / 32 * 32);
    CHECK(__syncthreads_and(t < threads) && !__syncthreads_and(t > 0));
    CHECK(__syncthreads_or(t == 0) && !__syncthreads_or(t < 0));
}

extern "C" __global__ void __launch_bounds__(128, 2)
    warps(int *report, int *) {
    int lane = threadIdx.x % warpSize;
    CHECK(__shfl_down_sync(ALL, lane, 3) == (lane < 29 ? lane + 3 : lane));
    CHECK(__shfl_up_sync(ALL, lane * 0.5, 2) ==
          (lane < 2 ? lane : lane - 2) * 0.5);
    CHECK(__shfl_xor_sync(ALL, (float)lane, 5) == (lane ^ 5));
    CHECK(__shfl_sync(ALL, (long long)lane << 40, 11, 8) ==
          (long long)(lane / 8 * 8 + 3) << 40);
    CHECK(__shfl_down_sync(ALL, lane, 4, 8) ==
          (lane % 8 < 4 ? lane + 4 : lane));
    CHECK(__shfl_xor_sync(ALL, lane, 8, 8) == (lane & 8 ? lane - 8 : lane));
    CHECK(__shfl_sync(ALL, lane, -1) == 31);
    CHECK(__ballot_sync(ALL, lane % 2) == 0xaaaaaaaa);
    CHECK(__any_sync(ALL, lane == 7) && !__all_sync(ALL, lane != 7));
    CHECK(__match_any_sync(ALL, lane / 8) == 0xffu << lane / 8 * 8);
#if __CUDA_ARCH__ >= 800 || defined WARPLAB_EMULATED
    CHECK(__reduce_add_sync(ALL, lane) == 496);
#else
    CHECK(__any_sync(ALL, lane));
#endif
    unsigned low = __ballot_sync(ALL, lane < 5);
    if (lane < 5) {
        unsigned active = __activemask();
        CHECK(active >> lane & 1 && !(active & ~low));
        CHECK(__shfl_sync(low, lane + 1, 4) == 5);
    } else {
        CHECK(__ballot_sync(~low, lane == 9) == 1u << 9);
    }
    __shared__ int passed[128];
    passed[threadIdx.x] = lane;
    __syncwarp();
    CHECK(passed[threadIdx.x ^ 1] == (lane ^ 1));
}

namespace cg = cooperative_groups;

// It lacks __device__, which neither device minds.
int passed_on(cg::thread_group group, int *slots, int value) {
    slots[group.thread_rank()] = value;
    group.sync();
    return slots[group.size() - 1 - group.thread_rank()];
}

__global__ void groups(int *report, int *) {
    __shared__ int slots[128], more[128];
    cg::thread_block block = cg::this_thread_block();
    cg::thread_block_tile<8> tile = cg::tiled_partition<8>(block);
    int t = thread_number(), rank = tile.thread_rank();
    CHECK(cg::this_grid().thread_rank() == blockIdx.x * 128 + t);
    CHECK(rank == t % 8 && tile.meta_group_rank() == t / 8);
    CHECK(tile.meta_group_size() == 16 && block.size() == 128);
    CHECK(passed_on(block, slots, t) == 127 - t);
    CHECK(passed_on(tile, more + t - rank, t) == (t ^ 7));
    CHECK(tile.shfl(t, 2) == t - rank + 2);
    CHECK(tile.shfl_xor(t, 1) == (t ^ 1));
    CHECK(tile.shfl_down(t, 3) == (rank < 5 ? t + 3 : t));
    CHECK(tile.shfl_up(t, 3) == (rank < 3 ? t : t - 3));
    CHECK(tile.ballot(rank == 1) == 2 && tile.any(rank == 7));
    CHECK(cg::reduce(tile, rank + 0.5f, cg::plus<float>()) == 32);
    CHECK(cg::reduce(tile, t, cg::greater<int>()) == (t | 7));
    CHECK(cg::exclusive_scan(tile, 2) == 2 * rank);
    if (t % 2) {
        cg::coalesced_group active = cg::coalesced_threads();
        CHECK(cg::inclusive_scan(active, 1) == active.thread_rank() + 1);
    }
    cg::sync(block);
}

extern __shared__ __align__(16) unsigned char raw_bytes[];

namespace lesson {
template <typename T> struct Shared {
    __device__ operator T *() {
        extern __shared__ int in_a_method[]; /* extern __shared__ */
        return (T *)in_a_method;
    }
};
template <int N> __device__ double mirror(int t) {
    extern __shared__ double in_a_template[];
    return in_a_template[N - 1 - t];
}
} // namespace lesson

__global__ void dynamic_shared(int *report, int *) {
    // clang-format off
    __shared__ extern volatile
        double rows[][8], again[];
    // clang-format on
    static __shared__ short own[128];
    int t = threadIdx.x;
    double *values = lesson::Shared<double>();
    values[t] = t + 0.25;
    own[t] = -t;
    __syncthreads();
    CHECK(lesson::mirror<128>(t) == 127.25 - t);
    CHECK(rows[t / 8][t % 8] == t + 0.25 && again[5] == 5.25);
    CHECK(((double *)raw_bytes)[3] == 3.25 && own[127 - t] == t - 127);
}

__constant__ float weights[3] = {0.25f, 0.5f, 0.25f};
__device__ __constant__ const int primes[] = {2, 3, 5, 7};
__device__ int lock, guarded;

__global__ void atomics(int *report, int *global) {
    __shared__ int bins[4], most;
    __shared__ unsigned ticket;
    __shared__ float sum;
    int t = threadIdx.x;
    if (t < 4)
        bins[t] = 0;
    if (t == 0)
        most = -1, ticket = 0, sum = 0;
    __syncthreads();
    atomicAdd(&bins[t % 4], primes[t % 4]);
    atomicMax(&most, t);
    atomicInc(&ticket, 99);
    atomicAdd(&sum, weights[1]);
    atomicOr((unsigned *)&global[blockIdx.x], 1u << t % 31);
    __threadfence();
    __syncthreads();
    CHECK(bins[3] == 32 * 7 && most == 127 && ticket == 28 && sum == 64);
    CHECK(__ldcg(&global[blockIdx.x]) == INT_MAX);
    if (t == 0) {
        while (atomicCAS(&lock, 0, 1) != 0)
            __nanosleep(20);
        CHECK(atomicAdd(&guarded, 1) == 0 && atomicSub(&guarded, 1) == 1);
        __threadfence();
        atomicExch(&lock, 0);
    }
}

struct Pair {
    double value;
    int index;
};
__device__ __noinline__ int paths(int n, const uint3 &index) {
    return n < 2 ? 1 + index.y : paths(n - 1, index) + paths(n - 2, index);
}
__device__ __forceinline__ float4 operator+(float4 a, const float4 &b) {
    return make_float4(a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w);
}

template <class T> __global__ void types(int *report, T *__restrict__ out) {
    int t = blockIdx.x * blockDim.x + threadIdx.x;
    float4 *vectors = reinterpret_cast<float4 *>(out);
    __stcg(&vectors[t], make_float4(t, 1, 2, 3));
    float4 twice = vectors[t] + __ldcs(&vectors[t]);
    CHECK(twice.x == 2 * t && twice.w == 6);
    CHECK(alignof(double2) == 16 && sizeof(uchar4) == 4);
    __shared__ Pair pairs[128];
    pairs[threadIdx.x].value = 1.5;
    pairs[threadIdx.x].index = threadIdx.x;
    __syncthreads();
    Pair other = pairs[127 - threadIdx.x];
    CHECK(other.index + threadIdx.x == 127);
    auto square = [&](int64_t n) { return n * n; };
    CHECK(square(1 << 20) == (size_t)1 << 40 &&
          paths(t % 2 + 4, threadIdx) > 4);
    uint32_t bits;
    memcpy(&bits, &twice.y, sizeof bits);
    CHECK(bits == 0x40000000);
    assert(out != NULL);
    if (t == 5)
        printf("thread %d has %.1f\n", t, twice.x);
}

__global__ void mathematics(int *report, int *zeros) {
    int zero = zeros[0];
    float two = zero + 2, s, c;
    CHECK(sizeof sqrt(two) == 4 && sizeof sqrt(2.0) == 8);
    CHECK(fabsf(rsqrtf(two) * std::sqrt(two) - 1) < 4 * FLT_EPSILON);
    CHECK(fabs(__expf(__logf(two)) - pow(two, 1.f)) < 1e-5);
    CHECK(abs(-two) == 2 && abs(zero - 3) == 3 && __fdividef(1, two) < 1);
    sincosf(M_PI / 6 + zero, &s, &c);
    CHECK(fabs(s - 0.5f) < 1e-6 && sinpi(two + 0.5) == 1 && !cospi(0.5));
    CHECK(min(zero, 1u) == 0 && max(two, 2.5) == 2.5 && fminf(two, NAN));
    CHECK(std::max(zero, -1) == 0 && isinf(INFINITY) && isnan(NAN + two));
    CHECK(FLT_MAX == std::numeric_limits<float>::max() && -INFINITY < two);
    CHECK(__popc(zero + 255) == 8 && __ffs(zero + 8) == 4);
    CHECK(__clz(zero) == 32 && __brev(zero + 6) == 0x60000000);
    CHECK(__float_as_int(two) == 1 << 30 && __int_as_float(1 << 30) == 2);
    CHECK(__hiloint2double(__double2hiint(two), zero) == 2);
    CHECK(__float2int_rn(two + 0.5f) == 2 && __float2int_rd(-0.5f) == -1);
    CHECK(__float2int_rz(two * 1e20f) == INT_MAX);
    CHECK(__umulhi(zero + (1u << 31), 6) == 3 && __mul24(zero - 2, 3) < 0);
    CHECK(__byte_perm(0x33221100 + zero, 0x77665544, 0x4715) == 0x44771155);
    float x = 1 + two * FLT_EPSILON;
    CHECK(fmaf(x, x, -__fmul_rn(x, x)) > 0 && __saturatef(two) == 1);
    cuDoubleComplex i = make_cuDoubleComplex(zero, 1);
    CHECK(cuCreal(cuCmul(i, cuConj(i))) == 1);
}

// A GPU counts threads that have ended as arrived.
__global__ void early_exit(int *report, int *) {
    __shared__ int value;
    if (threadIdx.x >= 40)
        return;
    if (threadIdx.x == 39)
        value = 7;
    __syncthreads();
    CHECK(value == 7);
}
