#include "lab/emulator/turns.h"

#include "lab/emulator/collectives.h"

static bool wake_warp(block_runner *r, unsigned number) {
    warp *w = &r->warps[number];
    r->all_wait |= w->in_collective == ~0U;
    complete_warp_collectives(r, number, false);
    if (!w->ready && !w->paused && !w->pacing)
        complete_warp_collectives(r, number, true);
    if (!w->ready && r->launch.observer) {
        w->ready = r->launch.observer->stalled(number, w->paused);
        w->paused &= ~w->ready;
    }
    return w->ready;
}

// No warp can go on by itself. False if that is because all threads have ended.
static bool wake_block(block_runner *r) {
    bool yielded = false;
    r->all_started = true;
    r->all_wait |= r->warps[0].pacing & 1;
    for (warp *w = r->warps; w < r->warps + r->warp_count; w++) {
        w->ready = w->yielded | w->pacing;
        yielded |= w->ready != 0;
        w->yielded = w->pacing = 0;
    }
    if (yielded)
        return true;
    for (unsigned number = 0; number < r->warp_count; number++)
        if (r->warps[number].in_collective)
            report_deadlock(r, number);
    uint32_t live = 0;
    for (warp *w = r->warps; w < r->warps + r->warp_count; w++)
        live |= w->ready = w->live;
    if (!live)
        return false;
    if (r->launch.observer)
        r->launch.observer->barrier();
    r->last_votes = r->votes;
    r->votes = 0;
    r->all_wait |= r->warps[0].live & 1;
    return true;
}

// The first warp from `number` on that has a ready lane, or -1.
static int next_warp(block_runner *r, unsigned number) {
    for (;; number++) {
        if (number == r->warp_count) {
            if (!wake_block(r))
                return -1;
            number = 0;
        }
        if (r->warps[number].ready)
            return (int)number;
    }
}

// The relay ends before the first thread that is not ready. It passes from one warp to the next
// only if no lane of the first can be in a collective.
static void begin_relay(block_runner *r, bool across_warps) {
    const warp *w = &r->warps[r->current / WARP_LANES], *last = &r->warps[r->warp_count - 1];
    size_t end = r->current;
    for (; across_warps && w < last && w->ready == ~0U; w++)
        end += WARP_LANES;
    end += (size_t)__builtin_ctzl(~((uint64_t)w->ready >> end % WARP_LANES));
    emulator_relay = (struct emulator_relay){&r->threads[r->current], &r->threads[end - 1]};
}

thread *next_thread(block_runner *r) {
    int number = (int)(r->current / WARP_LANES);
    // Lanes that have waited have stacks.
    bool woken = !r->warps[number].ready && wake_warp(r, (unsigned)number);
    if ((number = next_warp(r, (unsigned)number)) < 0)
        return NULL;
    uint32_t *ready = &r->warps[number].ready;
    r->current = (unsigned)(number * WARP_LANES + __builtin_ctz(*ready));
    if ((woken || r->all_started) && !r->launch.observer)
        begin_relay(r, !woken);
    *ready &= *ready - 1;
    emulator_thread_index = r->threads[r->current].index;
    return &r->threads[r->current];
}

// The threads before the current one have ended, and it takes the stack that they ran on.
void leave_strip(block_runner *r) {
    emulator_row_end = 0;
    emulator_round = (struct emulator_rounds){0};
    r->never_waits = false;
    r->block += emulator_strip.block - emulator_strip.first;
    r->current = emulator_strip.row + emulator_strip.x;
    thread *self = &r->threads[r->current], first = r->threads[0];
    r->threads[0].context = self->context;
    r->threads[0].stack = self->stack;
    self->stack = first.stack;
    warp *w = r->warps;
    for (; w < r->warps + r->current / WARP_LANES; w++)
        w->live = w->ready = 0;
    w->live &= ~0U << r->current % WARP_LANES;
    w->ready = w->live & (w->live - 1);
}

// The threads before the current one wait, or have ended.
void leave_relay(block_runner *r) {
    warp *w = &r->warps[r->current / WARP_LANES];
    r->current = (unsigned)(emulator_relay.current - r->threads);
    emulator_relay = (struct emulator_relay){0};
    for (; w < r->warps + r->current / WARP_LANES; w++)
        w->ready = 0;
    w->ready &= ~1U << r->current % WARP_LANES;
}
