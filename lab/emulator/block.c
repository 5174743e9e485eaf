#include "lab/emulator/block.h"

#include "lab/base/text.h"
#include "lab/emulator/fiber.h"
#include "lab/emulator/turns.h"
#include <stdarg.h>

enum { POLLS_BEFORE_YIELD = 16 };

// Kernels know these as threadIdx, blockIdx, blockDim and gridDim.
EMULATOR_THREAD_LOCAL index3 emulator_thread_index, emulator_block_index, emulator_block_size,
    emulator_grid_size;

EMULATOR_THREAD_LOCAL struct emulator_relay emulator_relay;
EMULATOR_THREAD_LOCAL struct emulator_strip emulator_strip;
EMULATOR_THREAD_LOCAL unsigned emulator_row_end;
EMULATOR_THREAD_LOCAL struct emulator_rounds emulator_round;

static EMULATOR_THREAD_LOCAL block_runner *running;

static inline void report_switch(block_runner *r, const thread *t) {
    if (r->launch.observer)
        r->launch.observer->switched(r->current, t->stack);
}

// For code that a kernel's thread has called.
static inline block_runner *current_runner(void) {
    if (emulator_row_end)
        leave_strip(running);
    else if (emulator_relay.current)
        leave_relay(running);
    return running;
}

static inline bool in_relay(void) { return emulator_relay.current != emulator_relay.last; }

// Lets the next thread of the relay go on, and returns what `result` then holds.
static inline uint64_t pass_on(const uint64_t *result) {
    thread *self = emulator_relay.current++;
    emulator_thread_index = self[1].index;
    return fiber_wait(&self->context, self[1].context, result);
}

static inline void end_thread(block_runner *r, size_t number) {
    r->warps[number / WARP_LANES].live &= ~(1U << number % WARP_LANES);
}

unsigned long long emulator_next_thread(void) {
    static const uint64_t yes = true;
    if (!in_relay())
        return false;
    end_thread(running, (size_t)(emulator_relay.current - running->threads));
    return pass_on(&yes);
}

static void next_round(const block_runner *r) {
    emulator_round.number++;
    emulator_round.more = false;
    emulator_thread_index = r->threads[0].index;
    emulator_strip.row = 0;
}

// Runs thread after thread on one stack, until the next one has a stack of its own.
static void run_threads(void) {
    for (block_runner *r = running;;) {
        r->launch.kernel->call(r->launch.arguments);
        thread *t = r->threads, *next = NULL;
        if (emulator_round.more) {
            next_round(r);
            continue;
        }
        if (emulator_row_end) { // all of the strip has ended
            emulator_row_end = 0;
        } else {
            t += current_runner()->current;
            end_thread(r, r->current);
            next = next_thread(r);
        }
        char *stack = t->stack;
        t->stack = NULL;
        if (next && !next->stack) {
            next->stack = stack;
            report_switch(r, next);
            continue;
        }
        r->spare_stacks[r->spare_count++] = stack;
        if (next)
            report_switch(r, next);
        fiber_switch(&t->context, next ? next->context : r->host_context);
    }
}

bool block_make_stack(block_runner *r, failure *why) {
    char *stack = fiber_stack_make(r->stack_count);
    if (!stack)
        return failure_set(why, WL_FAULT, "the emulator has no memory for a thread's stack");
    r->stack_count++;
    r->spare_stacks[r->spare_count++] = stack;
    return true;
}

static bool give_stack(block_runner *r, thread *t) {
    if (!r->spare_count && !block_make_stack(r, r->why))
        return false;
    t->stack = r->spare_stacks[--r->spare_count];
    t->context = fiber_prepare(t->stack, run_threads);
    return true;
}

// Returns the `result` of the thread's warp collective.
__attribute__((noinline)) static uint64_t wait_for_turn(block_runner *r) {
    const uint64_t *result = &r->calls[r->current].result;
    thread *self = &r->threads[r->current], *next = next_thread(r);
    if (next == self)
        return *result;
    if (!next->stack && !give_stack(r, next))
        block_stop(NULL);
    report_switch(r, next);
    return fiber_wait(&self->context, next->context, result);
}

__attribute__((noinline, format(printf, 3, 4))) static void
stop_at_misuse(fault_kind kind, void *caller, const char *format, ...) {
    char sentence[128];
    va_list values;
    va_start(values, format);
    vsnprintf(sentence, sizeof sentence, format, values);
    va_end(values);
    if (running->launch.observer)
        running->launch.observer->misuse(kind, (uintptr_t)caller, sentence);
    block_stop("%s; warplab explain finds the line", sentence);
}

void emulator_bad_width(int width) {
    stop_at_misuse(FAULT_BAD_WIDTH, __builtin_return_address(0),
                   "shuffles with the width %d, which is not 1, 2, 4, 8, 16 or 32", width);
}

static inline void join_collective(block_runner *r, size_t number, lane_call call) {
    r->calls[number].value = call.value;
    r->calls[number].mask = call.mask;
    r->calls[number].collective = call.collective;
    r->calls[number].source = call.source % (2 * WARP_LANES);
    r->warps[number / WARP_LANES].in_collective |= 1U << number % WARP_LANES;
}

__attribute__((noinline)) static uint64_t meet_and_wait(enum emulator_collective what,
                                                        unsigned mask, uint64_t value,
                                                        unsigned source, void *caller) {
    block_runner *r = current_runner();
    if (!(mask >> r->current % WARP_LANES & 1) && what != EMULATOR_ACTIVE)
        stop_at_misuse(FAULT_BAD_MASK, caller,
                       "passes the mask 0x%08x, which lacks its own lane %u", mask,
                       r->current % WARP_LANES);
    join_collective(r, r->current, (lane_call){value, 0, mask, what, source});
    return wait_for_turn(r);
}

unsigned long long emulator_meet(enum emulator_collective what, unsigned mask,
                                 unsigned long long value, unsigned source) {
    block_runner *r = running;
    if (in_relay()) {
        size_t number = (size_t)(emulator_relay.current - r->threads), lane = number % WARP_LANES;
        thread *last_lane = emulator_relay.current + (WARP_LANES - 1 - lane);
        if (emulator_relay.last > last_lane) // the warp must go on before the next one does
            emulator_relay.last = last_lane;
        if (in_relay() && (mask >> lane & 1 || what == EMULATOR_ACTIVE)) {
            join_collective(r, number, (lane_call){value, 0, mask, what, source});
            return pass_on(&r->calls[number].result);
        }
    }
    return meet_and_wait(what, mask, value, source, __builtin_return_address(0));
}

void emulator_barrier(int predicate) {
    if (predicate)
        running->votes++;
    if (in_relay())
        pass_on(&running->calls[0].result);
    else
        wait_for_turn(current_runner());
}

int emulator_agreed(void) { return running->last_votes; }

void emulator_grid_wait(void) {
    block_runner *r = current_runner();
    if (!r->launch.shape->cooperative)
        block_stop("waits for the whole grid, which needs cudaLaunchCooperativeKernel");
    r->at_grid_barrier = r->launch.list_shared != NULL; // an estimate takes one block at a time
    if (!r->at_grid_barrier)
        return;
    fiber_switch(&r->threads[r->current].context, r->host_context);
    report_switch(r, &r->threads[r->current]);
}

void emulator_yield(void) {
    block_runner *r = current_runner();
    r->warps[r->current / WARP_LANES].yielded |= 1U << r->current % WARP_LANES;
    wait_for_turn(r);
}

void emulator_keep_pace(void) {
    block_runner *r = in_relay() ? running : current_runner();
    size_t number = in_relay() ? (size_t)(emulator_relay.current - r->threads) : r->current;
    r->warps[number / WARP_LANES].pacing |= 1U << number % WARP_LANES;
    if (in_relay())
        pass_on(&r->calls[0].result);
    else
        wait_for_turn(r);
}

// The number of the running thread, for code that must not end a strip or a relay.
static unsigned own_number(const block_runner *r) {
    return emulator_row_end         ? emulator_strip.row + emulator_strip.x
           : emulator_relay.current ? (unsigned)(emulator_relay.current - r->threads)
                                    : r->current;
}

void emulator_poll(void) {
    block_runner *r = running;
    if (emulator_round.used) // such a kernel waits for nothing
        return;
    unsigned number = own_number(r);
    r->polls = r->poller == number ? r->polls + 1 : 0;
    r->poller = number;
    if (r->polls % POLLS_BEFORE_YIELD == POLLS_BEFORE_YIELD - 1)
        emulator_yield();
}

void block_pause(void) {
    running->warps[running->current / WARP_LANES].paused |= 1U << running->current % WARP_LANES;
    wait_for_turn(running);
}

void emulator_trap(const char *what, const char *file, int line) {
    block_stop("stopped at %s:%d: %s", file, line, what);
}

FIBER_ABANDONS void block_stop(const char *format, ...) {
    block_runner *r = current_runner();
    if (format) {
        char what[512];
        va_list values;
        va_start(values, format);
        vsnprintf(what, sizeof what, format, values);
        va_end(values);
        failure_set(r->why, WL_FAULT, "thread %s of block %s %s",
                    name_index(r->current, r->launch.shape->block).text,
                    name_index(r->block, r->launch.shape->grid).text, what);
    }
    r->stopped = true;
    fiber_switch(&r->threads[r->current].context, r->host_context);
}

bool block_running(void) { return running; }
const char *block_stack_top(void) {
    block_runner *r = current_runner();
    return r->threads[r->current].stack;
}

void block_take_stacks(block_runner *r) {
    for (thread *t = r->threads; t < r->threads + r->thread_count; t++)
        if (t->stack) {
            fiber_stack_abandon(t->stack);
            r->spare_stacks[r->spare_count++] = t->stack;
            t->stack = NULL;
        }
}

bool block_resume(block_runner *r) {
    running = r;
    r->at_grid_barrier = false;
    fiber_switch(&r->host_context, r->threads[r->current].context);
    running = NULL;
    if (r->stopped)
        block_take_stacks(r);
    return !r->stopped;
}

bool block_run_strip(block_runner *r, int64_t block, unsigned count, unsigned row, failure *why) {
    for (unsigned number = 0; number < r->warp_count; number++) {
        unsigned lanes = r->thread_count - number * WARP_LANES;
        uint32_t live = lanes < WARP_LANES ? (1U << lanes) - 1 : ~0U;
        r->warps[number] = (warp){.live = live, .ready = live};
    }
    r->block = block;
    r->why = why;
    r->current = 0;
    r->stopped = false;
    r->votes = 0;
    r->polls = 0;
    r->all_started = r->all_wait && !r->launch.observer && count == 1 && row == 0;
    for (thread *t = r->threads; t < r->threads + (r->all_started ? r->thread_count : 1); t++)
        if (!t->stack && !give_stack(r, t)) {
            block_take_stacks(r);
            return false;
        }
    report_switch(r, next_thread(r));
    emulator_block_index = split_index(block, r->launch.shape->grid);
    emulator_thread_index = r->threads[row].index;
    r->never_waits = r->launch.kernel->loops && !r->all_started;
    // The threads of a round must be worth its start, and blocks cannot share their shared memory.
    emulator_round = (struct emulator_rounds){.allowed = r->never_waits && row == 0 &&
                                                         count * r->thread_count >= WARP_LANES &&
                                                         (count == 1 || r->launch.has_no_shared)};
    if (r->never_waits) {
        unsigned first = emulator_block_index.x;
        emulator_strip = (struct emulator_strip){first, first + count, first, row};
        emulator_row_end = emulator_block_size.x;
    }
    return block_resume(r);
}
