#include "lab/program/runtime/repeats.h"

#include "lab/program/events.h"
#include "lab/program/runtime/allocations.h"
#include <stdatomic.h>

enum {
    REMEMBERED = 64,
    LEAST_NS = 1000000, // a quicker launch simply runs
    BYTES_PER_NS = 2,   // and so does one that takes less than to hash the memory at this rate
    EARLY_TRIES = 2,    // later only those repeats are looked at whose number is a power of two
};

typedef struct {
    uint64_t signature; // of its kernel, shape and arguments
    double ns;
    uint64_t runs;
    bool idle; // in `state`
    uint64_t state;
} known_launch;

static known_launch known[REMEMBERED], *present;
static size_t known_count;
static bool hashed; // `present->state` is that before the present launch
static _Atomic uint64_t effects;

void repeats_note_effect(void) { effects++; }

static uint64_t add_bytes(uint64_t hash, const char *start, size_t bytes) {
    uint64_t parts[] = {(uintptr_t)start, answer_hash(start, bytes)};
    return text_hash(hash, parts, sizeof parts);
}

// Of all that a kernel can reach. It only counts the bytes if `hash` is NULL.
static size_t visit_memory(uint64_t *hash) {
    size_t count, bytes = 0;
    for (const allocation *all = allocations_all(&count), *a = all; a < all + count; a++) {
        bytes += a->freed ? 0 : a->region.bytes;
        if (hash && !a->freed)
            *hash = add_bytes(*hash, a->region.start, a->region.bytes);
    }
    FOR_SYMBOLS(s, program_symbols()) {
        bool variable = s->start && s->kind != SYMBOL_FUNCTION;
        bytes += variable ? s->bytes : 0;
        if (hash && variable)
            *hash = add_bytes(*hash, s->start, s->bytes);
    }
    return bytes;
}

static uint64_t state_now(void) {
    uint64_t hash = effects;
    visit_memory(&hash);
    return hash;
}

static known_launch *find_launch(const task *t) {
    const wl_shape *s = &t->shape;
    int64_t parts[] = {(intptr_t)t->kernel, s->grid[0],  s->grid[1],  s->grid[2],
                       s->block[0],         s->block[1], s->block[2], (int64_t)s->shared_bytes};
    uint64_t signature = text_hash(text_hash(TEXT_HASH_START, parts, sizeof parts), t->values,
                                   t->kernel->value_bytes);
    for (known_launch *k = known; k < known + REMEMBERED; k++)
        if (k->signature == signature)
            return k;
    known_launch *fresh = &known[known_count++ % REMEMBERED];
    *fresh = (known_launch){signature};
    return fresh;
}

bool repeats_must_run(const task *t) {
    known_launch *k = present = find_launch(t);
    bool due = k->idle || k->runs <= EARLY_TRIES || !(k->runs & (k->runs - 1));
    hashed = due && !runtime.host_meets_kernels && k->ns > LEAST_NS &&
             k->ns * BYTES_PER_NS > (double)visit_memory(NULL);
    uint64_t state = hashed ? state_now() : 0;
    if (hashed && k->idle && state == k->state)
        return false;
    k->state = state;
    k->idle = false;
    return true;
}

void repeats_note(double ns) {
    present->idle = hashed && state_now() == present->state;
    present->ns = ns;
    present->runs++;
}
