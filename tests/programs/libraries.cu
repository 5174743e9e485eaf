// cuBLAS, cuRAND, CUB, libcu++ and inline PTX. It prints the same with
// nvcc and NVIDIA's libraries on a card: `done`.
#include "expect.cuh"
#include <cmath>
#include <cooperative_groups.h>
#include <cub/cub.cuh>
#include <cublas_v2.h>
#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/pipeline>
#include <cuda_pipeline.h>
#include <curand_kernel.h>

#pragma nv_diag_suppress static_var_with_dynamic_init
using std::vector;

template <class T> T *upload(const vector<T> &values) {
    T *made = zeros<T>(values.size());
    cudaMemcpy(made, values.data(), values.size() * sizeof(T),
               cudaMemcpyHostToDevice);
    return made;
}
bool near(double a, double b) { return fabs(a - b) < 1e-5; }

void blas() {
    cublasHandle_t h;
    cublasCreate(&h);
    // By columns: a is 2 x 3 and b is 3 x 2.
    float *a = upload<float>({1, 2, 3, 4, 5, 6}),
          *c = upload<float>({1, 1, 1, 1, 1, 1, 1, 1, 1});
    float *b = upload<float>({1, 0, -1, 2, -7, 0}), two = 2, one = 1,
          zero = 0, sum, got[4];
    cublasSgemm(h, CUBLAS_OP_N, CUBLAS_OP_N, 2, 2, 3, &two, a, 2, b, 3,
                &one, c, 3);
    cublasGetMatrix(2, 2, sizeof(float), c, 3, got, 2);
    EXPECT(got[0] == -7 && got[1] == -7 && got[2] == -37 && got[3] == -47 &&
           fetch(c + 2) == 1);
    cublasGemmEx(h, CUBLAS_OP_T, CUBLAS_OP_T, 3, 3, 2, &one, a, CUDA_R_32F,
                 2, b, CUDA_R_32F, 3, &zero, c, CUDA_R_32F, 3,
                 CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
    EXPECT(fetch(c + 1) == 11 && fetch(c + 5) == -42 && fetch(c + 6) == -1);
    cublasSgemmStridedBatched(h, CUBLAS_OP_N, CUBLAS_OP_N, 1, 1, 3, &one, a,
                              1, 3, b, 3, 3, &zero, c, 1, 1, 2);
    EXPECT(fetch(c) == -2 && fetch(c + 1) == -27);
    cublasSgemv(h, CUBLAS_OP_T, 2, 3, &one, a, 2, b, 2, &zero, c, -1);
    EXPECT(fetch(c) == -1 && fetch(c + 2) == -1);
    cublasSgeam(h, CUBLAS_OP_T, CUBLAS_OP_N, 3, 2, &one, a, 2, &two, b, 3,
                c, 3);
    EXPECT(fetch(c + 1) == 3 && fetch(c + 4) == -10);
    int largest;
    cublasIsamax(h, 6, b, 1, &largest);
    cublasSaxpy(h, 3, &two, a, 2, b, 1);
    cublasSdot(h, 3, a, 1, b, 1, &sum);
    EXPECT(largest == 5 && sum == 42);
    cublasSnrm2(h, 2, a + 2, 1, &sum);
    EXPECT(near(sum, 5));
    cublasDestroy(h);
}

template <class State> __global__ void draw(double *out) {
    State s;
    curand_init(0x123456789ab, 1000003, 77, &s);
    out[0] = curand(&s);
    out[1] = curand_uniform(&s);
    out[2] = curand_uniform_double(&s);
    out[3] = curand_normal(&s);
    out[4] = curand_normal(&s);
    out[5] = curand_normal_double(&s);
    skipahead(1ULL << 40, &s);
    out[6] = curand(&s);
}

template <class State> void expect_draws(vector<double> wanted) {
    double *out = zeros<double>(wanted.size());
    ONE_THREAD(draw<State>, out);
    for (size_t i = 0; i < wanted.size(); i++)
        EXPECT(near(fetch(out + i), wanted[i]));
}

void random_numbers() {
    expect_draws<curandState>({600623879, 0.227108, 0.574998, -0.389290,
                               -1.322149, 0.444611, 4168576279.0});
    expect_draws<curandStatePhilox4_32_10_t>(
        {1903995997.0, 0.999475, 0.886185, -0.164150, -0.448388, -0.580328,
         3498872556.0});
    curandGenerator_t g;
    curandCreateGenerator(&g, CURAND_RNG_PSEUDO_DEFAULT);
    curandSetPseudoRandomGeneratorSeed(g, 7);
    curandSetGeneratorOffset(g, 4100);
    float *x = zeros<float>(9000);
    curandGenerateUniform(g, x, 9000);
    EXPECT(near(fetch(x + 8999), 0.766623));
    curandGenerateNormal(g, x, 9000, 1, 2);
    EXPECT(near(fetch(x + 8999), -0.735403));
    EXPECT(curandGenerateNormal(g, x, 3, 0, 1) ==
           CURAND_STATUS_LENGTH_NOT_MULTIPLE);
    curandDestroyGenerator(g);
}

enum { THREADS = 96, ITEMS = 2 };

struct Larger {
    __device__ int operator()(int a, int b) const { return max(a, b); }
};
struct Running {
    int total;
    __device__ int operator()(int more) { return (total += more) - more; }
};

// x[i] is i.
__global__ void collectives(const int *x, int *y) {
    typedef cub::BlockLoad<int, THREADS, ITEMS,
                           cub::BLOCK_LOAD_WARP_TRANSPOSE>
        Load;
    typedef cub::BlockStore<int, THREADS, ITEMS, cub::BLOCK_STORE_TRANSPOSE>
        Store;
    typedef cub::BlockScan<int, THREADS> Scan;
    __shared__ union {
        Load::TempStorage load;
        Store::TempStorage store;
        Scan::TempStorage scan;
    } room;
    __shared__ cub::WarpReduce<int, 8>::TempStorage parts[THREADS / 8];
    __shared__ cub::WarpScan<int>::TempStorage warps[THREADS / 32];
    int t = threadIdx.x, items[ITEMS], total, before;
    Load(room.load).Load(x, items, 191, -190);
    EXPECT(items[0] == 2 * t && items[1] == (t < 95 ? 2 * t + 1 : -190));
    __syncthreads();
    Scan(room.scan).InclusiveSum(items, items, total);
    EXPECT(total == 189 * 95 && items[0] == t * (2 * t + 1));
    __syncthreads();
    Store(room.store).Store(y, items, 190);
    __syncthreads();
    Running running = {1000};
    Scan(room.scan).ExclusiveSum(2, before, running);
    EXPECT(before == 1000 + 2 * t && (t > 0 || running.total == 1192));
    __syncthreads();
    Scan(room.scan).ExclusiveScan(t % 50, before, 7, Larger());
    EXPECT(before == min(max(t - 1, 7), 49));
    total = cub::BlockReduce<int, THREADS>().Sum(t, 41);
    EXPECT(t > 0 || total == 820);
    total = cub::WarpReduce<int, 8>(parts[t / 8]).Reduce(t, Larger());
    EXPECT(t % 8 || total == t + 7);
    cub::WarpScan<int>(warps[t / 32]).ExclusiveSum(3, before);
    EXPECT(before == t % 32 * 3);
}

__global__ void stages(const int *x, int *y) {
    auto block = cooperative_groups::this_thread_block();
    __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
    __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2>
        state;
    __shared__ alignas(16) int tiles[2][THREADS];
    int t = threadIdx.x, other = THREADS - 1 - t, sum = 0;
    if (t == 0)
        init(&barrier, THREADS);
    block.sync();
    cuda::memcpy_async(block, tiles[0], x, sizeof tiles[0], barrier);
    barrier.arrive_and_wait();
    EXPECT(tiles[0][other] == other);
    barrier.wait(barrier.arrive());

    auto pipeline = cuda::make_pipeline(block, &state);
    for (int round = 0; round < 5; round++) {
        if (round < 4) {
            pipeline.producer_acquire();
            cuda::memcpy_async(block, tiles[round % 2], x + 4 * round,
                               sizeof tiles[0], pipeline);
            pipeline.producer_commit();
        }
        if (round > 0) {
            pipeline.consumer_wait();
            sum += tiles[(round - 1) % 2][other];
            pipeline.consumer_release();
        }
    }
    EXPECT(sum == 4 * other + 24);
    block.sync();
    __pipeline_memcpy_async(&tiles[0][t], x + other, sizeof(int));
    __pipeline_commit();
    __pipeline_wait_prior(0);
    cuda::atomic_ref<int, cuda::thread_scope_device>(*y).fetch_add(
        tiles[0][t], cuda::memory_order_relaxed);
}

// %0 is the result, and x, y and z are the other operands.
#define PTX(T, kind, text, x, y, z, wanted)                                \
    {                                                                      \
        T r = 0, a = x, b = y, c = z;                                      \
        asm volatile(text : "+" kind(r) : kind(a), kind(b), kind(c));      \
        EXPECT(fabs((double)r - (wanted)) < 1e-3);                         \
    }
#define INTEGER(...) PTX(int, "r", __VA_ARGS__)
#define REAL(...) PTX(float, "f", __VA_ARGS__)

__global__ void arithmetic(int *y) {
    INTEGER("add.s32 %0, %1, -3; sub.s32 %0, %0, %2;", 9, 2, 0, 4)
    INTEGER("mul.lo.s32 %0, %1, %2; mad.lo.s32 %0, %0, %2, %3;", 3, -2, 1,
            13)
    INTEGER("div.s32 %0, %1, %2; rem.s32 %0, %0, %3;", -50, 3, 7, -2)
    INTEGER("neg.s32 %0, %1; max.s32 %0, %0, %2; abs.s32 %0, %0;", 9, -4, 0,
            4)
    INTEGER("min.u32 %0, %1, %2;", -1, 6, 0, 6)
    INTEGER("and.b32 %0, %1, 0xe; or.b32 %0, %0, %2; xor.b32 %0, %0, %3; "
            "not.b32 %0, %0;",
            7, 8, 3, -14)
    INTEGER("shl.b32 %0, %1, %2; shr.s32 %0, %0, %3;", 3, 30, 40, -1)
    INTEGER("shl.b32 %0, %1, %2;", 3, 32, 0, 0)
    INTEGER("brev.b32 %0, %1; clz.b32 %0, %0;", 24, 0, 0, 3)
    INTEGER("popc.b32 %0, %1;", -1, 0, 0, 32)
    INTEGER("bfe.s32 %0, %1, %2, %3;", 0xe0, 4, 4, -2)
    INTEGER("lop3.b32 %0, %1, %2, %3, 0xea;", 12, 10, 1, 9)
    INTEGER("{ .reg .pred p, q; setp.ge.s32 p, %1, %2; not.pred q, p; "
            "selp.s32 %0, %2, %3, q; }",
            -1, 2, 5, 2)
    INTEGER("{ .reg .s64 w; mul.wide.s32 w, %1, %2; shr.s64 w, w, 31; "
            "cvt.s32.s64 %0, w; }",
            -65536, 1 << 20, 0, -32)
    INTEGER("{ .reg .f32 f; cvt.rn.f32.s32 f, %1; div.rn.f32 f, f, 2.0; "
            "cvt.rmi.s32.f32 %0, f; }",
            -5, 0, 0, -3)
    INTEGER("mov.u32 %0, %%ntid.x; activemask.b32 %0; membar.gl; "
            "bar.warp.sync 1;",
            0, 0, 0, 1)
    REAL("sqrt.rn.f32 %0, %1; rsqrt.approx.f32 %0, %0; rcp.rn.f32 %0, %0;",
         81, 0, 0, 3)
    REAL("lg2.approx.f32 %0, %1; sin.approx.f32 %0, %0;", 4, 0, 0, 0.909297)
    REAL("cos.approx.f32 %0, %1; tanh.approx.f32 %0, %0;", 0, 0, 0,
         0.761594)
    REAL("cvt.rni.f32.f32 %0, %1;", 2.5f, 0, 0, 2)
    int old;
    asm volatile(
        "st.release.gpu.global.s32 [%1], 5; red.global.add.s32 [%1], 2;"
        "atom.global.add.s32 %0, [%1], 1; st.volatile.global.s32 [%1+4], "
        "%0;"
        "prefetch.global.L2 [%1]; ld.acquire.gpu.global.s32 %0, [%1];"
        : "=r"(old)
        : "l"(y)
        : "memory");
    EXPECT(old == 8 && y[1] == 7);
}

__global__ void ptx(const int *x, int *y) {
    __shared__ alignas(16) int tile[8];
    unsigned lane, below, high, sm, sms, field;
    asm("mov.u32 %0, %%laneid;" : "=r"(lane));
    asm volatile("mov.u32 %0, %%lanemask_lt;\n\t"
                 "mov.u32 %1, %%smid; mov.u32 %2, %%nsmid;"
                 : "=r"(below), "=r"(sm), "=r"(sms));
    EXPECT(lane == threadIdx.x % 32 && __popc(below) == lane && sm < sms);
    asm("mul.hi.u32 %0, %1, %2;" : "=r"(high) : "r"(lane << 27), "n"(64));
    asm("bfe.u32 %0, %1, 4, 8;" : "=r"(field) : "r"(0xabcde + lane / 32));
    EXPECT(high == 2 * lane && field == 0xcd);
    float f = 3;
    asm("{ .reg .pred p; setp.lt.u32 p, %1, 5; @p fma.rn.f32 %0, %0, "
        "0f40000000, 1.0;"
        "@!p ex2.approx.ftz.f32 %0, %0; }"
        : "+f"(f)
        : "r"(lane));
    EXPECT(fabsf(f - (lane < 5 ? 7 : 8)) < 1e-4f);
    unsigned place = __cvta_generic_to_shared(tile + 4 * threadIdx.x);
    if (threadIdx.x < 2)
        asm volatile(
            "cp.async.cg.shared.global.L2::128B [%0], [%1], 16, %2;" ::"r"(
                place),
            "l"(x + 8), "r"(16 - 8 * threadIdx.x));
    asm volatile("cp.async.wait_all; bar.sync 0;" ::: "memory");
    int4 v;
    asm volatile("ld.shared.v4.s32 {%0, %1, %2, %3}, [%4+16];"
                 : "=r"(v.x), "=r"(v.y), "=r"(v.z), "=r"(v.w)
                 : "r"(place - 16 * threadIdx.x));
    EXPECT(tile[3] == 11 && v.y == 9 && v.z == 0);
    asm volatile(
        "st.global.v2.s32 [%0], {%1, -4};" ::"l"(y + 2 * threadIdx.x),
        "r"(v.x));
}

int main(int count, char **) {
    vector<int> numbers;
    for (int i = 0; i < THREADS * ITEMS; i++)
        numbers.push_back(i);
    int *x = upload(numbers), *y = zeros<int>(numbers.size());
    size_t bytes;
    cub::DeviceScan::ExclusiveSum(nullptr, bytes, x, y, 192);
    char *room = zeros<char>(bytes + 4096);
    if (count > 1) {
        using cub::DeviceScan;
        DeviceScan::InclusiveSum(room, bytes, x, y + 1, 192); // too-long
        cub::DeviceReduce::Max(room, bytes, numbers.data(), y, 192);
        return 0;
    }
    cub::DeviceScan::ExclusiveSum(room, bytes, x, y, 192);
    cub::DeviceReduce::Sum(room, bytes += 4096, x, y, 101);
    EXPECT(fetch(y) == 5050 && fetch(y + 101) == 5050);
    collectives<<<1, THREADS>>>(x, y);
    EXPECT(fetch(y + 100) == 5050 && fetch(y + 190) == 189 * 95);
    stages<<<2, THREADS>>>(x, y);
    EXPECT(fetch(y) == 95 * 96);
    ptx<<<1, 64>>>(x, y);
    EXPECT(fetch(y + 126) == 8 && fetch(y + 127) == -4);
    ONE_THREAD(arithmetic, y);
    blas();
    random_numbers();
    puts(cudaDeviceSynchronize() ? "failed" : "done");
}
