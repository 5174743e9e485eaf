#include "lab/emulator/cooperative.h"

#include "lab/emulator/block_state.h"
#include "lab/emulator/fiber.h"
#include <stdlib.h>
#include <string.h>

struct resident_blocks {
    block_runner *runner;
    int64_t first, count;
    bool started;
    char **copies; // of each block that waits, or NULL
    region_list shared;
};

typedef enum { MEASURE, SAVE, RESTORE } copy_step;

static size_t copy_part(copy_step step, char *copy, size_t at, void *part, size_t bytes) {
    if (step != MEASURE)
        memcpy(step == SAVE ? copy + at : part, step == SAVE ? part : copy + at, bytes);
    return at + bytes;
}

// Returns the size of the copy.
static size_t copy_block(resident_blocks *b, copy_step step, char *copy) {
    block_runner *r = b->runner;
    size_t at = copy_part(step, copy, 0, r, offsetof(block_runner, spare_stacks));
    at = copy_part(step, copy, at, r->spare_stacks, r->spare_count * sizeof(char *));
    at = copy_part(step, copy, at, r->warps, r->warp_count * sizeof(warp));
    at = copy_part(step, copy, at, r->threads, r->thread_count * sizeof(thread));
    at = copy_part(step, copy, at, r->calls, r->thread_count * sizeof(lane_call));
    at = copy_part(step, copy, at, &emulator_thread_index, sizeof(index3));
    at = copy_part(step, copy, at, &emulator_block_index, sizeof(index3));
    for (thread *t = r->threads; t < r->threads + r->thread_count; t++)
        if (t->stack) {
            fiber_stack_abandon(t->stack);
            at = copy_part(step, copy, at, t->context, (size_t)(t->stack - (char *)t->context));
        }
    size_t shared_count = b->shared.count; // none until a block has used one
    at = copy_part(step, copy, at, &shared_count, sizeof shared_count);
    for (size_t i = 0; i < shared_count; i++)
        at = copy_part(step, copy, at, b->shared.items[i].start, b->shared.items[i].bytes);
    return at;
}

resident_blocks *resident_blocks_make(block_runner *r, int64_t first, int64_t count) {
    resident_blocks *b = allocate(1, sizeof *b);
    *b = (resident_blocks){r, first, count, .copies = allocate((size_t)count + 1, sizeof(char *))};
    return b;
}

void resident_blocks_free(resident_blocks *b) {
    for (int64_t i = 0; i < b->count; i++)
        free(b->copies[i]);
    free(b->copies);
    free(b->shared.items);
    free(b);
}

// A copy has the runner's list of stacks, so none may be made after the first.
static bool make_stacks(block_runner *r, failure *why) {
    while (r->stack_count < r->thread_count)
        if (!block_make_stack(r, why))
            return false;
    return true;
}

bool resident_block_waits(const resident_blocks *b, int64_t i) { return b->copies[i]; }

bool resident_block_advance(resident_blocks *b, int64_t i, failure *why) {
    block_runner *r = b->runner;
    bool resumed = resident_block_waits(b, i);
    if (resumed)
        copy_block(b, RESTORE, b->copies[i]);
    free(b->copies[i]);
    b->copies[i] = NULL;
    bool good = resumed ? block_resume(r) : make_stacks(r, why) && block_run(r, b->first + i, why);
    if (!r->at_grid_barrier)
        return good;
    if (!b->shared.count)
        r->launch.list_shared(r->launch.shape, &b->shared);
    b->copies[i] = allocate(copy_block(b, MEASURE, NULL), 1);
    copy_block(b, SAVE, b->copies[i]);
    block_take_stacks(r);
    return good;
}

bool resident_blocks_advance(resident_blocks *b, failure *why) {
    bool waits = false, good = true;
    for (int64_t i = 0; good && i < b->count; i++) {
        good = (b->started && !resident_block_waits(b, i)) || resident_block_advance(b, i, why);
        waits |= resident_block_waits(b, i);
    }
    b->started = true;
    return waits;
}
