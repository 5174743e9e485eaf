// The ways to write and launch a kernel. It goes with elsewhere.cu and
// a file of C.
#include "expect.cuh"
#include <cooperative_groups.h>
#include <cuda_fp16.h>
#include <string>
#include <thread>

extern "C" int plain_c(void);
__global__ void from_elsewhere(int *out);
__device__ int twice(int x);
extern __device__ int elsewhere_count;

namespace space {
template <int SIZE, class... T>
__global__ void __launch_bounds__(SIZE) sum(int *out, T... terms) {
    *out = (SIZE + ... + terms);
}
} // namespace space

__global__ void odd(int *out, float, int (*rows)[2], unsigned = 1,
                    const std::pair<int, int> more = {3, 4}) {
    *out = rows[1][0] + more.second + twice(elsewhere_count);
}
__global__ void overloaded(int *out) { *out = 1; }
void __global__ overloaded(float *out) { *out = 2; }
template <class F> static __global__ void apply(int *out, F f) {
    out[threadIdx.x] = f(threadIdx.x);
}

__host__ __device__ int side() {
#ifdef __CUDA_ARCH__
    return __CUDA_ARCH__;
#else
    return -1;
#endif
}
__global__ void which_side(int *out) { *out = side(); }

// Only the threads from `first` on come to the barrier.
__global__ void reverse(int *out, unsigned first) {
    extern __shared__ int held[];
    unsigned t = threadIdx.x + blockDim.x * (threadIdx.y + 3 * threadIdx.z);
    out += 105 * blockIdx.x;
    out[t]++;
    if (t < first)
        return;
    held[t] = t;
    __syncthreads();
    out[t] += held[104 + first - t];
}

// No thread waits before some in the middle of a late block.
__global__ void waits_late(int *out) {
    int block = blockIdx.x + gridDim.x * blockIdx.y;
    if (block % 500 == 499 && threadIdx.y == 1)
        __syncwarp(0b1100);
    atomicAdd(out + 2 * threadIdx.y + threadIdx.x, block + 1);
}

__global__ void scan_in_step(int *out) {
    __shared__ volatile int sums[32];
    sums[threadIdx.x] = 1;
    for (int step = 1; step < 32; step *= 2)
        if (threadIdx.x >= step)
            sums[threadIdx.x] += sums[threadIdx.x - step];
    out[threadIdx.x] = sums[threadIdx.x];
}

__global__ void rotate(int *cells, int rounds) {
    __shared__ int own;
    auto grid = cooperative_groups::this_grid();
    int t = grid.thread_rank(), value = t;
    if (threadIdx.x == 0)
        own = blockIdx.x;
    for (int round = 0; round < rounds; round++) {
        cells[t] = value;
        grid.sync();
        value = cells[(t + blockDim.x) % grid.size()];
        grid.sync();
    }
    cells[t] = value + 1000 * own;
}

__global__ void use_heap(int *out) {
    int *own = new int[4], *other = (int *)malloc(sizeof(int));
    own[3] = *other = threadIdx.x;
    __syncthreads();
    atomicAdd(out, own[3] + *other);
    delete[] own;
    free(other);
}

__global__ void parent(int *out) { set<<<1, 1>>>(out + blockIdx.x, 9); }
__global__ void greet() { printf("%s %d\n", __func__, blockIdx.x); }

int forgets_to_return(int *out) { *out = 5; }

int main(int argc, char **argv) {
    int *out = zeros<int>(2000), here;
    ONE_THREAD(set, out, 7);
    EXPECT(fetch(out) == 7);
    if (argc)
        space::sum<64> < <<1, 64>> 1 >>> (out, 1, 'a');
    EXPECT(fetch(out) == 162);
    space::sum<64><<<1, 65>>>(out);
    EXPECT(cudaGetLastError() != cudaSuccess);
    // clang-format off
    from_elsewhere << <1,
                       3 >> > (out + 2);
    // clang-format on
    odd<<<1, 1>>>(out, 0, (int(*)[2])out);
    EXPECT(fetch(out) == 11 + 4 + 6);
    void (*table[])(int *) = {overloaded};
    (*table[0])<<<1, 1>>>(out);
    overloaded<<<1, 1>>>((float *)out + 1);
    EXPECT(fetch(out) == 1 && fetch((float *)out + 1) == 2);
    apply<<<1, 4>>>(out, [=] __device__(int i) { return i + argc; });
    EXPECT(fetch(out + 3) == 3 + argc);
    which_side<<<1, 1>>>(out);
    EXPECT(fetch(out) == 900 && side() == -1);

    for (int first : {0, 40, 105}) {
        cudaMemset(out, 0, 2000 * sizeof(int));
        reverse<<<9, dim3(7, 3, 5), 105 * sizeof(int)>>>(out, first);
        for (int i = 0; i < 9 * 105; i++)
            EXPECT(fetch(out + i) ==
                   (i % 105 < first ? 1 : 105 + first - i % 105));
    }
    if (argc > 1) { // a check would report its race
        scan_in_step<<<1, 32>>>(out);
        EXPECT(fetch(out + 20) == 21 && fetch(out + 31) == 32);
    }
    cudaMemset(out, 0, 6 * sizeof(int));
    waits_late<<<dim3(70, 100), dim3(2, 3)>>>(out);
    for (int i = 0; i < 6; i++)
        EXPECT(fetch(out + i) == 7000 * 7001 / 2);
    int rounds = 3;
    void *arguments[] = {&out, &rounds};
    cudaLaunchCooperativeKernel(rotate, 10, 40, arguments);
    EXPECT(fetch(out + 1) == 121 && fetch(out + 399) == 9119);
    cudaMemset(out, 0, sizeof(int));
    use_heap<<<2, 8>>>(out);
    EXPECT(fetch(out) == 112);
    parent<<<2, 1>>>(out);
    EXPECT(fetch(out + 1) == 9);

#pragma omp parallel for num_threads(3)
    for (int i = 0; i < 6; i++)
        set<<<1, 1>>>(out + i, i);
    std::thread([=] { set<<<1, 1>>>(out + 6, 6); }).join();
    EXPECT(fetch(out + 5) == 5 && fetch(out + 6) == 6);
    forgets_to_return(&here);
    EXPECT(here == 5 && plain_c() == 132);
    EXPECT(__half_as_ushort(half(2049) + half(0.5)) == 0x6800 &&
           (float)half(1e-7) == 0x1p-23f && isinf((float)half(65520)));

    greet<<<3, 1>>>();
    printf("%s\n", (std::string(R"(<<<")") + argv[argc - 1]).c_str());
    cudaDeviceSynchronize();
    return 3;
}
