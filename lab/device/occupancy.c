#include "lab/device/occupancy.h"

// An SM has four parts, each with its own registers, which go to a warp 256 at a time.
enum { PARTS = 4, REGISTER_UNIT = 256, WARP = 32 };

static void cap(occupancy *o, int64_t blocks, const char *limit) {
    if (blocks < o->blocks)
        *o = (occupancy){(int)blocks, limit};
}

occupancy occupancy_of(const wl_limits *limits, int64_t threads, int64_t registers,
                       int64_t shared_bytes) {
    int64_t warps = wl_ceil_div(threads, WARP);
    occupancy o = {(int)(limits->threads_per_sm / WARP / warps), "threads"};
    cap(&o, limits->blocks_per_sm, "blocks");
    int64_t of_warp = REGISTER_UNIT * wl_ceil_div(WARP * wl_or(registers, 1), REGISTER_UNIT);
    cap(&o, limits->registers_per_sm / PARTS / of_warp * PARTS / warps, "registers");
    // From Ampere on, the driver keeps 1 KiB for each block, and hands out smaller pieces.
    bool reserves = limits->shared_per_sm - limits->shared_per_block == 1024;
    int64_t unit = reserves ? 128 : 256,
            bytes = unit * wl_ceil_div(shared_bytes + 1024 * reserves, unit);
    if (bytes > 0)
        cap(&o, limits->shared_per_sm / bytes, "shared memory");
    return o;
}
