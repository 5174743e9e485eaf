// A kernel's control flow, as its threads reveal it. A site is a place in the machine code that
// tells the tracer of something: a branch's target, an access or a wait.
#pragma once
#include "lab/emulator/memory.h"
#include "lab/emulator/trace/request.h"

// The first and the last block of a grid are often unlike the rest, so a sample weighs them apart.
typedef enum { PART_FIRST, PART_MIDDLE, PART_LAST, GRID_PARTS } grid_part;

typedef struct {
    request_cost parts[GRID_PARTS], total; // in this launch, and in all that were traced
    request example;                       // the most wasteful request
    double example_score;
} tally;

typedef struct site site;
struct site {
    uintptr_t code; // the address that its hook returns to
    unsigned piece; // tells apart the accesses that one hook makes, and their spaces
    site *latest;   // the successor that was taken last

    memory_space space; // SPACE_NONE if it is not an access
    access_kind access;
    unsigned width;
    region *region; // that it used last, in this launch

    // See flow_order.
    unsigned rank, loop_end;
    bool heads_loop;
    unsigned visit;
    site **successors;
    size_t successor_count;

    int line; // in the kernel's file: 0 until it is looked up, and -1 if there is none
    // Its requests as they came, and as joined with their neighbours' into wider ones. A compiler
    // joins only what always fits, so the second counts only if no request has stayed `alone`.
    tally apart, joined;
    bool alone;
};

static inline int site_line(const site *s) { return s->line > 0 ? s->line : 1; }
static inline tally *site_tally(site *s) { return s->alone ? &s->apart : &s->joined; }

// Starts as zeros.
typedef struct {
    site start; // comes before every thread's first site
    site **sites;
    size_t count;
    bool ordered;
} flow;

site *flow_follow(flow *f, site *from, uintptr_t code, unsigned piece);
// The site at `code`, reached from `from`. A new one has only `code` and `piece` set.
static inline site *flow_step(flow *f, site *from, uintptr_t code, unsigned piece) {
    site *next = from->latest;
    return next && next->code == code && next->piece == piece ? next
                                                              : flow_follow(f, from, code, piece);
}

// Ranks the sites so that every step goes up, but for those back to the head of a loop. A loop's
// sites have the ranks from its head's to the head's `loop_end`.
void flow_order(flow *f);
void flow_free(flow *f);
