#include "lab/device/launch.h"

#include <inttypes.h>

#define refuse(why, format, ...)                                                                   \
    failure_set(why, WL_INVALID, "the launch was refused: " format, __VA_ARGS__)

bool launch_check_shape(const wl_limits *limits, const wl_shape *s, failure *why) {
    const int64_t most_blocks[] = {INT32_MAX, 65535, 65535}, most_threads[] = {1024, 1024, 64};
    for (int axis = 0; axis < 3; axis++) {
        if (s->grid[axis] < 1 || s->grid[axis] > most_blocks[axis])
            return refuse(why, "a grid has 1 to %" PRId64 " blocks along %c, not %" PRId64,
                          most_blocks[axis], 'x' + axis, s->grid[axis]);
        if (s->block[axis] < 1 || s->block[axis] > most_threads[axis])
            return refuse(why, "a block has 1 to %" PRId64 " threads along %c, not %" PRId64,
                          most_threads[axis], 'x' + axis, s->block[axis]);
    }
    if (extent_volume(s->block) > limits->threads_per_block)
        return refuse(why, "a block has at most %d threads, not %" PRId64,
                      limits->threads_per_block, extent_volume(s->block));
    if (s->shared_bytes > (size_t)limits->shared_per_block)
        return refuse(why, "a block has at most %" PRId64 " bytes of shared memory, not %zu",
                      limits->shared_per_block, s->shared_bytes);
    if ((s->cluster > 1 && s->cluster > limits->cluster_blocks) ||
        (s->cooperative && !limits->cooperative) || (s->early && !limits->dependent_launch))
        return failure_set(why, WL_UNAVAILABLE, "this device has no %s",
                           s->cluster > 1   ? "clusters of that size"
                           : s->cooperative ? "cooperative launch"
                                            : "dependent launch");
    return true;
}

bool launch_check_arguments(const char *kernel, const size_t *sizes, const wl_argument *arguments,
                            failure *why) {
    size_t wanted = 0, given = 0;
    while (sizes[wanted])
        wanted++;
    while (arguments[given].value)
        given++;
    if (wanted != given)
        return refuse(why, "%s takes %zu arguments, and the host passes %zu", kernel, wanted,
                      given);
    for (size_t i = 0; i < given; i++)
        if (sizes[i] != arguments[i].size)
            return refuse(why, "parameter %zu of %s has %zu bytes, and the host passes %zu", i + 1,
                          kernel, sizes[i], arguments[i].size);
    return true;
}
