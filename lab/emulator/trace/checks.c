#include "lab/emulator/trace/checks.h"

#include "lab/emulator/trace/leftovers.h"
#include "lab/emulator/trace/probe.h"
#include "lab/emulator/trace/races.h"
#include <stdlib.h>
#include <string.h>

typedef struct {
    const site *site;
    const char *address;
} past_load;

struct checks {
    const watch_plan *plan;
    unsigned threads;
    order *order;
    hazards *hazards;
    races *races;
    probe *probe;

    int64_t block, finished_blocks;
    bool inputs_stale;
    bool barrier_fault; // the races that it causes are suppressed
    unsigned ended;     // the threads that had ended at the latest barrier
    // An atomic is judged once it is known whether its result is used.
    global_access atomic;
    char before_atomic[WIDEST];
    past_load last_access[BLOCK_THREADS]; // if it was a load
};

// For the callbacks of the other modules.
static checks *current;

fault *checks_add_fault(checks *c, fault_kind kind, actor who, actor other) {
    const watch_plan *plan = c->plan;
    fault *f = c->inputs_stale
                   ? NULL
                   : fault_list_add(plan->faults, kind, who, other, c->block, plan->launch.shape);
    if (f) {
        f->kernel = plan->kernel;
        f->launch = plan->number;
    }
    return f;
}

bool checks_inputs_stale(const checks *c) { return c->inputs_stale; }

static fault *add_memory_fault(checks *c, fault_kind kind, actor who, actor other,
                               const region *array, const char *address) {
    bool suppressed = c->barrier_fault && kind != FAULT_INPUT_CHANGED;
    fault *f = suppressed ? NULL : checks_add_fault(c, kind, who, other);
    if (f)
        f->subject = region_place(array, address, who.site->width);
    return f;
}

static void on_hazard(actor who, actor other, const region *variable, const char *address) {
    add_memory_fault(current, other.site ? FAULT_RACE : FAULT_UNINITIALISED, who, other, variable,
                     address);
}

static void on_race(actor who, actor other, const char *address, bool signalled) {
    fault *f = add_memory_fault(current, FAULT_RACE, who, other, who.site->region, address);
    if (f)
        f->lacks_fence = signalled;
}

static void on_unordered_load(const global_access *load, actor other, const char *stale) {
    const site *s = load->who.site;
    unsafe_value v = {load->who, .writer = other, .array = s->region,
                      .address = (char *)load->address};
    memcpy(v.seen, load->before, s->width);
    memcpy(v.stale, stale, s->width);
    if (memcmp(v.seen, v.stale, sizeof v.seen) != 0)
        probe_add(current->probe, &v);
}

static void on_unsafe_value(const unsafe_value *v, const char *element) {
    if (!v->reason) {
        fault *f = add_memory_fault(current, FAULT_RACE, v->who, v->writer, v->array, v->address);
        if (f)
            f->lacks_fence = v->writer.block_offset != 0;
        return;
    }
    fault *f = checks_add_fault(current, FAULT_ABSENT_LANE, v->who, (actor){0});
    if (f)
        f->subject = text_format("shuffles from lane %u, which %s, and %s depends on such an "
                                 "undefined value",
                                 v->lane, v->reason, element ?: "whether the block finishes");
}

// ---- Global memory ----

// The value is compared too, since a library function such as sincosf writes unseen.
static bool is_blank(const region *array, const char *value, unsigned width) {
    for (unsigned i = 0; i < width; i++)
        if (value[i] != array->blank)
            return false;
    return true;
}

static void check_first_read(checks *c, const global_access *a, region *array) {
    const watch_plan *plan = c->plan;
    unsigned width = a->who.site->width;
    if (array->contents == CONTENTS_KEPT) {
        // A ticket, a flag or a kernel's own variable may count on from solve to solve by design.
        // The engine's second solve then decides.
        bool variable = array != a->who.site->region;
        fault reader = {FAULT_LEFTOVER,
                        a->who,
                        .block = c->block,
                        .shape = *plan->launch.shape,
                        .kernel = plan->kernel,
                        .launch = plan->number,
                        .warning =
                            variable || a->use == USE_EXCHANGE || a->use == USE_VOLATILE_LOAD};
        leftovers_note_read(plan->faults->leftovers, &reader, array, a->address, a->before);
        region_note_write(array, a->address, width); // one record is enough
    } else if (!plan->stale && c->finished_blocks == c->block &&
               is_blank(array, a->before, width)) {
        add_memory_fault(c, FAULT_UNINITIALISED, a->who, (actor){0}, array, a->address);
    }
}

static void check_contents(checks *c, const global_access *a, access_part part) {
    const site *s = a->who.site;
    const region_list *variables = &c->plan->variables->device;
    region *array = s->region;
    if ((uintptr_t)array - (uintptr_t)variables->items < variables->count * sizeof *array) {
        if (!c->plan->machine->device.solves_repeat)
            return;
        array = leftovers_variable(c->plan->faults->leftovers, array);
    }
    if (array->contents == CONTENTS_GIVEN)
        return;
    // The later pieces of a structure may be padding.
    if (s->access != ACCESS_STORE && part != LATER_PIECE &&
        region_is_unwritten(array, a->address, s->width))
        check_first_read(c, a, array);
    if (s->access != ACCESS_LOAD)
        region_note_write(array, a->address, s->width);
}

static void check_global(checks *c, const global_access *a, access_part part) {
    static const actor nobody;
    const site *s = a->who.site;
    region *array = s->region;
    if (!array->read_only) {
        races_access(c->races, a);
        check_contents(c, a, part);
    } else if (s->access != ACCESS_LOAD) {
        add_memory_fault(c, FAULT_INPUT_CHANGED, a->who, nobody, array, a->address);
    }
    c->inputs_stale |= c->plan->stale && s->access != ACCESS_STORE && !array->input;
    array->input &= s->access == ACCESS_LOAD;
}

// ---- Accesses ----

static void check_access(checks *c, const global_access *a, access_part part) {
    memory_space space = a->who.site->space;
    if (space == SPACE_GLOBAL)
        check_global(c, a, part);
    if (a->use == USE_VOLATILE_LOAD || a->use == USE_EXCHANGE)
        order_observe(c->order, a->who.thread, a->address);
    if (a->use == USE_VOLATILE_STORE || a->use == USE_UPDATE || a->use == USE_EXCHANGE)
        order_signal(c->order, a->who.thread, a->address, space);
    if (a->use == USE_VOLATILE_STORE && space == SPACE_GLOBAL)
        order_pass_value(c->order, a->who.thread, a->address);
}

static void settle_atomic(checks *c) {
    if (c->atomic.address)
        check_access(c, &c->atomic, WHOLE_VALUE);
    c->atomic.address = NULL;
}

void checks_access(checks *c, actor who, const char *address, access_part part, bool is_volatile) {
    const site *s = who.site;
    bool loads = s->access == ACCESS_LOAD;
    settle_atomic(c);
    if (!loads && part != LATER_PIECE)
        checks_settle(c);
    c->last_access[who.thread] = (past_load){s, loads ? address : NULL};
    if (s->space == SPACE_SHARED)
        hazards_access(c->hazards, who, s->region, address, part == WHOLE_VALUE);
    else if (!loads)
        probe_note_write(c->probe, s->region, address, s->width);
    if (s->access == ACCESS_ATOMIC) {
        c->atomic = (global_access){who, address, USE_UPDATE, c->before_atomic};
        memcpy(c->before_atomic, address, s->width);
    } else if (is_volatile) {
        memory_use use = loads ? USE_VOLATILE_LOAD : USE_VOLATILE_STORE;
        check_access(c, &(global_access){who, address, use, address}, part);
    } else if (s->space == SPACE_GLOBAL) {
        check_global(c, &(global_access){who, address, loads ? USE_LOAD : USE_STORE, address},
                     part);
    }
}

void checks_result_used(checks *c) {
    c->atomic.use = USE_EXCHANGE;
    settle_atomic(c);
}

void checks_recheck(checks *c, unsigned thread, const char *address) {
    if (c->last_access[thread].address == address)
        fault_list_excuse(c->plan->faults, c->last_access[thread].site);
}

void checks_settle(checks *c) {
    settle_atomic(c);
    hazards_settle(c->hazards);
    races_settle(c->races);
}

// ---- Synchronisation ----

void checks_fence(checks *c, unsigned thread, bool device_wide) {
    settle_atomic(c);
    order_fence(c->order, thread, device_wide);
}

void checks_collective(checks *c, unsigned warp, uint32_t lanes, enum emulator_collective what) {
    settle_atomic(c);
    if (what != EMULATOR_ACTIVE)
        order_collective(c->order, warp, lanes, what);
}

void checks_absent_source(checks *c, actor who, unsigned lane, const char *reason) {
    probe_add(c->probe, &(unsafe_value){who, lane, reason});
}

static unsigned count_waiting_at(const checks *c, const site *const *waits_at, const site *s) {
    unsigned count = 0;
    for (unsigned t = 0; t < c->threads; t++)
        count += waits_at[t] == s;
    return count;
}

// Threads at different barriers are a fault. Those that have ended get one warning, at the first
// barrier that they miss.
static void check_arrivals(checks *c, const site *const *waits_at) {
    unsigned waiter = 0, absent = 0;
    while (!waits_at[waiter])
        waiter++;
    unsigned waiting = count_waiting_at(c, waits_at, waits_at[waiter]);
    if (waiting + c->ended == c->threads || c->barrier_fault)
        return;
    c->ended = count_waiting_at(c, waits_at, NULL);
    c->barrier_fault = waiting + c->ended < c->threads;
    while (waits_at[absent] == waits_at[waiter] || (c->barrier_fault && !waits_at[absent]))
        absent++;
    fault *f = checks_add_fault(c, FAULT_BARRIER, (actor){waits_at[waiter], waiter},
                                (actor){waits_at[absent], absent});
    if (f) {
        f->warning = !c->barrier_fault;
        f->waiting = waiting;
        f->waiting_with_other = count_waiting_at(c, waits_at, waits_at[absent]);
    }
}

void checks_barrier(checks *c, const site *const *waits_at) {
    checks_settle(c);
    order_barrier(c->order);
    hazards_barrier(c->hazards);
    check_arrivals(c, waits_at);
}

// ---- Launches and blocks ----

void checks_rerun_access(checks *c, actor who, const char *address, bool is_volatile) {
    probe_access(c->probe, who, address, is_volatile);
}

uint64_t checks_rerun_shuffle(const checks *c, const site *s) { return probe_shuffle(c->probe, s); }

checks *checks_begin(const watch_plan *plan) {
    static const race_listener listener = {on_race, on_unordered_load};
    checks *c = current = allocate(1, sizeof *c);
    c->plan = plan;
    c->threads = (unsigned)extent_volume(plan->launch.shape->block);
    c->order = order_make();
    c->hazards = hazards_make(&plan->variables->shared, c->order, on_hazard);
    c->races = races_make(c->order, &listener);
    c->probe = probe_make(on_unsafe_value);
    if (!plan->faults->leftovers)
        plan->faults->leftovers = leftovers_make();
    return c;
}

void checks_end(checks *c) {
    probe_free(c->probe);
    races_free(c->races);
    hazards_free(c->hazards);
    order_free(c->order);
    free(c);
}

void checks_begin_block(checks *c, int64_t block, bool resumed) {
    c->block = block;
    c->inputs_stale = c->barrier_fault = false;
    c->ended = 0;
    memset(c->last_access, 0, c->threads * sizeof *c->last_access);
    order_begin_block(c->order);
    hazards_begin_block(c->hazards, resumed);
    races_begin_block(c->races, block);
    probe_begin_block(c->probe);
}

void checks_end_block(checks *c, bool last, bool (*rerun)(void)) {
    checks_settle(c);
    races_end_block(c->races);
    if (!rerun) {
        c->plan->faults->cut_short = true;
        return;
    }
    c->finished_blocks++;
    hazards_barrier(c->hazards);
    if (!c->inputs_stale && !c->barrier_fault)
        probe_judge(c->probe, last, rerun);
}
