// CUB's sums, scans, loads and stores for a warp and for a block.
#pragma once
#pragma GCC system_header

namespace cub {

// CUDA 13 has dropped these three.
struct Sum {
    template <class A, class B> auto operator()(A a, B b) const { return a + b; }
};
struct Max {
    template <class T> T operator()(T a, T b) const { return a < b ? b : a; }
};
struct Min {
    template <class T> T operator()(T a, T b) const { return b < a ? b : a; }
};

enum BlockReduceAlgorithm {
    BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY,
    BLOCK_REDUCE_RAKING,
    BLOCK_REDUCE_WARP_REDUCTIONS
};
enum BlockScanAlgorithm { BLOCK_SCAN_RAKING, BLOCK_SCAN_RAKING_MEMOIZE, BLOCK_SCAN_WARP_SCANS };
// clang-format off
enum BlockLoadAlgorithm { BLOCK_LOAD_DIRECT, BLOCK_LOAD_STRIPED, BLOCK_LOAD_VECTORIZE,
    BLOCK_LOAD_TRANSPOSE, BLOCK_LOAD_WARP_TRANSPOSE, BLOCK_LOAD_WARP_TRANSPOSE_TIMESLICED };
enum BlockStoreAlgorithm { BLOCK_STORE_DIRECT, BLOCK_STORE_STRIPED, BLOCK_STORE_VECTORIZE,
    BLOCK_STORE_TRANSPOSE, BLOCK_STORE_WARP_TRANSPOSE, BLOCK_STORE_WARP_TRANSPOSE_TIMESLICED };
// clang-format on

EMULATOR_INLINE int emulator_rank() {
    return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
}

// Room for values that no constructor sets.
template <class T, int Count> struct emulator_room {
    alignas(T) char bytes[Count * sizeof(T)];
    T &operator[](int i) { return ((T *)bytes)[i]; }
};

// A collective that is given no storage has its own.
template <class Storage, class Owner> struct emulator_collective {
    typedef Storage TempStorage;
    Storage &shared;
    EMULATOR_INLINE emulator_collective(Storage &given) : shared(given) {}
    EMULATOR_INLINE emulator_collective() : shared(own()) {}
    static EMULATOR_INLINE Storage &own() {
        static __shared__ Storage storage;
        return storage;
    }
};

// The `count` lanes from `first` on, which work together.
struct emulator_lanes {
    int first, count;

    EMULATOR_INLINE int rank() const { return emulator_lane() - first; }
    template <class T> EMULATOR_INLINE T from(int source, T value) const {
        unsigned words[(sizeof(T) + 3) / 4] = {};
        __builtin_memcpy(words, &value, sizeof value);
        for (unsigned &word : words)
            word = __shfl_sync(~0U >> 32 - count << first, word, first + source);
        __builtin_memcpy(&value, words, sizeof value);
        return value;
    }
    // The first lane gets the result of the first `valid`.
    template <class T, class Op> EMULATOR_INLINE T reduce(T value, Op op, int valid) const {
        for (int step = 1; step < count; step *= 2) {
            bool takes = rank() + step < min(count, valid);
            T other = from(takes ? rank() + step : rank(), value);
            value = takes ? T(op(value, other)) : value;
        }
        return value;
    }
    template <class T, class Op> EMULATOR_INLINE T scan(T value, Op op) const {
        for (int step = 1; step < count; step *= 2) {
            T other = from(max(rank() - step, 0), value);
            value = rank() >= step ? T(op(other, value)) : value;
        }
        return value;
    }
};
EMULATOR_INLINE emulator_lanes emulator_part_of_warp(int size) {
    return {size & size - 1 ? 0 : (int)emulator_lane() / size * size, size};
}
EMULATOR_INLINE emulator_lanes emulator_warp_of(int threads) {
    return {0, min(32, threads - emulator_rank() / 32 * 32)};
}

template <class T, int Lanes = 32> struct WarpReduce {
    struct TempStorage {};
    WarpReduce(TempStorage &) {}
    template <class Op> EMULATOR_INLINE T Reduce(T value, Op op, int valid = Lanes) {
        return emulator_part_of_warp(Lanes).reduce(value, op, valid);
    }
    EMULATOR_INLINE T Sum(T value, int valid = Lanes) { return Reduce(value, cub::Sum(), valid); }
};

template <class T, int X, BlockReduceAlgorithm = BLOCK_REDUCE_WARP_REDUCTIONS, int Y = 1, int Z = 1>
struct BlockReduce
    : emulator_collective<emulator_room<T, (X * Y * Z + 31) / 32>, BlockReduce<T, X>> {
    using BlockReduce::emulator_collective::emulator_collective;

    // Only thread 0 gets the result.
    template <class Op> EMULATOR_INLINE T Reduce(T value, Op op, int valid = X * Y * Z) {
        int rank = emulator_rank();
        value = emulator_warp_of(X * Y * Z).reduce(value, op, valid - rank / 32 * 32);
        if (rank % 32 == 0)
            this->shared[rank / 32] = value;
        __syncthreads();
        for (int warp = 1; rank == 0 && 32 * warp < min(valid, X * Y * Z); warp++)
            value = op(value, this->shared[warp]);
        return value;
    }
    template <int Items, class Op> EMULATOR_INLINE T Reduce(T (&values)[Items], Op op) {
        T own = values[0];
        for (int i = 1; i < Items; i++)
            own = op(own, values[i]);
        return Reduce(own, op);
    }
    EMULATOR_INLINE T Sum(T value, int valid = X * Y * Z) {
        return Reduce(value, cub::Sum(), valid);
    }
    template <int Items> EMULATOR_INLINE T Sum(T (&values)[Items]) {
        return Reduce(values, cub::Sum());
    }
};

// The forms of a scan, of one value or of an array for each thread. `Own::before` takes each
// thread's total, and gives what precedes it and the total of all. It is false for the first
// thread.
template <class T, class Own> struct emulator_scans {
    // `last` is the T that gets the total, or a function that takes it and gives a prefix.
    template <class In, class Out, class Op, class Last>
    EMULATOR_INLINE void scan(const In &input, Out &output, Op op, bool inclusive, const T *first,
                              Last &last) {
        constexpr int items = sizeof(Out) / sizeof(T);
        T values[items], sum, total;
        for (int i = 0; i < items; i++)
            if constexpr (std::is_array<In>::value)
                values[i] = input[i];
            else
                values[i] = input;
        T own = values[0];
        for (int i = 1; i < items; i++)
            own = op(own, values[i]);
        bool started = static_cast<Own *>(this)->before(own, op, sum, total);
        T prefix = first ? *first : T();
        if constexpr (std::is_same<Last, T>::value)
            last = total;
        else
            prefix = static_cast<Own *>(this)->ask(last, total), first = &prefix;
        if (first)
            sum = started ? T(op(prefix, sum)) : prefix, started = true;
        for (int i = 0; i < items; i++) {
            T next = started || i > 0 ? T(op(sum, values[i])) : values[i];
            ((T *)&output)[i] = inclusive ? next : sum;
            sum = next;
        }
    }

#define EMULATOR_SCAN(name, op, inclusive, first, parameters, ...)                                 \
    template <class In, class Out, ##__VA_ARGS__, class Last = T>                                  \
    EMULATOR_INLINE void name(const In &input, Out &output, parameters Last &&last = T()) {        \
        const T zero = T();                                                                        \
        scan(input, output, op, inclusive, first, last);                                           \
    }
#define EMULATOR_WITH(...) __VA_ARGS__,
    EMULATOR_SCAN(InclusiveSum, Sum(), true, nullptr, )
    EMULATOR_SCAN(ExclusiveSum, Sum(), false, &zero, )
    EMULATOR_SCAN(InclusiveScan, op, true, nullptr, EMULATOR_WITH(Op op), class Op)
    EMULATOR_SCAN(ExclusiveScan, op, false, &initial, EMULATOR_WITH(T initial, Op op), class Op)
};

template <class T, int Lanes = 32> struct WarpScan : emulator_scans<T, WarpScan<T, Lanes>> {
    struct TempStorage {};
    WarpScan(TempStorage &) {}
    template <class Op> EMULATOR_INLINE bool before(T own, Op op, T &sum, T &total) {
        emulator_lanes lanes = emulator_part_of_warp(Lanes);
        own = lanes.scan(own, op);
        total = lanes.from(Lanes - 1, own);
        sum = lanes.from(max(lanes.rank() - 1, 0), own);
        return lanes.rank() > 0;
    }
    EMULATOR_INLINE T Broadcast(T value, int lane) {
        return emulator_part_of_warp(Lanes).from(lane, value);
    }
};

template <class T, int X, BlockScanAlgorithm How = BLOCK_SCAN_RAKING, int Y = 1, int Z = 1>
struct BlockScan
    : emulator_collective<emulator_room<T, (X * Y * Z + 31) / 32 + 1>, BlockScan<T, X>>,
      emulator_scans<T, BlockScan<T, X, How, Y, Z>> {
    using BlockScan::emulator_collective::emulator_collective;
    enum { WARPS = (X * Y * Z + 31) / 32 };

    template <class Op> EMULATOR_INLINE bool before(T own, Op op, T &sum, T &total) {
        emulator_lanes lanes = emulator_warp_of(X * Y * Z);
        own = lanes.scan(own, op);
        sum = lanes.from(max(lanes.rank() - 1, 0), own);
        if (lanes.rank() == lanes.count - 1)
            this->shared[emulator_rank() / 32] = own;
        __syncthreads();
        total = this->shared[0];
        for (int warp = 1; warp < WARPS; warp++) {
            if (warp == emulator_rank() / 32)
                sum = lanes.rank() > 0 ? T(op(total, sum)) : total;
            total = op(total, this->shared[warp]);
        }
        return emulator_rank() > 0;
    }
    // The first warp calls the function, and its first lane's answer counts.
    template <class Prefix> EMULATOR_INLINE T ask(Prefix &prefix, T total) {
        if (emulator_rank() < 32)
            total = prefix(total);
        if (emulator_rank() == 0)
            this->shared[WARPS] = total;
        __syncthreads();
        return this->shared[WARPS];
    }
};

// Moves each thread's items to or from memory. The algorithms from TRANSPOSE on go through shared
// memory, so that the accesses coalesce; a pad after every 32 items keeps its banks apart.
template <class T, int Threads, int Items, int How>
    struct emulator_mover
    : emulator_collective <
      emulator_room<T, How<BLOCK_LOAD_TRANSPOSE ? 1 : Threads * Items * 33 / 32>,
                    emulator_mover<T, Threads, Items, How>> {
    using emulator_mover::emulator_collective::emulator_collective;

    static EMULATOR_INLINE int place(int item, bool striped) {
        return striped ? item * Threads + emulator_rank() : emulator_rank() * Items + item;
    }
    static EMULATOR_INLINE int in_memory(int item) {
        return place(item, How == BLOCK_LOAD_STRIPED || How >= BLOCK_LOAD_TRANSPOSE);
    }
    EMULATOR_INLINE void exchange(T (&items)[Items], bool from_striped) {
        if (How < BLOCK_LOAD_TRANSPOSE)
            return;
        for (int i = 0; i < Items; i++)
            this->shared[place(i, from_striped) * 33 / 32] = items[i];
        __syncthreads();
        for (int i = 0; i < Items; i++)
            items[i] = this->shared[place(i, !from_striped) * 33 / 32];
    }
};

template <class T, int X, int Items, BlockLoadAlgorithm How = BLOCK_LOAD_DIRECT, int Y = 1,
          int Z = 1>
struct BlockLoad : emulator_mover<T, X * Y * Z, Items, How> {
    using BlockLoad::emulator_mover::emulator_mover;
    template <class Source>
    EMULATOR_INLINE void Load(Source source, T (&items)[Items], int valid = X * Y * Z * Items,
                              T beyond = T()) {
        for (int i = 0; i < Items; i++)
            items[i] = this->in_memory(i) < valid ? T(source[this->in_memory(i)]) : beyond;
        this->exchange(items, true);
    }
};

template <class T, int X, int Items, BlockStoreAlgorithm How = BLOCK_STORE_DIRECT, int Y = 1,
          int Z = 1>
struct BlockStore : emulator_mover<T, X * Y * Z, Items, How> {
    using BlockStore::emulator_mover::emulator_mover;
    template <class Target>
    EMULATOR_INLINE void Store(Target target, T (&items)[Items], int valid = X * Y * Z * Items) {
        this->exchange(items, false);
        for (int i = 0; i < Items; i++)
            if (this->in_memory(i) < valid)
                target[this->in_memory(i)] = items[i];
    }
};

} // namespace cub
