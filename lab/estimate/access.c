// What loads, stores and atomics cost a warp. The hook before one tells where its lanes go; one
// with no such step is to a local variable.
#include "lab/estimate/reuse.h"
#include <math.h>

enum { KEPT_LOADS = 64 }; // a loaded value stays in a register for so many further loads
enum { ANY_ARRAY = ARRAY_SLOTS };

void access_forget(warp_state *w) {
    for (int i = 0; i <= ANY_ARRAY; i++)
        w->arrays[i].changes++;
}

// Without __restrict__, the compiler must take any two global arrays for the same.
static int slot_of(const replay *r, const site *s) {
    if (s->space == SPACE_GLOBAL && !r->kernel->has_restrict)
        return ANY_ARRAY;
    return r->region % ARRAY_SLOTS;
}

static uint64_t place_key(const warp_state *w, value address, const request *q, int slot,
                          unsigned unit) {
    return mix(mix(address.symbol, q->addresses[__builtin_ctz(q->lanes)] / unit),
               (uint64_t)w->arrays[slot].changes << 8 | unit);
}

static memo *memo_of_place(warp_state *w, uint64_t key) {
    return &w->loaded_memos[(key >> 8) % MEMOS];
}

static const memo *recall(warp_state *w, uint64_t key) {
    const memo *known = memo_of_place(w, key);
    return known->key == key + w->salt && w->loads - known->age < KEPT_LOADS ? known : NULL;
}

static void remember(warp_state *w, uint64_t key, value v) {
    *memo_of_place(w, key) = (memo){key + w->salt, w->loads, v};
}

// The bytes into which the compiler can join neighbouring accesses.
static unsigned joinable_bytes(const site *s, const request *q) {
    unsigned unit = s->region->alignment < WIDEST ? (unsigned)s->region->alignment : WIDEST;
    uintptr_t first = q->addresses[__builtin_ctz(q->lanes)];
    FOR_LANES(lane, unit > q->width ? q->lanes : 0) {
        if ((q->addresses[lane] ^ first) & (unit - 1))
            return 0;
    }
    return unit > q->width ? unit : 0;
}

// The passes that an SM's unit for shared memory and the L1 makes, each of up to 128 bytes.
static double passes_of(const site *s, const request *q, const request_cost *cost) {
    if (s->space == SPACE_GLOBAL && cost->sectors <= cost->ideal_sectors + 1)
        return fmax(1, cost->ideal_sectors * SECTOR_BYTES / LINE_BYTES);
    double conflicts = s->space == SPACE_SHARED
                           ? cost->bank_conflicts
                           : request_measure(q, SPACE_SHARED, s->access).bank_conflicts;
    bool in_pairs = s->access == ACCESS_LOAD && (q->lanes & 7) == 7 &&
                    (q->addresses[0] == q->addresses[1] || q->addresses[0] == q->addresses[2]);
    return fmax(1, ceil(cost->lanes * q->width / LINE_BYTES) / (1 + in_pairs)) + conflicts;
}

static void occupy(replay *r, const statement *hook, double cycles) {
    r->block.cycles[PIPE_MEMORY] += cycles;
    r->costs[hook - r->code->statements].load[LIMIT_SHARED] += cycles;
}

static atomic_type type_of_atomic(const replay *r, const statement *hook) {
    const statement *end = r->code->statements + r->code->blocks[hook->block].end;
    for (const statement *s = hook + 1; s < end && s->built_in && s->op != OP_ATOMIC; s++)
        if (s->type >= TYPE_FLOAT && s->op == OP_ADD)
            return s->type == TYPE_DOUBLE ? ATOMIC_DOUBLE : ATOMIC_FLOAT;
    return ATOMIC_INT;
}

// The cycles until a request to shared memory is done. An atomic on a real number is a loop of
// compare-and-swap, which one lane of those that share an address leaves in each round.
static double use_shared(replay *r, warp_state *w, const statement *hook, double passes,
                         double repeats) {
    const card_model *card = r->card;
    double cycles = passes - 1 + card->issue_cycles[PIPE_MEMORY];
    if (w->site->access == ACCESS_ATOMIC) {
        atomic_type type = type_of_atomic(r, hook);
        double each = card->shared_atomic_cycles[type];
        if (type != ATOMIC_INT) {
            issue(r, w, hook, PIPE_INT, 5 * (repeats + 1), w->floor);
            end_stretch(r, w, (repeats + 1) * each);
        }
        cycles = type == ATOMIC_INT ? cycles + repeats * each : 3 * cycles * (repeats + 1);
    }
    occupy(r, hook, cycles);
    return card->result_cycles[PIPE_MEMORY] + cycles - 1;
}

static moment use_global(replay *r, warp_state *w, const statement *hook, const request *q,
                         value address, moment start, double passes, double repeats) {
    const card_model *card = r->card;
    line_counts *line = &r->costs[hook - r->code->statements];
    access_kind access = w->site->access;
    double atomic_ns = 0;
    if (access == ACCESS_ATOMIC) {
        atomic_type type = type_of_atomic(r, hook);
        // The compiler adds up a warp's integers first if it knows that they go to one address.
        bool combined =
            type == ATOMIC_INT && repeats + 1 == __builtin_popcount(q->lanes) && !address.from_data;
        atomic_ns = card->atomic_ns[type] / (combined ? repeats + 1 : 1);
    }
    block_counts *b = &r->block;
    double before = b->reads.sectors + b->writes.sectors + b->atomics.sectors +
                    b->link_reads.sectors + b->link_writes.sectors;
    reuse_outcome outcome = reuse_request(r, w, q, address.from_data, atomic_ns);
    double moved = b->reads.sectors + b->writes.sectors + b->atomics.sectors +
                   b->link_reads.sectors + b->link_writes.sectors - before;
    line->load[LIMIT_MEMORY] += moved;
    line->load[LIMIT_L2] += moved + repeats * atomic_ns / card->l2_read_ns;
    double cycles =
        fmax(passes - 1 + card->issue_cycles[PIPE_MEMORY], outcome.lines * card->l1_line_cycles);
    occupy(r, hook, cycles);
    bool far = outcome.missed || access == ACCESS_ATOMIC || hook->is_volatile;
    // Parts of the L2 lie further away than others, and the more lines a warp wants at once, the
    // likelier it is to wait for one of those.
    w->missing_lines += far ? outcome.lines : 0;
    double trips = far ? 1 + 0.35 * (1 - 1 / sqrt(w->missing_lines)) : 0;
    moment done = after(start, (far ? trips * card->l2_cycles : card->l1_cycles) + cycles - 1);
    done.trips += (float)trips;
    return done;
}

// At a known address a constant is just an operand.
static value read_constant(replay *r, warp_state *w, const statement *hook, value address,
                           const request_cost *cost) {
    value result = {mix(address.symbol, address.offset), 0, address.ready, address.from_data};
    if (!address.symbol)
        return result;
    double cycles = (cost->repeats + 1) * r->card->constant_repeat_cycles;
    occupy(r, hook, cost->repeats > 0 ? cycles : cycles / 4);
    result.ready = after(issue(r, w, hook, PIPE_MEMORY, 1, address.ready),
                         r->card->constant_cycles + 4 * (cycles - 1));
    return result;
}

static value make_request(replay *r, warp_state *w, const statement *hook, const request *q,
                          const request_cost *cost, value address, int slot) {
    const site *s = w->site;
    moment ready = address.ready, done;
    // A compiler spends more registers on loads where the source has arrays to hold them.
    moment *oldest =
        &w->in_flight[w->loads % (LOADS_IN_FLIGHT / (r->kernel->array_words > 0 ? 1 : 2))];
    if (s->access != ACCESS_STORE)
        ready = later(later(ready, w->arrays[slot].stored), *oldest);
    moment start = issue(r, w, hook, PIPE_MEMORY, 1, ready);
    double passes = passes_of(s, q, cost);
    if (s->space == SPACE_SHARED) {
        done = after(start, use_shared(r, w, hook, passes, cost->repeats));
    } else {
        r->block.asked_bytes += cost->ideal_sectors * SECTOR_BYTES;
        done = use_global(r, w, hook, q, address, start, passes, cost->repeats);
    }
    if (s->access == ACCESS_LOAD) {
        *oldest = done;
        w->latest_load = start;
        w->loads++;
        r->stretch_loads += (int)wl_ceil_div(q->width, WORD_BYTES);
        r->most_loads = r->stretch_loads > r->most_loads ? r->stretch_loads : r->most_loads;
    }
    bool from_data = s->space == SPACE_SHARED ? r->holds_data[slot]
                                              : s->access == ACCESS_LOAD && !hook->is_volatile;
    return (value){new_symbol(r), 0, done, from_data};
}

void access_memory(replay *r, warp_state *w, const statement *hook, const request *q,
                   const request_cost *cost) {
    const site *s = w->site;
    value address = address_of(r, w, hook), result;
    int slot = slot_of(r, s);
    bool plain = !hook->is_volatile && s->access != ACCESS_ATOMIC;
    r->launch.follows_data |= address.from_data;
    unsigned unit = plain && s->space != SPACE_CONSTANT ? joinable_bytes(s, q) : 0;
    uint64_t key = place_key(w, address, q, slot, 1);
    uint64_t wide_key = !unit ? 0
                        : s->access == ACCESS_LOAD
                            ? place_key(w, address, q, slot, unit)
                            : mix(address.symbol, q->addresses[__builtin_ctz(q->lanes)] / unit);
    const memo *known = plain && s->access == ACCESS_LOAD ? recall(w, key) : NULL;
    const memo *wide = unit && !known ? recall(w, wide_key) : NULL;
    if (known) {
        result = known->value;
        remember(w, key, result);
    } else if (s->space == SPACE_CONSTANT) {
        result = read_constant(r, w, hook, address, cost);
    } else if (wide && wide->value.offset + q->width < unit) {
        // The first of the joined accesses has paid for distinct addresses. A broadcast of 16
        // bytes takes two passes.
        result = wide->value;
        memo_of_place(w, wide_key)->value.offset += q->width;
        result.symbol = new_symbol(r);
        result.offset = 0;
        occupy(r, hook, r->card->issue_cycles[PIPE_MEMORY] / 3);
    } else {
        result = make_request(r, w, hook, q, cost, address, slot);
        if (unit)
            remember(w, wide_key, result);
    }
    if (s->access == ACCESS_STORE) {
        w->arrays[slot].changes++;
        w->has_store = true;
        w->store_slot = slot;
        w->store_key = plain ? place_key(w, address, q, slot, 1) : 0;
        return;
    }
    if (plain && !known)
        remember(w, key, result);
    // The pieces of a structure come as steps of their own.
    result.ready = w->has_loaded ? later(result.ready, w->loaded.ready) : result.ready;
    w->loaded = result;
    w->has_loaded = s->access == ACCESS_LOAD;
    if (hook->result != NONE) {
        w->values[hook->result] = result;
        w->has_loaded = false;
    }
}

// A compiler neither joins these nor drops one that it has made before.
moment access_matrix(replay *r, warp_state *w, const statement *hook, const request *q,
                     const request_cost *cost) {
    value address = address_of(r, w, hook);
    int slot = slot_of(r, w->site);
    r->launch.follows_data |= address.from_data;
    if (w->site->access == ACCESS_LOAD)
        return make_request(r, w, hook, q, cost, address, slot).ready;
    address.ready = later(address.ready, w->matrix);
    make_request(r, w, hook, q, cost, address, slot);
    w->arrays[slot].changes++;
    w->arrays[slot].stored = later(w->arrays[slot].stored, address.ready);
    r->holds_data[slot] = true;
    return address.ready;
}

// A local array stays in registers unless an index into it is unknown.
static bool in_local_memory(replay *r, warp_state *w, const statement *s, value address) {
    if (!address.symbol || s->variable == NONE || !r->code->names[s->variable].words)
        return false;
    issue(r, w, s, PIPE_MEMORY, 1, address.ready);
    occupy(r, s, r->card->issue_cycles[PIPE_MEMORY]);
    return true;
}

void access_load(replay *r, warp_state *w, const statement *s) {
    value *result = &w->values[s->result];
    if (w->has_loaded) {
        *result = w->loaded;
        w->has_loaded = false;
        return;
    }
    value address = address_of(r, w, s),
          whole = s->variable == NONE ? address : w->values[s->variable];
    uint64_t place = mix(address.symbol, address.offset), key = mix(place, whole.symbol);
    const memo *known = memo_of_place(w, key);
    *result = known->key == key + w->salt ? known->value
                                          : (value){mix(key, whole.offset), 0, whole.ready,
                                                    whole.from_data, whole.is_product};
    if (in_local_memory(r, w, s, address))
        result->ready =
            after(later(later(result->ready, address.ready), w->floor), r->card->l1_cycles);
}

// A variable's own value has the symbol of the last time that it was set as a whole, and the time
// of the last store to any part of it.
void access_store(replay *r, warp_state *w, const statement *s) {
    value stored = w->has_loaded       ? w->loaded
                   : s->stored == NONE ? (value){0, s->shape}
                                       : w->values[s->stored];
    w->has_loaded = false;
    if (w->has_store) {
        w->has_store = false;
        r->holds_data[w->store_slot] |= stored.from_data;
        w->arrays[w->store_slot].stored =
            later(w->arrays[w->store_slot].stored, issue(r, w, s, PIPE_MEMORY, 0, stored.ready));
        if (w->store_key)
            remember(w, w->store_key, stored);
        return;
    }
    value address = address_of(r, w, s), none = address,
          *whole = s->variable == NONE ? &none : &w->values[s->variable];
    in_local_memory(r, w, s, address);
    if (s->count == 0 && s->shape == 0)
        *whole = (value){new_symbol(r)};
    *whole =
        (value){whole->symbol, stored.symbol, stored.ready, stored.from_data, stored.is_product};
    remember(w, mix(mix(address.symbol, address.offset), whole->symbol), stored);
}
