#include "lab/emulator/trace/hazards.h"

#include <stdlib.h>
#include <string.h>

// An epoch lasts from one barrier to the next. A mark's time counts from its start, and stops
// at TIME_MASK, which can only make the mark seem ordered.
typedef struct {
    const site *site;
    uint32_t epoch, time : 22, thread : 10;
} mark;
enum { TIME_MASK = (1 << 22) - 1 };

// What has happened to a word, or to a byte of a variable that is used by the byte.
typedef struct {
    mark marks[ACCESS_KINDS][2]; // the latest, and an earlier one by another thread
    uint32_t written;            // the epoch
    bool suspect;                // it was read unwritten in this epoch, and no race explains that
} cell;

typedef struct {
    cell *cells;
    size_t grain, count;
} shadow;

typedef struct {
    actor who, other;
    const region *variable;
    const char *address;
} hazard;

struct hazards {
    const region_list *variables;
    shadow *shadows;
    hazard_report *report;
    const order *order;
    uint32_t epoch, block_epoch;
    uint32_t epoch_start; // in the order's time
    hazard *suspects;
    size_t suspect_count, suspect_capacity;
    // Threads may all store the same value, so two stores race only if the second changes it.
    hazard overwrite;
    char overwritten[WIDEST];
};

hazards *hazards_make(const region_list *variables, const order *o, hazard_report *report) {
    hazards *h = allocate(1, sizeof *h);
    h->variables = variables;
    h->shadows = allocate(variables->count + 1, sizeof *h->shadows);
    h->order = o;
    h->report = report;
    return h;
}

void hazards_free(hazards *h) {
    for (size_t i = 0; i < h->variables->count; i++)
        free(h->shadows[i].cells);
    free(h->shadows);
    free(h->suspects);
    free(h);
}

static void begin_epoch(hazards *h) {
    h->epoch++;
    h->suspect_count = 0;
    h->epoch_start = order_time(h->order);
}

void hazards_begin_block(hazards *h, bool resumed) {
    begin_epoch(h);
    h->block_epoch = resumed ? 0 : h->epoch;
    h->overwrite.address = NULL;
}

static cell *find_cell(hazards *h, const region *variable, const char *address, unsigned width) {
    shadow *s = &h->shadows[variable - h->variables->items];
    if (!s->cells) {
        s->grain = WORD_BYTES;
        s->count = variable->bytes / WORD_BYTES + 1;
        s->cells = allocate(s->count, sizeof(cell));
    }
    if (width < s->grain) {
        cell *bytes = allocate(s->count * WORD_BYTES, sizeof(cell));
        for (size_t i = 0; i < s->count * WORD_BYTES; i++)
            bytes[i] = s->cells[i / WORD_BYTES];
        free(s->cells);
        *s = (shadow){bytes, 1, s->count * WORD_BYTES};
    }
    size_t offset = (size_t)(address - variable->start);
    return &s->cells[s->grain == 1 ? offset : offset / WORD_BYTES];
}

static bool unordered(const hazards *h, const mark *m, access_kind kind, unsigned thread) {
    return m->epoch == h->epoch && m->thread != thread &&
           !order_precedes(h->order, (moment){m->thread, h->epoch_start + m->time},
                           kind == ACCESS_LOAD, thread);
}

static void look_for_races(hazards *h, cell *c, hazard found, bool whole) {
    access_kind access = found.who.site->access;
    for (access_kind kind = ACCESS_LOAD; kind < ACCESS_KINDS; kind++)
        for (int i = 0; i < 2 && (kind != access || kind == ACCESS_STORE); i++) {
            const mark *m = &c->marks[kind][i];
            if (!unordered(h, m, kind, found.who.thread))
                continue;
            found.other = (actor){m->site, m->thread};
            if (kind == access && whole) {
                h->overwrite = found;
                memcpy(h->overwritten, found.address, found.who.site->width);
            } else {
                c->suspect = false;
                h->report(found.who, found.other, found.variable, found.address);
            }
        }
}

// Of two earlier accesses, keeps the one of another warp: no warp collective can order that.
static void leave_mark(hazards *h, mark pair[2], actor who) {
    unsigned warp = who.thread / WARP_LANES;
    bool foreign = pair[1].epoch == h->epoch && pair[1].thread / WARP_LANES != warp;
    if (pair[0].thread != who.thread && !foreign)
        pair[1] = pair[0];
    uint32_t time = order_time(h->order) - h->epoch_start;
    pair[0] = (mark){who.site, h->epoch, time < TIME_MASK ? time : TIME_MASK, who.thread};
}

// The verdict waits for the barrier: if a store comes before that, the fault is a race.
static void suspect(hazards *h, cell *c, hazard found) {
    if (c->suspect && c->marks[ACCESS_LOAD][0].epoch == h->epoch)
        return;
    c->suspect = true;
    if (h->suspect_count == h->suspect_capacity) {
        h->suspect_capacity = 2 * h->suspect_capacity + WARP_LANES;
        h->suspects = reallocate(h->suspects, h->suspect_capacity, sizeof found);
    }
    h->suspects[h->suspect_count++] = found;
}

void hazards_settle(hazards *h) {
    const hazard *o = &h->overwrite;
    if (o->address && memcmp(h->overwritten, o->address, o->who.site->width) != 0)
        h->report(o->who, o->other, o->variable, o->address);
    h->overwrite.address = NULL;
}

void hazards_access(hazards *h, actor who, const region *variable, const char *address,
                    bool whole) {
    access_kind access = who.site->access;
    unsigned width = who.site->width;
    hazard found = {who, {0}, variable, address};
    if (access != ACCESS_LOAD)
        hazards_settle(h);
    cell *first = find_cell(h, variable, address, width);
    cell *last = find_cell(h, variable, address + width - 1, width);
    // Only the start of a value counts, since a structure may end in padding.
    if (access != ACCESS_STORE && whole && first->written < h->block_epoch)
        suspect(h, first, found);
    for (cell *c = first; c <= last; c++) {
        look_for_races(h, c, found, whole);
        leave_mark(h, c->marks[access], who);
        if (access != ACCESS_LOAD)
            c->written = h->epoch;
    }
}

void hazards_barrier(hazards *h) {
    hazards_settle(h);
    for (const hazard *s = h->suspects; s < h->suspects + h->suspect_count; s++)
        if (find_cell(h, s->variable, s->address, s->who.site->width)->suspect)
            h->report(s->who, s->other, s->variable, s->address);
    begin_epoch(h);
}
