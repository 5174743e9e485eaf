// A copy by all threads of a group. It is over at once, so waiting for it is only a barrier.
#pragma once
#pragma GCC system_header
#include "../cooperative_groups.h"

namespace cooperative_groups {

template <class Unit, class Group>
void emulator_copy_as(const Group &group, void *to, const void *from, size_t bytes) {
    for (size_t i = group.thread_rank(); i < bytes / sizeof(Unit); i += group.size())
        static_cast<Unit *>(to)[i] = static_cast<const Unit *>(from)[i];
}

template <class Group, class T>
void memcpy_async(const Group &group, T *to, const T *from, size_t bytes) {
    size_t alignment = (size_t)to | (size_t)from | bytes;
    if (alignment % 16 == 0)
        emulator_copy_as<int4>(group, to, from, bytes);
    else if (alignment % 4 == 0)
        emulator_copy_as<int>(group, to, from, bytes);
    else
        emulator_copy_as<char>(group, to, from, bytes);
}
template <class Group, class T>
void memcpy_async(const Group &group, T *to, size_t room, const T *from, size_t count) {
    memcpy_async(group, to, from, min(room, count) * sizeof(T));
}

template <class Group> EMULATOR_INLINE void wait(const Group &group) { group.sync(); }
template <unsigned Stage, class Group> EMULATOR_INLINE void wait_prior(const Group &group) {
    group.sync();
}

} // namespace cooperative_groups
