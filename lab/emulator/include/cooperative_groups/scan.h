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

template <class Operation, class T> T emulator_apply(Operation &operation, T a, T b) {
    auto result = operation(a, b);
    static_assert(__is_same(decltype(result), T), "the operation must give the value's own type");
    return result;
}

template <class Group> constexpr bool emulator_is_wide = false;
template <unsigned Size, class Parent>
constexpr bool emulator_is_wide<thread_block_tile<Size, Parent>> = Size > 32;

template <class Group, class T, class Operation = plus<T>>
T inclusive_scan(const Group &group, T value, Operation operation = {}) {
    if constexpr (emulator_is_wide<Group>) {
        unsigned warp = group.thread_rank() / 32;
        value = inclusive_scan(tiled_partition<32>(group), value, operation);
        T before = group.emulator_fold(value, 31, warp, operation);
        return warp > 0 ? operation(value, before) : value;
    } else {
        for (unsigned distance = 1; distance < group.size(); distance *= 2) {
            T before = group.shfl_up(value, distance);
            if (distance <= group.thread_rank())
                value = emulator_apply(operation, value, before);
        }
        return value;
    }
}

template <class Group, class T, class Operation = plus<T>>
T exclusive_scan(const Group &group, T value, Operation operation = {}) {
    value = inclusive_scan(group, value, operation);
    if constexpr (emulator_is_wide<Group>) {
        T last = group.emulator_fold(value, 31, group.thread_rank() / 32, [](T, T b) { return b; });
        value = tiled_partition<32>(group).shfl_up(value, 1);
        value = emulator_lane() > 0 ? value : last;
    } else {
        value = group.shfl_up(value, 1);
    }
    return group.thread_rank() > 0 ? value : T();
}

} // namespace cooperative_groups
