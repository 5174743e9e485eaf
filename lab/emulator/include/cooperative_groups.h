// The cooperative groups that lie within a block: the block, tiles of a warp, and its active lanes.
#pragma once
#pragma GCC system_header

namespace cooperative_groups {

EMULATOR_INLINE unsigned emulator_rank() {
    return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
}
EMULATOR_INLINE unsigned emulator_threads() { return blockDim.x * blockDim.y * blockDim.z; }

struct thread_group {
    unsigned lanes; // 0 for the whole block
    EMULATOR_INLINE void sync() const { lanes ? __syncwarp(lanes) : __syncthreads(); }
    unsigned thread_rank() const {
        return lanes ? __popc(lanes & ((1U << emulator_lane()) - 1)) : emulator_rank();
    }
    unsigned num_threads() const { return lanes ? __popc(lanes) : emulator_threads(); }
    unsigned size() const { return num_threads(); }
};

struct thread_block : thread_group {
    static EMULATOR_INLINE void sync() { __syncthreads(); }
    static dim3 group_index() { return blockIdx; }
    static dim3 thread_index() { return threadIdx; }
    static dim3 dim_threads() { return blockDim; }
    static dim3 group_dim() { return blockDim; }
};
inline thread_block this_thread_block() { return {}; }

struct coalesced_group : thread_group {
    unsigned parent_rank, parent_size;
    unsigned meta_group_rank() const { return parent_rank / size(); }
    unsigned meta_group_size() const { return (parent_size + size() - 1) / size(); }

    template <class T> EMULATOR_INLINE T shfl(T value, unsigned rank) const {
        unsigned left = lanes;
        for (rank %= size(); rank > 0; rank--)
            left &= left - 1;
        return __shfl_sync(lanes, value, __builtin_ctz(left));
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
        unsigned votes = __ballot_sync(lanes, truth), by_rank = 0;
        for (unsigned left = lanes, rank = 0; left; left &= left - 1, rank++)
            by_rank |= (votes >> __builtin_ctz(left) & 1) << rank;
        return by_rank;
    }
};
EMULATOR_INLINE coalesced_group coalesced_threads(int line = __builtin_LINE()) {
    return {{__activemask(line)}, 0, 1};
}

template <unsigned SIZE, class Parent = void> struct thread_block_tile : coalesced_group {
    static_assert(SIZE <= 32, "emulator_wide_tile");
    static constexpr unsigned num_threads() { return SIZE; }
    static constexpr unsigned size() { return SIZE; }
    template <class T> EMULATOR_INLINE T shfl_xor(T value, unsigned bits) const {
        return __shfl_xor_sync(lanes, value, bits, SIZE);
    }
};
inline coalesced_group tiled_partition(const thread_group &parent, unsigned size) {
    unsigned lanes = ~0U >> (32 - size) << (emulator_lane() & -size);
    return {{lanes}, parent.thread_rank(), parent.size()};
}
template <unsigned SIZE> thread_block_tile<SIZE> tiled_partition(const thread_group &parent) {
    return {tiled_partition(parent, SIZE)};
}

struct grid_group {
    static unsigned long long block_rank() {
        return blockIdx.x + gridDim.x * (blockIdx.y + 1ULL * gridDim.y * blockIdx.z);
    }
    static unsigned long long num_blocks() { return 1ULL * gridDim.x * gridDim.y * gridDim.z; }
    static unsigned long long thread_rank() {
        return block_rank() * emulator_threads() + emulator_rank();
    }
    static unsigned long long num_threads() { return num_blocks() * emulator_threads(); }
    static unsigned long long size() { return num_threads(); }
    static void sync() = delete;
};
inline grid_group this_grid() { return {}; }

template <class Group> EMULATOR_INLINE void sync(const Group &group) { group.sync(); }

} // namespace cooperative_groups
