#include "lab/emulator/trace/order.h"

#include "lab/base/text.h"
#include "lab/emulator/trace/address_map.h"
#include <stdlib.h>
#include <string.h>

// An access by a lane comes before the present of thread t if its time is below the warp's entry in
// `whole_warp`, or below known[t][lane].
typedef struct {
    uint32_t whole_warp[BLOCK_WARPS];
    uint32_t (*known)[WARP_LANES]; // NULL until part of a warp makes a collective
} warp_order;

// The accesses that fences have covered: those with a time below one of these.
typedef struct {
    uint32_t block;   // for every thread
    uint32_t relayed; // for what other threads of the block had released
    uint32_t lanes[WARP_LANES];
    bool fenced;
} coverage;

// A fence's coverage passes to its warp at a collective and to its block at a barrier. It is
// released when a thread that it has reached signals.
typedef struct {
    uint32_t pending[BLOCK_WARPS]; // the lanes with an entry in `fences`
    coverage warps[BLOCK_WARPS], block[BLOCK_WARPS], released[BLOCK_WARPS];
    coverage all_released; // its `lanes` mean nothing
    bool block_fenced, block_changed;
} scope_state;

typedef struct {
    bool used; // by the running block
    scope_state state;
    coverage fences[BLOCK_THREADS]; // each thread's latest
} scope;
enum { SCOPE_BLOCK, SCOPE_DEVICE, SCOPES };

// The latest releases that have been acquired: of an earlier block by a fence, within this block,
// and of an earlier block by a value.
typedef struct {
    uint32_t serial, time, value_serial;
} horizon;

// What an address passes on to those who observe it.
typedef struct {
    horizon released;
    uint32_t signaller; // the serial of the latest block that signalled here
    bool device_wide;   // whether that block released to other blocks
    uint32_t storer;    // the serial of the latest block that passed a value here
} flag;

struct order {
    uint32_t serial, time, barrier;
    warp_order writes, reads;
    scope *scopes; // NULL until a fence
    address_map flags;
    horizon threads[BLOCK_THREADS], block, furthest;
    // The time of each warp's latest passed value, and of the barrier before the latest of all.
    uint32_t value_times[BLOCK_WARPS], value_barrier;
    bool passed_value;
};

static uint32_t later(uint32_t a, uint32_t b) { return a > b ? a : b; }

static horizon further(horizon a, horizon b) {
    return (horizon){later(a.serial, b.serial), later(a.time, b.time),
                     later(a.value_serial, b.value_serial)};
}

static bool any_acquired(const order *o) {
    return o->furthest.serial || o->furthest.time || o->furthest.value_serial;
}

static horizon horizon_of(const order *o, unsigned thread) {
    return further(o->threads[thread], o->block);
}

// NULL if the running block has made no fence of the scope.
static scope_state *state_of(const order *o, int number) {
    return o->scopes && o->scopes[number].used ? &o->scopes[number].state : NULL;
}

order *order_make(void) { return allocate(1, sizeof(order)); }

static void forget_warps(warp_order *w) {
    free(w->known);
    *w = (warp_order){0};
}

void order_free(order *o) {
    forget_warps(&o->writes);
    forget_warps(&o->reads);
    address_map_free(&o->flags);
    free(o->scopes);
    free(o);
}

void order_begin_block(order *o) {
    o->serial++;
    o->time = o->barrier = o->value_barrier = 0;
    o->passed_value = false;
    memset(o->value_times, 0, sizeof o->value_times);
    forget_warps(&o->writes);
    forget_warps(&o->reads);
    for (int number = 0; o->scopes && number < SCOPES; number++)
        o->scopes[number].used = false;
    if (any_acquired(o))
        memset(o->threads, 0, sizeof o->threads);
    o->block = o->furthest = (horizon){0};
}

uint32_t order_serial(const order *o) { return o->serial; }
uint32_t order_time(const order *o) { return o->time; }

// ---- Barriers and collectives ----

static void merge(coverage *into, const coverage *more) {
    if (!more->fenced)
        return;
    into->fenced = true;
    into->block = later(into->block, more->block);
    into->relayed = later(into->relayed, more->relayed);
    for (int lane = 0; lane < WARP_LANES; lane++)
        into->lanes[lane] = later(into->lanes[lane], more->lanes[lane]);
}

static void share_fences(scope *s, unsigned warp, uint32_t lanes) {
    FOR_LANES(lane, s->state.pending[warp] & lanes) {
        merge(&s->state.warps[warp], &s->fences[warp * WARP_LANES + lane]);
    }
    s->state.pending[warp] &= ~lanes;
}

void order_barrier(order *o) {
    o->barrier = ++o->time;
    o->block = o->furthest;
    for (int number = 0; number < SCOPES; number++) {
        scope_state *s = state_of(o, number);
        for (unsigned warp = 0; s && warp < BLOCK_WARPS; warp++) {
            share_fences(&o->scopes[number], warp, ~0U);
            merge(&s->block[warp], &s->warps[warp]);
            s->block_fenced = s->block_changed = true;
        }
    }
}

static void join(warp_order *w, unsigned warp, uint32_t lanes, uint32_t now) {
    if (lanes == ~0U) {
        w->whole_warp[warp] = now;
        return;
    }
    if (!w->known)
        w->known = allocate(BLOCK_THREADS, sizeof *w->known);
    uint32_t(*known)[WARP_LANES] = &w->known[warp * WARP_LANES], joined[WARP_LANES] = {0};
    FOR_LANES(member, lanes) {
        for (int lane = 0; lane < WARP_LANES; lane++)
            joined[lane] = later(known[member][lane], joined[lane]);
    }
    FOR_LANES(member, lanes) { joined[member] = now; }
    FOR_LANES(member, lanes) { memcpy(known[member], joined, sizeof joined); }
}

void order_collective(order *o, unsigned warp, uint32_t lanes, enum emulator_collective what) {
    join(&o->reads, warp, lanes, ++o->time);
    if (what == EMULATOR_SYNC || what == EMULATOR_MATRIX)
        join(&o->writes, warp, lanes, o->time);
    for (int number = 0; number < SCOPES; number++)
        if (state_of(o, number))
            share_fences(&o->scopes[number], warp, lanes);
    if (!any_acquired(o))
        return;
    horizon *members = &o->threads[warp * WARP_LANES], joined = {0};
    FOR_LANES(lane, lanes) { joined = further(joined, members[lane]); }
    FOR_LANES(lane, lanes) { members[lane] = joined; }
}

static uint32_t known_until(const warp_order *w, unsigned thread, unsigned lane) {
    return later(w->whole_warp[thread / WARP_LANES], w->known ? w->known[thread][lane] : 0);
}

// ---- Fences and signals ----

void order_fence(order *o, unsigned thread, bool device_wide) {
    coverage covered = {o->barrier, horizon_of(o, thread).time, .fenced = true};
    for (unsigned lane = 0; lane < WARP_LANES; lane++)
        covered.lanes[lane] = known_until(&o->reads, thread, lane);
    covered.lanes[thread % WARP_LANES] = ++o->time;
    if (!o->scopes)
        o->scopes = allocate(SCOPES, sizeof(scope));
    for (scope *s = o->scopes; s <= &o->scopes[device_wide ? SCOPE_DEVICE : SCOPE_BLOCK]; s++) {
        if (!s->used)
            s->state = (scope_state){0};
        s->used = true;
        s->fences[thread] = covered;
        s->state.pending[thread / WARP_LANES] |= 1U << thread % WARP_LANES;
    }
}

static void release_coverage(scope_state *s, unsigned warp, const coverage *covered) {
    merge(&s->released[warp], covered);
    merge(&s->all_released, covered);
}

// False if no fence of the scope comes before the thread's present.
static bool release(order *o, int number, unsigned thread) {
    scope_state *s = state_of(o, number);
    if (!s)
        return false;
    unsigned own = thread / WARP_LANES;
    bool own_fence = s->pending[own] >> thread % WARP_LANES & 1;
    if (own_fence)
        release_coverage(s, own, &o->scopes[number].fences[thread]);
    release_coverage(s, own, &s->warps[own]);
    for (unsigned warp = 0; s->block_changed && warp < BLOCK_WARPS; warp++)
        release_coverage(s, warp, &s->block[warp]);
    s->block_changed = false;
    bool relays = horizon_of(o, thread).time && s->all_released.fenced;
    return own_fence || s->warps[own].fenced || s->block_fenced || relays;
}

// What the flag passes to threads of the running block.
static horizon passed_on(const order *o, const flag *f) {
    if (f->signaller == o->serial)
        return f->released;
    return (horizon){f->device_wide ? f->signaller : f->released.serial};
}

void order_signal(order *o, unsigned thread, const char *address, memory_space space) {
    if (!release(o, SCOPE_BLOCK, thread))
        return;
    bool device_wide = release(o, SCOPE_DEVICE, thread) && space == SPACE_GLOBAL;
    flag *f = address_map_get(&o->flags, (uintptr_t)address, sizeof *f);
    horizon own = {horizon_of(o, thread).serial, ++o->time};
    device_wide |= f->signaller == o->serial && f->device_wide;
    *f = (flag){further(passed_on(o, f), own), o->serial, device_wide, f->storer};
}

void order_pass_value(order *o, unsigned thread, const char *address) {
    flag *f = address_map_get(&o->flags, (uintptr_t)address, sizeof *f);
    f->storer = o->serial;
    o->value_times[thread / WARP_LANES] = ++o->time;
    o->value_barrier = o->barrier;
    o->passed_value = true;
}

void order_observe(order *o, unsigned thread, const char *address) {
    const flag *f = address_map_find(&o->flags, (uintptr_t)address);
    if (!f)
        return;
    horizon passed = passed_on(o, f);
    passed.value_serial = f->storer < o->serial ? f->storer : 0;
    o->threads[thread] = further(o->threads[thread], passed);
    o->furthest = further(o->furthest, o->threads[thread]);
}

// ---- Questions ----

static bool is_released(const scope_state *s, moment then) {
    return s && (then.time < s->all_released.block ||
                 then.time < s->released[then.thread / WARP_LANES].lanes[then.thread % WARP_LANES]);
}

bool order_precedes(const order *o, moment then, bool read, unsigned thread) {
    if (then.time < o->barrier || then.thread == thread)
        return true;
    unsigned warp = then.thread / WARP_LANES, lane = then.thread % WARP_LANES;
    bool same_warp = warp == thread / WARP_LANES;
    if (same_warp && then.time < known_until(read ? &o->reads : &o->writes, thread, lane))
        return true;
    const scope_state *s = state_of(o, SCOPE_BLOCK);
    return s && ((same_warp && then.time < s->warps[warp].lanes[lane]) ||
                 (then.time < horizon_of(o, thread).time && is_released(s, then)));
}

bool order_has_released(const order *o) {
    const scope_state *s = state_of(o, SCOPE_DEVICE);
    return o->passed_value || (s && s->all_released.fenced);
}

release_kind order_release_of(const order *o, moment then, bool read) {
    const scope_state *s = state_of(o, SCOPE_DEVICE);
    if (is_released(s, then) ||
        (s && then.time < s->all_released.relayed && is_released(state_of(o, SCOPE_BLOCK), then)))
        return RELEASED_BY_FENCE;
    uint32_t passed = later(o->value_barrier, o->value_times[then.thread / WARP_LANES]);
    return read && then.time < passed ? RELEASED_BY_VALUE : NOT_RELEASED;
}

bool order_has_acquired(const order *o, uint32_t serial, release_kind how, unsigned thread) {
    horizon h = horizon_of(o, thread);
    return how != NOT_RELEASED &&
           serial <= later(h.serial, how == RELEASED_BY_VALUE ? h.value_serial : 0);
}
