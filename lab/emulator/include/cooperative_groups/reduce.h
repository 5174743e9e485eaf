// A reduction over a tile, or over the active lanes.
#pragma once
#pragma GCC system_header
#include "scan.h"

namespace cooperative_groups {
template <class T, class Operation>
T reduce(const coalesced_group &group, T value, Operation operation) {
    return group.shfl(inclusive_scan(group, value, operation), group.size() - 1);
}
} // namespace cooperative_groups
