// A reduction over a tile, or over the active lanes.
#pragma once
#pragma GCC system_header
#include "scan.h"

namespace cooperative_groups {

template <class T, class Operation>
T reduce(const coalesced_group &group, T value, Operation operation) {
    return group.shfl(inclusive_scan(group, value, operation), group.size() - 1);
}

template <unsigned Size, class Parent, class T, class Operation>
T reduce(const thread_block_tile<Size, Parent> &tile, T value, Operation operation) {
    if constexpr (Size > 32) {
        value = reduce(tiled_partition<32>(tile), value, operation);
        return tile.emulator_fold(value, 0, Size / 32, operation);
    } else {
        for (unsigned distance = Size / 2; distance > 0; distance /= 2)
            value = emulator_apply(operation, value, tile.shfl_xor(value, distance));
        return value;
    }
}

template <class Group, class T, class Operation>
void reduce_store_async(const Group &group, T *to, T value, Operation operation) {
    value = reduce(group, value, operation);
    if (group.thread_rank() == 0)
        *to = value;
}

} // namespace cooperative_groups
