#include "lab/emulator/block.h"

#include "lab/base/text.h"
#include "lab/emulator/collectives.h"
#include "lab/emulator/fiber.h"
#include <stdarg.h>

enum { POLLS_BEFORE_YIELD = 16 };

// Kernels know these as threadIdx, blockIdx, blockDim and gridDim.
THREAD_LOCAL index3 emulator_thread_index, emulator_block_index, emulator_block_size,
    emulator_grid_size;

THREAD_LOCAL struct emulator_relay emulator_relay;
THREAD_LOCAL bool emulator_looping; // see emulator_kernel.loops

static THREAD_LOCAL block_runner *running;

// ---- Choosing the next thread ----

static bool wake_warp(block_runner *r, unsigned number) {
    warp *w = &r->warps[number];
    complete_warp_collectives(r, number, false);
    if (!w->ready && !w->paused)
        complete_warp_collectives(r, number, true);
    if (!w->ready && r->launch.observer) {
        w->ready = r->launch.observer->stalled(number, w->paused);
        w->paused &= ~w->ready;
    }
    return w->ready;
}

// All live threads are ready. The relay is of those before the first that has ended.
static void begin_relay(block_runner *r) {
    const warp *w = r->warps;
    while (w < r->warps + r->warp_count - 1 && w->live == ~0U)
        w++;
    size_t count = (size_t)(w - r->warps) * WARP_LANES + (size_t)__builtin_ctzl(~(uint64_t)w->live);
    r->has_barriers |= count == r->thread_count;
    if (count > 1 && !r->launch.observer)
        emulator_relay = (struct emulator_relay){r->threads, r->threads + count - 1};
}

// No warp can go on by itself. False if that is because all threads have ended.
static bool wake_block(block_runner *r) {
    bool yielded = false;
    for (warp *w = r->warps; w < r->warps + r->warp_count; w++) {
        yielded |= w->yielded != 0;
        w->ready = w->yielded;
        w->yielded = 0;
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
    begin_relay(r);
    return true;
}

__attribute__((noinline)) static int next_warp(block_runner *r, unsigned number) {
    if (wake_warp(r, number))
        return (int)number;
    for (number++;; number++) {
        if (number == r->warp_count) {
            if (!wake_block(r))
                return -1;
            number = 0;
        }
        if (r->warps[number].ready)
            return (int)number;
    }
}

// Makes another thread the current one, or returns NULL at the end of the block.
static inline thread *next_thread(block_runner *r) {
    int number = (int)(r->current / WARP_LANES);
    if (!r->warps[number].ready && (number = next_warp(r, (unsigned)number)) < 0)
        return NULL;
    uint32_t *ready = &r->warps[number].ready;
    r->current = (unsigned)(number * WARP_LANES + __builtin_ctz(*ready));
    *ready &= *ready - 1;
    emulator_thread_index = r->threads[r->current].index;
    return &r->threads[r->current];
}

// ---- Running threads ----

static inline void report_switch(block_runner *r, const thread *t) {
    if (r->launch.observer)
        r->launch.observer->switched(r->current, t->stack);
}

// The kernel's own loop has come to a thread that needs the runner. Those before it have ended.
__attribute__((noinline)) static void leave_loop(block_runner *r) {
    index3 i = emulator_thread_index, size = emulator_block_size;
    emulator_looping = r->never_waits = false;
    char *stack = r->threads[0].stack;
    r->threads[0].stack = NULL;
    r->current = i.x + size.x * (i.y + size.y * i.z);
    r->threads[r->current].stack = stack;
    warp *w = r->warps;
    for (; w < r->warps + r->current / WARP_LANES; w++)
        w->live = w->ready = 0;
    w->live &= ~0U << r->current % WARP_LANES;
    w->ready = w->live & (w->live - 1);
}

// The threads before the current one have come to a barrier, or have ended.
__attribute__((noinline)) static void leave_relay(block_runner *r) {
    r->current = (unsigned)(emulator_relay.current - r->threads);
    emulator_relay = (struct emulator_relay){0};
    warp *w = r->warps;
    for (; w < r->warps + r->current / WARP_LANES; w++)
        w->ready = 0;
    w->ready &= ~1U << r->current % WARP_LANES;
}

// For code that a kernel's thread has called.
static inline block_runner *current_runner(void) {
    if (emulator_looping)
        leave_loop(running);
    else if (emulator_relay.current)
        leave_relay(running);
    return running;
}

static inline bool next_row(block_runner *r) {
    if (++r->strip_at == r->strip_count) {
        r->strip_at = 0;
        if ((r->row += emulator_block_size.x) == r->thread_count)
            return false;
    }
    r->block = r->strip_first + r->strip_at;
    emulator_block_index = r->strip[r->strip_at];
    emulator_thread_index = r->threads[r->row].index;
    return true;
}

// Runs thread after thread on one stack, until the next one has a stack of its own.
static void run_threads(void) {
    block_runner *r = running;
    void (*call)(const void *const *) = r->launch.kernel->call;
    for (const void *const *argument = r->launch.arguments;;) {
        __asm__("" : "+r"(call)); // there must be one such place; see below
        call(argument);
        if (emulator_looping && next_row(r))
            continue;
        if (emulator_looping) { // all of the strip has ended
            emulator_looping = false;
            r->spare_stacks[r->spare_count++] = r->threads[0].stack;
            r->threads[0].stack = NULL;
            fiber_switch(&r->threads[0].context, r->host_context, 0);
        }
        thread *t = emulator_relay.current;
        if (t != emulator_relay.last) {
            size_t number = (size_t)(t - r->threads);
            r->warps[number / WARP_LANES].live &= ~(1U << number % WARP_LANES);
            r->spare_stacks[r->spare_count++] = t->stack;
            t->stack = NULL;
            __builtin_prefetch(t[3].context);
            __builtin_prefetch((char *)t[3].context + 64);
            emulator_relay.current = t + 1;
            emulator_thread_index = t[1].index;
            // The next thread's kernel is about to return, and the CPU expects a return to the
            // place of the latest call.
            call = fiber_leave;
            argument = t[1].context;
            continue;
        }
        t = &r->threads[current_runner()->current];
        r->warps[r->current / WARP_LANES].live &= ~(1U << r->current % WARP_LANES);
        thread *next = next_thread(r);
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
        fiber_switch(&t->context, next ? next->context : r->host_context,
                     r->calls[r->current].result);
    }
}

static bool give_stack(block_runner *r, thread *t) {
    t->stack =
        r->spare_count ? r->spare_stacks[--r->spare_count] : fiber_stack_make(r->stack_count++);
    if (!t->stack)
        return failure_set(r->why, WL_FAULT, "the emulator has no memory for a thread's stack");
    t->context = fiber_prepare(t->stack, run_threads);
    return true;
}

__attribute__((noinline)) static uint64_t wait_for_any(block_runner *r, thread *self) {
    thread *next = next_thread(r);
    if (next == self)
        return r->calls[r->current].result;
    if (!next->stack && !give_stack(r, next))
        block_stop(NULL);
    report_switch(r, next);
    return fiber_switch(&self->context, next->context, r->calls[r->current].result);
}

// Returns the thread's `result`. Mostly the neighbouring lane is next, and then this is all the
// work.
static inline uint64_t wait_for_turn(block_runner *r) {
    unsigned current = r->current;
    thread *self = &r->threads[current], *next = self + 1;
    uint32_t *ready = &r->warps[current / WARP_LANES].ready, bit = 2U << current % WARP_LANES;
    if (!(*ready & bit) || !next->stack || r->launch.observer)
        return wait_for_any(r, self);
    *ready ^= bit;
    r->current = current + 1;
    emulator_thread_index = next->index;
    return fiber_switch(&self->context, next->context, r->calls[r->current].result);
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

unsigned long long emulator_meet(enum emulator_collective what, unsigned mask,
                                 unsigned long long value, unsigned source) {
    block_runner *r = current_runner();
    lane_call *self = &r->calls[r->current];
    if (!(mask >> r->current % WARP_LANES & 1) && what != EMULATOR_ACTIVE)
        stop_at_misuse(FAULT_BAD_MASK, __builtin_return_address(0),
                       "passes the mask 0x%08x, which lacks its own lane %u", mask,
                       r->current % WARP_LANES);
    self->collective = what;
    self->mask = mask;
    self->value = value;
    self->source = source % (2 * WARP_LANES);
    r->warps[r->current / WARP_LANES].in_collective |= 1U << r->current % WARP_LANES;
    return wait_for_turn(r);
}

void emulator_barrier(int predicate) {
    if (predicate)
        running->votes++;
    thread *self = emulator_relay.current;
    if (self == emulator_relay.last) {
        wait_for_turn(current_runner());
        return;
    }
    emulator_relay.current = self + 1;
    emulator_thread_index = self[1].index;
    fiber_switch(&self->context, self[1].context, 0);
}

int emulator_agreed(void) { return running->last_votes; }

void emulator_grid_wait(void) {
    block_runner *r = current_runner();
    if (!r->launch.shape->cooperative)
        block_stop("waits for the whole grid, which needs cudaLaunchCooperativeKernel");
    r->at_grid_barrier = r->launch.list_shared != NULL; // an estimate takes one block at a time
    if (!r->at_grid_barrier)
        return;
    fiber_switch(&r->threads[r->current].context, r->host_context, 0);
    report_switch(r, &r->threads[r->current]);
}

void emulator_yield(void) {
    block_runner *r = current_runner();
    r->warps[r->current / WARP_LANES].yielded |= 1U << r->current % WARP_LANES;
    wait_for_turn(r);
}

void emulator_poll(void) {
    block_runner *r = current_runner();
    r->polls = r->poller == r->current ? r->polls + 1 : 0;
    r->poller = r->current;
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
    fiber_switch(&r->threads[r->current].context, r->host_context, 0);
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
    fiber_switch(&r->host_context, r->threads[r->current].context, 0);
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
    r->strip_first = block;
    r->strip_count = count;
    r->strip_at = 0;
    r->row = row;
    emulator_block_index = r->strip[0] = split_index(block, r->launch.shape->grid);
    for (unsigned i = 1; i < count; i++) {
        r->strip[i] = r->strip[i - 1];
        if (++r->strip[i].x == emulator_grid_size.x)
            r->strip[i] = split_index(block + i, r->launch.shape->grid);
    }
    bool relay = r->has_barriers && !r->launch.observer && count == 1 && row == 0;
    for (thread *t = r->threads; t < r->threads + (relay ? r->thread_count : 1); t++)
        if (!give_stack(r, t)) {
            block_take_stacks(r);
            return false;
        }
    report_switch(r, next_thread(r));
    if (relay)
        begin_relay(r);
    emulator_looping = r->never_waits = r->launch.kernel->loops && !relay;
    emulator_thread_index = r->threads[row].index;
    return block_resume(r);
}
