// Scans over a tile, or over the active lanes.
#pragma once
#pragma GCC system_header
#include "../cooperative_groups.h"

namespace cooperative_groups {

#define EMULATOR_OPERATION(name, result)                                                           \
    template <class T> struct name {                                                               \
        T operator()(T a, T b) const { return result; }                                            \
    }
EMULATOR_OPERATION(plus, a + b);
EMULATOR_OPERATION(less, b < a ? b : a);
EMULATOR_OPERATION(greater, a < b ? b : a);
EMULATOR_OPERATION(bit_and, (a & b));
EMULATOR_OPERATION(bit_or, a | b);
EMULATOR_OPERATION(bit_xor, a ^ b);

template <class T, class Operation = plus<T>>
T inclusive_scan(const coalesced_group &group, T value, Operation operation = {}) {
    for (unsigned distance = 1; distance < group.size(); distance *= 2) {
        T before = group.shfl_up(value, distance);
        if (distance <= group.thread_rank())
            value = operation(before, value);
    }
    return value;
}

template <class T, class Operation = plus<T>>
T exclusive_scan(const coalesced_group &group, T value, Operation operation = {}) {
    T before = group.shfl_up(inclusive_scan(group, value, operation), 1);
    return group.thread_rank() > 0 ? before : T();
}

} // namespace cooperative_groups
