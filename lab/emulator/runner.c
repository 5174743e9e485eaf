// A block_runner from the outside: setting it up for a launch, and giving it blocks.
#include "lab/base/text.h"
#include "lab/emulator/block_state.h"
#include "lab/emulator/fiber.h"
#include <signal.h>
#include <stdlib.h>

index3 split_index(int64_t number, const int64_t extent[3]) {
    return (index3){number % extent[0], number / extent[0] % extent[1],
                    number / extent[0] / extent[1]};
}

index_name name_index(int64_t number, const int64_t extent[3]) {
    index_name name;
    index3 i = split_index(number, extent);
    const char *format = extent[2] > 1 ? "(%u,%u,%u)" : extent[1] > 1 ? "(%u,%u)" : "%u";
    snprintf(name.text, sizeof name.text, format, i.x, i.y, i.z);
    return name;
}

bool block_index_at(const void *address) {
    const index3 *all[] = {&emulator_thread_index, &emulator_block_index, &emulator_block_size,
                           &emulator_grid_size};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        if ((uintptr_t)address - (uintptr_t)all[i] < sizeof(index3))
            return true;
    return false;
}

bool block_run(block_runner *r, int64_t block, failure *why) {
    return block_run_strip(r, block, 1, 0, why);
}

// A thread has waited after all, and its block has then run to its end. So now do the others.
static bool finish_strip(block_runner *r, int64_t first, int64_t count, failure *why) {
    int64_t finished = r->block;
    unsigned row = emulator_strip.row;
    for (int64_t block = first; block < first + count; block++) {
        unsigned from = block < finished ? row + emulator_block_size.x : row;
        if (block != finished && from < r->thread_count && !block_run_strip(r, block, 1, from, why))
            return false;
    }
    return true;
}

bool block_run_several(block_runner *r, int64_t block, int64_t end, failure *why) {
    bool may_mix = r->launch.has_no_shared || r->thread_count == emulator_block_size.x;
    for (int64_t count; block < end; block += count) {
        count = r->never_waits && may_mix ? emulator_grid_size.x - block % emulator_grid_size.x : 1;
        count = count < end - block ? count : end - block;
        if (!block_run_strip(r, block, (unsigned)count, 0, why) ||
            (!r->never_waits && !finish_strip(r, block, count, why)))
            return false;
    }
    return true;
}

bool block_runner_in_rounds(const block_runner *r) { return r->never_waits && emulator_round.used; }

void block_runner_begin(block_runner *r, const grid_launch *launch) {
    const int64_t *block = launch->shape->block, *grid = launch->shape->grid;
    block_take_stacks(r);
    r->launch = *launch;
    r->all_wait = r->never_waits = false;
    r->thread_count = (unsigned)extent_volume(block);
    r->warp_count = (unsigned)wl_ceil_div(r->thread_count, WARP_LANES);
    thread *t = r->threads;
    for (unsigned z = 0; z < block[2]; z++)
        for (unsigned y = 0; y < block[1]; y++)
            for (unsigned x = 0; x < block[0]; x++)
                t++->index = (index3){x, y, z};
    emulator_block_size = (index3){block[0], block[1], block[2]};
    emulator_grid_size = (index3){grid[0], grid[1], grid[2]};

    // A thread that overflows its stack leaves no room there for the signal's handler.
    stack_t present, own = {.ss_sp = r->signal_stack, .ss_size = sizeof r->signal_stack};
    r->has_signal_stack = sigaltstack(NULL, &present) == 0 && present.ss_flags & SS_DISABLE &&
                          sigaltstack(&own, NULL) == 0;
}

void block_runner_end(block_runner *r) {
    if (r->has_signal_stack)
        sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
}

block_runner *block_runner_make(void) { return allocate(1, sizeof(block_runner)); }

void block_runner_free(block_runner *r) {
    if (!r)
        return;
    block_take_stacks(r);
    while (r->spare_count)
        fiber_stack_free(r->spare_stacks[--r->spare_count]);
    free(r);
}
