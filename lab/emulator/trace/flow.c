#include "lab/emulator/trace/flow.h"

#include <stdlib.h>
#include <string.h>

static site *find_site(site *const *sites, size_t count, uintptr_t code, unsigned piece) {
    for (size_t i = 0; i < count; i++)
        if (sites[i]->code == code && sites[i]->piece == piece)
            return sites[i];
    return NULL;
}

static void add_site(site ***sites, size_t *count, site *s) {
    *sites = reallocate(*sites, *count + 1, sizeof(site *));
    (*sites)[(*count)++] = s;
}

site *flow_follow(flow *f, site *from, uintptr_t code, unsigned piece) {
    site *next = find_site(from->successors, from->successor_count, code, piece);
    if (next)
        return from->latest = next;
    next = find_site(f->sites, f->count, code, piece);
    if (!next) {
        next = allocate(1, sizeof *next);
        next->code = code;
        next->piece = piece;
        add_site(&f->sites, &f->count, next);
    }
    add_site(&from->successors, &from->successor_count, next);
    f->ordered = false;
    return from->latest = next;
}

enum { UNSEEN, ON_PATH, DONE, FIRST_LOOP_MARK };

// Reverse postorder of a depth-first search. It does not recurse, since it runs on a fiber's stack.
static void sort_topologically(flow *f) {
    for (size_t i = 0; i < f->count; i++)
        f->sites[i]->visit = UNSEEN;
    site **path = allocate(f->count + 1, sizeof(site *));
    size_t *tried = allocate(f->count + 1, sizeof *tried), depth = 0, unplaced = f->count;
    path[0] = &f->start;
    while (depth > 0 || tried[0] < f->start.successor_count) {
        site *s = path[depth];
        if (tried[depth] == s->successor_count) {
            s->visit = DONE;
            f->sites[--unplaced] = s;
            depth--;
            continue;
        }
        site *next = s->successors[tried[depth]++];
        next->heads_loop |= next->visit == ON_PATH;
        if (next->visit == UNSEEN) {
            next->visit = ON_PATH;
            path[++depth] = next;
            tried[depth] = 0;
        }
    }
    free(path);
    free(tried);
}

static bool leads_to_mark(const site *s, unsigned mark) {
    for (size_t i = 0; i < s->successor_count; i++)
        if (s->successors[i]->visit == mark)
            return true;
    return false;
}

// Moves the sites that lead back to the one at `head` right behind it, and returns the last's
// place.
static size_t gather_loop(flow *f, size_t head) {
    unsigned mark = FIRST_LOOP_MARK + (unsigned)head;
    f->sites[head]->visit = mark;
    for (bool grown = true; grown;) {
        grown = false;
        for (size_t i = f->count - 1; i > head; i--)
            if (f->sites[i]->visit != mark && leads_to_mark(f->sites[i], mark)) {
                f->sites[i]->visit = mark;
                grown = true;
            }
    }
    size_t end = head;
    for (size_t i = head + 1; i < f->count; i++) {
        site *s = f->sites[i];
        if (s->visit != mark)
            continue;
        end++;
        memmove(&f->sites[end + 1], &f->sites[end], (i - end) * sizeof(site *));
        f->sites[end] = s;
    }
    return end;
}

void flow_order(flow *f) {
    if (f->ordered)
        return;
    sort_topologically(f);
    for (size_t i = 0; i < f->count; i++) {
        site *s = f->sites[i];
        s->rank = (unsigned)i + 1;
        s->loop_end = (unsigned)(s->heads_loop ? gather_loop(f, i) : i) + 1;
    }
    f->ordered = true;
}

void flow_free(flow *f) {
    for (size_t i = 0; i < f->count; i++) {
        free(f->sites[i]->successors);
        free(f->sites[i]);
    }
    free(f->sites);
    free(f->start.successors);
}
