// Tiles, and the other ways to partition a group.
#pragma once

namespace cooperative_groups {

// A tile within a warp.
template <unsigned Size> struct emulator_narrow_tile : thread_group {
    emulator_narrow_tile(unsigned rank, unsigned count)
        : thread_group{mask(), false, rank, count} {}
    static unsigned first_lane() { return Size == 32 ? 0 : emulator_lane() & -Size; }
    static unsigned mask() { return ~0U >> (32 - Size) << first_lane(); }
    static EMULATOR_INLINE void sync() { __syncwarp(mask()); }

#define EMULATOR_TILE_SHUFFLE(name)                                                                \
    template <class T> EMULATOR_INLINE T name(T value, unsigned by) const {                        \
        return emulator_shuffled(                                                                  \
            value, [=](auto v) __attribute__((always_inline)) {                                    \
                return __##name##_sync(mask(), v, by, Size, true);                                 \
            });                                                                                    \
    }
    EMULATOR_TILE_SHUFFLE(shfl)
    EMULATOR_TILE_SHUFFLE(shfl_down)
    EMULATOR_TILE_SHUFFLE(shfl_up)
    EMULATOR_TILE_SHUFFLE(shfl_xor)

    EMULATOR_INLINE int any(int truth) const { return __any_sync(mask(), truth); }
    EMULATOR_INLINE int all(int truth) const { return __all_sync(mask(), truth); }
    EMULATOR_INLINE unsigned ballot(int truth) const {
        return __ballot_sync(mask(), truth) >> first_lane();
    }
    template <class T> EMULATOR_INLINE unsigned match_any(T value) const {
        return __match_any_sync(mask(), value) >> first_lane();
    }
    template <class T> EMULATOR_INLINE unsigned match_all(T value, int &same) const {
        return __match_all_sync(mask(), value, &same) >> first_lane();
    }
};

// Where the warps of wide tiles meet. The tracer runs one block at a time, and would take a
// thread-local variable for the kernel's shared memory.
template <unsigned Size> struct emulator_tile_memory {
    unsigned arrivals[1024 / Size]; // of warps; it only grows
    unsigned long long values[32];  // one for each warp
};
template <unsigned Size>
inline
#ifndef EMULATOR_TRACING
    __thread
#endif
    emulator_tile_memory<Size>
        emulator_meeting_place;

// A tile of several warps.
template <unsigned Size> struct emulator_wide_tile {
    static constexpr unsigned warp_count = Size / 32;
    unsigned meta_rank, meta_size;
    emulator_wide_tile(unsigned rank, unsigned count) : meta_rank(rank), meta_size(count) {}

    static void sync() {
        unsigned *arrivals = &emulator_meeting_place<Size>.arrivals[emulator_rank() / Size];
        __syncwarp();
        if (emulator_lane() == 0) {
            __threadfence_block();
            unsigned all = atomicAdd(arrivals, 1) / warp_count * warp_count + warp_count;
            while ((int)(atomicAdd(arrivals, 0) - all) < 0)
                emulator_yield();
            __threadfence_block();
        }
        __syncwarp();
    }

    // The `value` of lane `from` in each of the first `warps` warps, folded from the left.
    template <class T, class Operation>
    static T emulator_fold(T value, unsigned from, unsigned warps, Operation operation) {
        static_assert(sizeof(T) <= 8, "a tile of over 32 threads shares values of up to 8 bytes");
        unsigned long long *values = emulator_meeting_place<Size>.values;
        if (emulator_lane() == from)
            emulator_copy(&values[emulator_rank() / 32], &value, sizeof(T));
        sync();
        values += emulator_rank() / Size * warp_count;
        T total = value;
        for (unsigned warp = 0; warp < warps; warp++) {
            emulator_copy(&value, &values[warp], sizeof(T));
            total = warp ? operation(total, value) : value;
        }
        sync();
        return total;
    }
    template <class T> T shfl(T value, unsigned rank) const {
        return emulator_fold(value, rank % 32, rank % Size / 32 + 1,
                             [](T, T last) { return last; });
    }
    int any(int truth) const {
        return emulator_fold(__any_sync(~0U, truth), 0, warp_count,
                             [](int a, int b) { return a | b; });
    }
    int all(int truth) const { return !any(!truth); }
};

template <unsigned Size, bool Wide = (Size > 32)>
struct emulator_tile : emulator_narrow_tile<Size> {
    using emulator_narrow_tile<Size>::emulator_narrow_tile;
};
template <unsigned Size> struct emulator_tile<Size, true> : emulator_wide_tile<Size> {
    using emulator_wide_tile<Size>::emulator_wide_tile;
};

template <unsigned Size, class Parent = void> struct thread_block_tile : emulator_tile<Size> {
    static_assert(Size && !(Size & (Size - 1)) && Size <= 1024,
                  "a tile's size is a power of two, up to 1024");
    thread_block_tile(unsigned rank, unsigned count) : emulator_tile<Size>(rank, count) {}
    template <class Other>
    thread_block_tile(const thread_block_tile<Size, Other> &tile) : emulator_tile<Size>(tile) {}

    static unsigned thread_rank() { return emulator_rank() % Size; }
    static constexpr unsigned num_threads() { return Size; }
    static constexpr unsigned size() { return Size; }
    unsigned meta_group_rank() const { return this->meta_rank; }
    unsigned meta_group_size() const { return this->meta_size; }
};

template <unsigned Size, class Parent>
thread_block_tile<Size, Parent> tiled_partition(const Parent &) {
    static_assert(!__is_same(Parent, coalesced_group) && !__is_same(Parent, thread_group) &&
                      !__is_same(Parent, grid_group),
                  "only a block or a tile has tiles of a constant size");
    if constexpr (!__is_same(Parent, thread_block))
        static_assert(Size < Parent::size(), "a tile is smaller than the one that it is part of");
    return {Parent::thread_rank() / Size, (Parent::size() + Size - 1) / Size};
}
inline thread_block_tile<1> this_thread() { return {0, 1}; }

inline thread_group tiled_partition(const thread_group &parent, unsigned size,
                                    const char *file = __builtin_FILE(),
                                    int line = __builtin_LINE()) {
    if (!size || size > 32 || size & (size - 1))
        emulator_trap("tiled_partition takes a power of two, up to 32", file, line);
    unsigned rank = parent.thread_rank(), threads = parent.size();
    if (parent.lanes && threads <= size)
        return parent;
    // The lanes of this warp that are in the parent, and the first of the tile among them.
    unsigned present = min(32U, emulator_threads() - (emulator_rank() & -32));
    coalesced_group warp = {{parent.lanes ?: ~0U >> (32 - present)}};
    unsigned first = warp.thread_rank() & -size;
    return {warp.emulator_from_rank(first) & ~warp.emulator_from_rank(first + size), false,
            rank / size, (threads + size - 1) / size};
}
inline coalesced_group tiled_partition(const coalesced_group &parent, unsigned size,
                                       const char *file = __builtin_FILE(),
                                       int line = __builtin_LINE()) {
    return {tiled_partition((const thread_group &)parent, size, file, line)};
}

template <class Group> coalesced_group binary_partition(const Group &parent, bool side) {
    unsigned same = __match_any_sync(parent.lanes, side);
    bool split = same != __ballot_sync(parent.lanes, 1);
    return {{same, false, split && side, 1U + split}};
}
// The groups are in the order of their first lanes.
template <class Group, class Label>
coalesced_group labeled_partition(const Group &parent, Label label) {
    if constexpr (__is_same(Label, bool))
        return binary_partition(parent, label);
    unsigned same = __match_any_sync(parent.lanes, (unsigned long long)label), first = same & -same;
    unsigned firsts = __ballot_sync(parent.lanes, first == 1U << emulator_lane());
    return {{same, false, (unsigned)__popc(firsts & (first - 1)), (unsigned)__popc(firsts)}};
}

} // namespace cooperative_groups
