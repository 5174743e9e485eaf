// Cooperative groups and shared classes. These check themselves as the
// kernels of student.cu do, in blocks of 128 threads.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#define CHECK(truth)                                                       \
    ((truth) ? atomicAdd(&report[0], 1) : atomicExch(&report[1], __LINE__))

namespace cg = cooperative_groups;

struct Best {
    double value;
    short index;
    char name[9];
};

template <unsigned N>
__device__ int last_of(cg::thread_block_tile<N> tile, int value) {
    return tile.shfl(value, N - 1);
}

__global__ void tiles(int *report, int *) {
    auto warp = cg::tiled_partition<32>(cg::this_thread_block());
    auto four = cg::tiled_partition<4>(warp);
    int t = threadIdx.x, lane = t % 32, same = 0;
    CHECK(four.meta_group_rank() == lane / 4 &&
          four.meta_group_size() == 8);
    CHECK(last_of<4>(four, t) == (t | 3));
    float2 pair = warp.shfl_xor(make_float2(t, -t), 3);
    CHECK(pair.x == (t ^ 3) && pair.y == -pair.x);
    Best best = cg::reduce(
        warp, Best{-fabs(lane - 9.0), (short)t, "12345678"},
        [](Best a, Best b) { return a.value > b.value ? a : b; });
    CHECK(best.index == t - lane + 9 && best.name[7] == '8');
    CHECK(four.shfl_up((char)lane, 1) == lane - (t % 4 > 0));
    CHECK(four.match_any(t / 2) == (t & 2 ? 12 : 3));
    CHECK(four.match_all(t / 4, same) == 15 && same);
    CHECK(cg::inclusive_scan(four, t, cg::less<int>()) == t - t % 4);
    CHECK(cg::this_thread().size() == 1 && cg::thread_rank(four) == t % 4);
    CHECK(cg::invoke_one_broadcast(
              four, [](int a) { return a; }, t / 4) == t / 4);
    cg::invoke_one(warp, [&] { CHECK(cg::group_size(warp) == 32); });
    cg::grid_group grid = cg::this_grid();
    CHECK(grid.thread_rank() == grid.thread_index().x);
}

__global__ void partitions(int *report, int *) {
    cg::thread_block block = cg::this_thread_block();
    auto warp = cg::tiled_partition<32>(block);
    int t = threadIdx.x, lane = t % 32;
    cg::coalesced_group half = cg::binary_partition(warp, lane % 2);
    CHECK(half.meta_group_rank() == lane % 2 &&
          half.meta_group_size() == 2);
    cg::coalesced_group tile = cg::tiled_partition(half, 4);
    CHECK(tile.thread_rank() == lane / 2 % 4 && tile.size() == 4);
    CHECK(tile.meta_group_rank() == lane / 8 &&
          tile.meta_group_size() == 4);
    CHECK(tile.shfl(make_double2(0, t), 1).y == (t & ~6) + 2);
    CHECK(tile.match_any(lane / 4) == (lane & 4 ? 12 : 3));
    auto third = cg::labeled_partition(warp, 7 - lane % 3);
    CHECK(third.meta_group_rank() == lane % 3 &&
          third.meta_group_size() == 3);
    CHECK(cg::reduce(third, 1, cg::plus<int>()) ==
          (lane % 3 < 2 ? 11 : 10));
    CHECK(cg::exclusive_scan(third, 1) == lane / 3);
    cg::thread_group eight = cg::tiled_partition(block, 8);
    eight.sync();
    CHECK(eight.thread_rank() == t % 8 && eight.size() == 8);
}

__global__ void wide_tiles(int *report, int *) {
    __shared__ cg::block_tile_memory<128> memory;
    __shared__ int slots[128];
    auto tile = cg::tiled_partition<64>(cg::this_thread_block(memory));
    int t = threadIdx.x, rank = tile.thread_rank();
    // The two tiles wait for different numbers of times.
    for (int round = 0; round <= tile.meta_group_rank(); round++) {
        slots[t] = t + round;
        tile.sync();
        CHECK(slots[t ^ 63] == (t ^ 63) + round);
        tile.sync();
    }
    CHECK(cg::reduce(tile, rank + 0.5, cg::plus<double>()) == 2048);
    CHECK(cg::inclusive_scan(tile, 2) == 2 * rank + 2);
    CHECK(cg::exclusive_scan(tile, 2) == 2 * rank);
    CHECK(tile.shfl(t, 40) == t - rank + 40);
    CHECK(!tile.any(t == 70) == (t < 64));
    CHECK(!tile.all(t != 5) == (t < 64));
}

__device__ int numbers[200] = {1, 2, 3, 4, 5};

__global__ void copies(int *report, int *) {
    __shared__ int whole[200], part[3];
    cg::thread_block block = cg::this_thread_block();
    cg::memcpy_async(block, whole, numbers, sizeof whole);
    cg::memcpy_async(block, part, 3, numbers + 1, 199);
    cg::wait(block);
    CHECK(whole[4] == 5 && whole[199] == 0 && part[2] == 4);
}

template <class T> struct Sum {
    T value;
    __device__ Sum() {}
    __device__ Sum(T value) : value(value) {}
    __device__ ~Sum() {}
};
struct Plain {
    Sum<int> inner;
    Plain() = default;
};
__shared__ Sum<int> outside[128], also_outside;
__device__ Sum<int> in_global_memory[2];

#define SHARED_ROWS(Type, name) static __shared__ Type name[2][64]
template <class T> __device__ T mirrored(T value) {
    SHARED_ROWS(Sum<T>, own);
    own[threadIdx.x / 64][threadIdx.x % 64] = value;
    __syncthreads();
    return own[1 - threadIdx.x / 64][63 - threadIdx.x % 64].value;
}

__global__ void shared_classes(int *report, int *) {
    __shared__ alignas(16) Plain plain[128], one;
    extern __shared__ Sum<int> dynamic[];
    int t = threadIdx.x;
    plain[t].inner = outside[t] = dynamic[t] = t;
    if (t == 77)
        one.inner = also_outside = 5;
    CHECK(mirrored(t + 0.5) == 127.5 - t);
    CHECK(plain[t ^ 64].inner.value == (t ^ 64) && one.inner.value == 5);
    CHECK(outside[t ^ 64].value == (t ^ 64) && also_outside.value == 5);
    auto at = [=](int i) { return dynamic[i].value; };
    CHECK(at(t ^ 64) == (t ^ 64) && !in_global_memory[1].value);
}
