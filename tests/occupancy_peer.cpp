// Sets occupancy_of beside the toolkit's calculator, for the limits of five kinds of card.
#include <cstdio>
#include <cstring>
#include <cuda_occupancy.h>
extern "C" {
#include "lab/device/occupancy.h"
}

static const struct {
    int major, minor, threads, blocks, shared_kib, reserved;
} cards[] = {{7, 0, 2048, 32, 96, 0},
             {7, 5, 1024, 16, 64, 0},
             {8, 0, 2048, 32, 164, 1024},
             {8, 6, 1536, 16, 100, 1024},
             {9, 0, 2048, 32, 228, 1024}};

static const char *first_limit(unsigned factors) {
    return factors & OCC_LIMIT_WARPS       ? "threads"
           : factors & OCC_LIMIT_BLOCKS    ? "blocks"
           : factors & OCC_LIMIT_REGISTERS ? "registers"
                                           : "shared memory";
}

int main() {
    int cases = 0, differ = 0;
    for (const auto &c : cards) {
        wl_limits limits = {};
        limits.threads_per_sm = c.threads;
        limits.blocks_per_sm = c.blocks;
        limits.registers_per_sm = 65536;
        limits.shared_per_sm = c.shared_kib << 10;
        limits.shared_per_block = limits.shared_per_sm - c.reserved;
        cudaOccDeviceProp card;
        card.computeMajor = c.major;
        card.computeMinor = c.minor;
        card.maxThreadsPerBlock = 1024;
        card.maxThreadsPerMultiprocessor = c.threads;
        card.regsPerBlock = card.regsPerMultiprocessor = 65536;
        card.warpSize = 32;
        card.sharedMemPerBlock = 48 << 10;
        card.sharedMemPerMultiprocessor = limits.shared_per_sm;
        card.sharedMemPerBlockOptin = limits.shared_per_block;
        card.reservedSharedMemPerBlock = c.reserved;
        card.numSms = 10;
        cudaOccFuncAttributes kernel;
        kernel.maxThreadsPerBlock = 1024;
        cudaOccDeviceState state;
        for (int threads = 17; threads <= 1024; threads += 32)
            for (kernel.numRegs = 3; kernel.numRegs <= 255; kernel.numRegs += 5)
                for (int shared = 0; shared < 48000; shared += 800, cases++) {
                    cudaOccResult theirs;
                    cudaOccMaxActiveBlocksPerMultiprocessor(&theirs, &card, &kernel, &state,
                                                            threads, shared);
                    occupancy ours = occupancy_of(&limits, threads, kernel.numRegs, shared);
                    differ += ours.blocks != theirs.activeBlocksPerMultiprocessor ||
                              strcmp(ours.limit, first_limit(theirs.limitingFactors)) != 0;
                }
    }
    printf("%d of %d differ\n", differ, cases);
}
