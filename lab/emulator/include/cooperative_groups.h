// The cooperative groups that lie within a block: the block, its tiles, and a warp's active lanes.
#pragma once
#pragma GCC system_header

namespace cooperative_groups {

EMULATOR_INLINE unsigned emulator_rank() {
    return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
}
EMULATOR_INLINE unsigned emulator_threads() { return blockDim.x * blockDim.y * blockDim.z; }
EMULATOR_INLINE unsigned long long emulator_blocks() {
    return 1ULL * gridDim.x * gridDim.y * gridDim.z;
}
EMULATOR_INLINE unsigned long long emulator_block_rank() {
    return blockIdx.x + gridDim.x * (blockIdx.y + 1ULL * gridDim.y * blockIdx.z);
}

// With no loop, so that the compiler still sees which words are constants.
template <unsigned First, unsigned Count, class Shuffle>
EMULATOR_INLINE void emulator_shuffle_words(unsigned (&words)[Count], Shuffle shuffle) {
    words[First] = shuffle(words[First]);
    if constexpr (First + 1 < Count)
        emulator_shuffle_words<First + 1>(words, shuffle);
}

// Applies a shuffle to a plain number, or to each word of anything else.
template <class T, class Shuffle> EMULATOR_INLINE T emulator_shuffled(T value, Shuffle shuffle) {
    static_assert(__is_trivially_copyable(T) && sizeof(T) <= 32,
                  "a group shuffles only trivially copyable types of up to 32 bytes");
    if constexpr (__is_same(T, int) || __is_same(T, float) || __is_same(T, double)) {
        return shuffle(value);
    } else {
        unsigned words[(sizeof(T) + 3) / 4] = {};
        __builtin_memcpy(words, &value, sizeof(T));
        emulator_shuffle_words<0>(words, shuffle);
        __builtin_memcpy((void *)&value, words, sizeof(T));
        return value;
    }
}

EMULATOR_INLINE void emulator_sync_grid() {
    __syncthreads();
    if (emulator_rank() == 0)
        emulator_grid_wait();
    __syncthreads();
}

// Any group can be passed as one of these.
struct thread_group {
    unsigned lanes; // of the warp; 0 for a block or the grid
    bool is_grid;
    unsigned meta_rank, meta_size;

    EMULATOR_INLINE void sync() const {
#ifdef EMULATOR_PROGRAM
        if (is_grid)
            return emulator_sync_grid();
#endif
        if (is_grid)
            emulator_trap("the emulator cannot run a barrier across the grid", __FILE__, __LINE__);
        lanes ? __syncwarp(lanes) : __syncthreads();
    }
    unsigned long long thread_rank() const {
        if (lanes)
            return __popc(lanes & ((1U << emulator_lane()) - 1));
        return (is_grid ? emulator_block_rank() * emulator_threads() : 0) + emulator_rank();
    }
    unsigned long long num_threads() const {
        return lanes ? __popc(lanes) : (is_grid ? emulator_blocks() : 1) * emulator_threads();
    }
    unsigned long long size() const { return num_threads(); }
};

struct thread_block : thread_group {
    struct arrival_token {};
    static EMULATOR_INLINE void sync() { __syncthreads(); }
    arrival_token barrier_arrive() const { return {}; }
    EMULATOR_INLINE void barrier_wait(arrival_token &&) const { __syncthreads(); }
    static unsigned thread_rank() { return emulator_rank(); }
    static unsigned num_threads() { return emulator_threads(); }
    static unsigned size() { return emulator_threads(); }
    static dim3 group_index() { return blockIdx; }
    static dim3 thread_index() { return threadIdx; }
    static dim3 dim_threads() { return blockDim; }
    static dim3 group_dim() { return blockDim; }
};
inline thread_block this_thread_block() { return {}; }

// Cards before sm_80 need this for tiles that are wider than a warp.
template <unsigned Threads = 1024> struct block_tile_memory {};
template <unsigned Threads> thread_block this_thread_block(block_tile_memory<Threads> &) {
    return {};
}

struct grid_group : thread_group {
#ifdef EMULATOR_PROGRAM
    static EMULATOR_INLINE void sync() { emulator_sync_grid(); }
    static bool is_valid() { return true; }
#else
    static void sync() = delete;
    static bool is_valid() { return false; } // the launch is never a cooperative one
#endif
    static unsigned long long block_rank() { return emulator_block_rank(); }
    static unsigned long long num_blocks() { return emulator_blocks(); }
    static unsigned long long thread_rank() {
        return block_rank() * emulator_threads() + emulator_rank();
    }
    static unsigned long long num_threads() { return num_blocks() * emulator_threads(); }
    static unsigned long long size() { return num_threads(); }
    static dim3 block_index() { return blockIdx; }
    static dim3 dim_blocks() { return gridDim; }
    static dim3 group_dim() { return gridDim; }
    static dim3 dim_threads() {
        return {gridDim.x * blockDim.x, gridDim.y * blockDim.y, gridDim.z * blockDim.z};
    }
    static dim3 thread_index() {
        return {blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
                blockIdx.z * blockDim.z + threadIdx.z};
    }
};
inline grid_group this_grid() { return {{0, true}}; }

// Any lanes of one warp. Their ranks are in the order of the lanes.
struct coalesced_group : thread_group {
    unsigned thread_rank() const { return __popc(lanes & ((1U << emulator_lane()) - 1)); }
    unsigned num_threads() const { return __popc(lanes); }
    unsigned size() const { return __popc(lanes); }
    unsigned meta_group_rank() const { return meta_rank; }
    unsigned meta_group_size() const { return meta_size; }
    EMULATOR_INLINE void sync() const { __syncwarp(lanes); }

    template <class T> EMULATOR_INLINE T shfl(T value, int rank) const {
        unsigned lane = __builtin_ctz(emulator_from_rank(rank % size()));
        return emulator_shuffled(value, [&](auto v) { return __shfl_sync(lanes, v, lane); });
    }
    template <class T> EMULATOR_INLINE T shfl_down(T value, unsigned by) const {
        return shfl(value, thread_rank() + (thread_rank() + by < size() ? by : 0));
    }
    template <class T> EMULATOR_INLINE T shfl_up(T value, unsigned by) const {
        return shfl(value, thread_rank() - (by <= thread_rank() ? by : 0));
    }
    EMULATOR_INLINE int any(int truth) const { return __any_sync(lanes, truth); }
    EMULATOR_INLINE int all(int truth) const { return __all_sync(lanes, truth); }
    EMULATOR_INLINE unsigned ballot(int truth) const {
        return emulator_by_rank(__ballot_sync(lanes, truth));
    }
    template <class T> EMULATOR_INLINE unsigned match_any(T value) const {
        return emulator_by_rank(__match_any_sync(lanes, value));
    }
    template <class T> EMULATOR_INLINE unsigned match_all(T value, int &same) const {
        return emulator_by_rank(__match_all_sync(lanes, value, &same));
    }

    // The lanes of this rank and above.
    unsigned emulator_from_rank(unsigned rank) const {
        unsigned left = lanes;
        for (; rank > 0; rank--)
            left &= left - 1;
        return left;
    }
    unsigned emulator_by_rank(unsigned by_lane) const {
        unsigned by_rank = 0;
        for (unsigned left = lanes, rank = 0; left; left &= left - 1, rank++)
            by_rank |= (by_lane >> __builtin_ctz(left) & 1) << rank;
        return by_rank;
    }
};
EMULATOR_INLINE coalesced_group coalesced_threads(int line = __builtin_LINE()) {
    return {{__activemask(line), false, 0, 1}};
}

template <class Group> EMULATOR_INLINE void sync(const Group &group) { group.sync(); }
template <class Group> auto thread_rank(const Group &group) { return group.thread_rank(); }
template <class Group> auto group_size(const Group &group) { return group.size(); }

template <class Group, class Function, class... Argument>
void invoke_one(const Group &group, Function &&function, Argument &&...argument) {
    if (group.thread_rank() == 0)
        function(static_cast<Argument &&>(argument)...);
}
template <class Group, class Function, class... Argument>
auto invoke_one_broadcast(const Group &group, Function &&function, Argument &&...argument) {
    auto call = [&] { return function(static_cast<Argument &&>(argument)...); };
    return group.shfl(group.thread_rank() == 0 ? call() : decltype(call())(), 0);
}

} // namespace cooperative_groups

#include "cooperative_groups/emulator_tiles.h"
