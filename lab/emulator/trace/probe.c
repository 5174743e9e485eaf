#include "lab/emulator/trace/probe.h"

#include "lab/emulator/trace/journal.h"
#include <stdlib.h>
#include <string.h>

enum { MOST_VALUES = 64, BLOCKS_TRIED = 8, MOST_PATTERNS = 32 };

// As floats and as signed integers, one is far above any usual value and the other far below. A NaN
// would not do, since fmaxf ignores it.
static const uint64_t poisons[] = {0x7f7f7f7f7f7f7f7f, 0xfefefefefefefefe};

struct probe {
    probe_report *report;
    unsafe_value values[MOST_VALUES];
    size_t count;
    // A hash of which threads got such values where: in this block, and in those that were tried.
    uint64_t pattern, patterns[MOST_PATTERNS];
    int pattern_count, blocks_tried;
    bool found;
    journal first, control, trial;

    // The rerun.
    bool (*rerun)(void);
    journal *writes;
    uint64_t replaced; // a bit for each of `values`
    uint64_t accepted; // the stale values that their threads have not loaded again
    uint64_t poison;
    const unsafe_value *served; // is stale in memory until the next access
    char *element;              // that the latest trial left different
};

probe *probe_make(probe_report *report) {
    probe *p = allocate(1, sizeof *p);
    p->report = report;
    return p;
}

void probe_free(probe *p) {
    journal_free(&p->first);
    journal_free(&p->control);
    journal_free(&p->trial);
    free(p->element);
    free(p);
}

void probe_begin_block(probe *p) {
    p->count = 0;
    p->pattern = 0;
    journal_clear(&p->first);
}

void probe_note_write(probe *p, const region *array, const char *address, unsigned width) {
    journal_note(&p->first, array, address, width);
}

// One entry stands for all that a shuffle's site receives. Loads may fill half of the list.
void probe_add(probe *p, const unsafe_value *value) {
    p->pattern += value->who.site->code * (value->who.thread + 1) * (value->lane + 33);
    if (p->count >= (value->reason ? MOST_VALUES : MOST_VALUES / 2))
        return;
    for (const unsafe_value *v = p->values; v < p->values + p->count; v++)
        if (v->who.site == value->who.site && v->address == value->address)
            return;
    p->values[p->count++] = *value;
}

// ---- During a rerun ----

static void put_back(probe *p) {
    if (p->served)
        memcpy(p->served->address, p->served->seen, p->served->who.site->width);
    p->served = NULL;
}

// A load gets the stale value once, so a thread that polls sees the fresh one next.
void probe_access(probe *p, actor who, const char *address, bool is_volatile) {
    const site *s = who.site;
    put_back(p);
    if (s->space == SPACE_GLOBAL && s->access != ACCESS_LOAD)
        journal_note(p->writes, s->region, address, s->width);
    bool fetches = s->access == ACCESS_ATOMIC || (is_volatile && s->access == ACCESS_LOAD);
    for (size_t i = 0; fetches && i < p->count; i++) {
        const unsafe_value *v = &p->values[i];
        uint64_t bit = UINT64_C(1) << i;
        if (v->address != address || v->who.thread != who.thread || v->who.site->code != s->code ||
            memcmp(address, v->seen, s->width) != 0)
            continue;
        p->accepted &= ~bit;
        if (p->replaced & bit) {
            p->replaced &= ~bit;
            p->accepted |= bit;
            p->served = v;
            memcpy(v->address, v->stale, s->width);
        }
        return;
    }
}

uint64_t probe_shuffle(const probe *p, const site *s) {
    for (size_t i = 0; i < p->count; i++)
        if (p->replaced >> i & 1 && p->values[i].who.site->code == s->code)
            return p->poison;
    return 0;
}

// ---- Judging ----

// Leaves the run taken back.
static bool run_with(probe *p, journal *writes, uint64_t replaced, uint64_t poison) {
    p->writes = writes;
    p->replaced = replaced;
    p->accepted = 0;
    p->poison = poison;
    journal_clear(writes);
    bool finished = p->rerun();
    put_back(p);
    journal_swap(writes);
    return finished;
}

// `poison` is 0 for loads.
static bool changes_result(probe *p, uint64_t replaced, uint64_t poison) {
    const journal_entry *in = NULL;
    bool finished = run_with(p, &p->trial, replaced, poison);
    const char *address = finished ? journal_difference(&p->control, &p->trial, &in) : NULL;
    free(p->element);
    p->element = address ? region_place(in->array, address, in->width) : NULL;
    // Polling once more can reorder threads, and so the roundings of their atomics.
    bool all_polled = replaced && !poison && !p->accepted;
    return !all_polled && (!finished || address);
}

// Tries the values together and, if they matter, one by one to name the first that does.
static bool judge_values(probe *p, uint64_t group, uint64_t poison) {
    if (!group || !changes_result(p, group, poison))
        return false;
    if (changes_result(p, 0, 0)) // the result varies by itself, as with clock()
        return false;
    uint64_t left = group;
    while (left && !changes_result(p, left & -left, poison))
        left &= left - 1;
    if (!left)
        changes_result(p, left = group, poison);
    p->report(&p->values[__builtin_ctzll(left)], p->element);
    return true;
}

static bool remember_pattern(probe *p) {
    for (int i = 0; i < p->pattern_count; i++)
        if (p->patterns[i] == p->pattern)
            return false;
    if (p->pattern_count == MOST_PATTERNS)
        return false;
    p->patterns[p->pattern_count++] = p->pattern;
    return true;
}

void probe_judge(probe *p, bool last, bool (*rerun)(void)) {
    if (!p->count || p->found)
        return;
    bool unlike_others = remember_pattern(p);
    if (!unlike_others && !last && p->blocks_tried >= BLOCKS_TRIED)
        return;
    p->blocks_tried++;
    p->rerun = rerun;
    uint64_t shuffles = 0, loads = 0;
    for (size_t i = 0; i < p->count; i++)
        *(p->values[i].reason ? &shuffles : &loads) |= UINT64_C(1) << i;
    journal_swap(&p->first);
    // A rerun may schedule lanes otherwise than the traced run, so it is compared with its like.
    p->found = run_with(p, &p->control, 0, 0) &&
               (judge_values(p, shuffles, poisons[0]) || judge_values(p, shuffles, poisons[1]) ||
                judge_values(p, loads, 0));
    journal_swap(&p->first);
}
