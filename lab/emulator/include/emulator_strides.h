// What lab/emulator/strides.c puts into grid-stride loops. Only integers can take part.
#pragma once

template <class Index, class Step, class = void> constexpr bool emulator_counts = false;
template <class Index, class Step>
constexpr bool emulator_counts<Index, Step, decltype(void(Index() % Step()))> = true;

// These come before the loop's test and after its step. See emulator_rounds.
template <class Index, class Step> EMULATOR_INLINE void emulator_begin_round(Index &i, Step step) {
    if constexpr (emulator_counts<Index, Step>) {
        emulator_round.used = true;
        i += (Index)emulator_round.number * step;
    }
}
template <class Index, class Step> EMULATOR_INLINE bool emulator_end_round(Index, Step, bool more) {
    if (!emulator_counts<Index, Step> || !emulator_round.allowed)
        return false;
    emulator_round.more |= more;
    return true;
}

// After the step of any other such loop. A thread lets the others catch up after a few turns, while
// its lines are still in the L1. Short loops find theirs in the L2 anyway.
template <class Index, class Step> EMULATOR_INLINE void emulator_stride(Index i, Step step) {
    enum { TURNS = 8, SHORT = 1 << 16 };
    if constexpr (emulator_counts<Index, Step>)
        if (__builtin_expect((i ^ (i - step)) >= TURNS * step && i >= SHORT, 0))
            emulator_keep_pace();
}
