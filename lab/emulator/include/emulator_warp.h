// Barriers, shuffles and votes: everything at which a thread waits for others.
#pragma once

#ifndef EMULATOR_TRACING
#define emulator_trace_wait()
#endif
EMULATOR_INLINE void emulator_sync_threads(int predicate) {
    emulator_trace_wait();
    emulator_barrier(predicate);
}
EMULATOR_INLINE unsigned long long emulator_sync_lanes(emulator_collective what, unsigned mask,
                                                       unsigned long long value, unsigned source) {
    emulator_trace_wait();
    return emulator_meet(what, mask, value, source);
}

#ifdef EMULATOR_RELAYS
EMULATOR_INLINE void __syncthreads() {
    if (!emulator_pass_on())
        emulator_barrier(0);
}
#else
EMULATOR_INLINE void __syncthreads() { emulator_sync_threads(0); }
#endif
EMULATOR_INLINE int __syncthreads_count(int truth) {
    emulator_sync_threads(truth);
    return emulator_agreed();
}
EMULATOR_INLINE int __syncthreads_or(int truth) { return __syncthreads_count(truth) != 0; }
EMULATOR_INLINE int __syncthreads_and(int truth) { return !__syncthreads_or(!truth); }

EMULATOR_INLINE void __syncwarp(unsigned mask = ~0U) {
    emulator_sync_lanes(EMULATOR_SYNC, mask, 0, 0);
}
EMULATOR_INLINE void __nanosleep(unsigned) { emulator_yield(); }
EMULATOR_INLINE unsigned __activemask(int line = __builtin_LINE()) {
    return emulator_sync_lanes(EMULATOR_ACTIVE, 0, line, 0);
}

EMULATOR_INLINE unsigned __ballot_sync(unsigned mask, int truth) {
    return emulator_sync_lanes(EMULATOR_BALLOT, mask, truth, 0);
}
EMULATOR_INLINE int __any_sync(unsigned mask, int truth) { return __ballot_sync(mask, truth) != 0; }
EMULATOR_INLINE int __all_sync(unsigned mask, int truth) { return !__any_sync(mask, !truth); }
EMULATOR_INLINE int __uni_sync(unsigned mask, int truth) {
    return __any_sync(mask, truth) != __any_sync(mask, !truth);
}

// The unary plus admits only numbers, and widens short ones as a GPU does.
template <class T>
EMULATOR_INLINE auto __match_any_sync(unsigned mask, T value) -> decltype(+value, 0U) {
    return emulator_sync_lanes(EMULATOR_MATCH, mask, emulator_bits<unsigned long long>(+value), 0);
}
template <class T> EMULATOR_INLINE unsigned __match_all_sync(unsigned mask, T value, int *same) {
    *same = __match_any_sync(mask, value) == __ballot_sync(mask, 1);
    return *same ? mask : 0;
}

EMULATOR_INLINE unsigned emulator_lane() {
    return (threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)) % 32;
}

// `source` is worked out from the `lane`, and the `first` and `last` lanes of its part of the warp.
#define EMULATOR_SHUFFLE_BY(name, source)                                                          \
    template <class T>                                                                             \
    EMULATOR_INLINE auto name(unsigned mask, T value, unsigned by, int width = 32,                 \
                              bool of_tile = false)                                                \
        ->decltype(value * 1) {                                                                    \
        if ((width < 1) | (width > 32) | ((width & (width - 1)) != 0))                             \
            emulator_bad_width(width);                                                             \
        unsigned lane = emulator_lane(), first = lane & -width, last = first + width - 1;          \
        unsigned long long bits = emulator_bits<unsigned long long>(+value);                       \
        (void)last, by %= 32;                                                                      \
        unsigned mark = (of_tile & __builtin_constant_p(value)) * EMULATOR_CONSTANT_VALUE;         \
        bits = emulator_sync_lanes(EMULATOR_SHUFFLE, mask, bits, (source) % 32 + mark);            \
        return emulator_bits<decltype(+value)>(bits);                                              \
    }
EMULATOR_SHUFFLE_BY(__shfl_sync, first + (by & (width - 1)))
EMULATOR_SHUFFLE_BY(__shfl_up_sync, lane >= first + by ? lane - by : lane)
EMULATOR_SHUFFLE_BY(__shfl_down_sync, lane + by <= last ? lane + by : lane)
EMULATOR_SHUFFLE_BY(__shfl_xor_sync, (lane ^ by) <= last ? lane ^ by : lane)

#define EMULATOR_REDUCE(name, T, combined)                                                         \
    inline T __reduce_##name##_sync(unsigned mask, T value) {                                      \
        unsigned lanes = __ballot_sync(mask, 1);                                                   \
        T total = __shfl_sync(mask, value, __builtin_ctz(lanes));                                  \
        while (lanes &= lanes - 1) {                                                               \
            T next = __shfl_sync(mask, value, __builtin_ctz(lanes));                               \
            total = combined;                                                                      \
        }                                                                                          \
        return total;                                                                              \
    }
EMULATOR_REDUCE(add, int, total + next)
EMULATOR_REDUCE(add, unsigned, total + next)
EMULATOR_REDUCE(min, int, min(total, next))
EMULATOR_REDUCE(min, unsigned, min(total, next))
EMULATOR_REDUCE(max, int, max(total, next))
EMULATOR_REDUCE(max, unsigned, max(total, next))
EMULATOR_REDUCE(and, unsigned, (total & next))
EMULATOR_REDUCE(or, unsigned, total | next)
EMULATOR_REDUCE(xor, unsigned, total ^ next)
