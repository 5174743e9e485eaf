#include "lab/emulator/trace/races.h"

#include "lab/emulator/trace/address_map.h"
#include <stdlib.h>
#include <string.h>

enum { PAGE_BYTES = 256, PAGE_WORDS = PAGE_BYTES / WORD_BYTES, SITE_CACHE = 61, OVERWRITES = 64 };

// A past access.
typedef struct {
    uint32_t block; // its low bits
    uint32_t time;  // in its block; once `released` by it, that block's serial
    uint16_t site;  // in races.sites, from 1; 0 if there is no mark
    uint16_t thread : 10, use : 3, released : 2;
    uint16_t observed : 1; // a volatile load has read this write
} mark;

// Accesses that may be concurrent keep two marks: the latest, and the one least likely to be
// ordered.
typedef enum { LOADS, VOLATILE_LOADS, STORES, ATOMICS, PLANES } plane;
static const unsigned depths[PLANES] = {2, 2, 1, 2};
static const plane plane_of[USES] = {LOADS, VOLATILE_LOADS, STORES, STORES, ATOMICS, ATOMICS};

#define BIT(use) (1U << USE_##use)
enum {
    PLAIN_OR_VOLATILE_STORES = BIT(STORE) | BIT(VOLATILE_STORE),
    SIGNALS = BIT(VOLATILE_STORE) | BIT(UPDATE) | BIT(EXCHANGE),
    READS = BIT(LOAD) | BIT(VOLATILE_LOAD) | BIT(EXCHANGE),
};
static const unsigned conflicts[USES] = {
    [USE_LOAD] = BIT(STORE) | SIGNALS,
    [USE_VOLATILE_LOAD] = BIT(STORE),
    [USE_STORE] = ~0U,
    [USE_VOLATILE_STORE] = BIT(LOAD) | PLAIN_OR_VOLATILE_STORES | BIT(UPDATE),
    [USE_UPDATE] = BIT(LOAD) | PLAIN_OR_VOLATILE_STORES,
    [USE_EXCHANGE] = BIT(LOAD) | BIT(STORE),
};

// The first atomic or volatile write to a word since its last plain store, and what it replaced.
typedef struct {
    mark write;
    char before[8];
} first_signal;

// The marks of a page have a cell for each word or, once a part of a word is used, for each byte.
typedef struct page page;
struct page {
    bool by_byte;
    uint32_t serial; // of the latest block that touched it
    page *next;      // that this block touched
    mark *planes[PLANES];
    first_signal *signals;
};

typedef struct {
    actor who, other;
    const char *address;
    char before[WIDEST];
} overwrite;

struct races {
    const order *order;
    const race_listener *listener;
    address_map pages;
    const site **sites;
    uint16_t site_count, recent_sites[SITE_CACHE];
    uint32_t block, serial;
    page *touched;
    bool signalled;
    overwrite overwrites[OVERWRITES];
    size_t overwrite_count;
};

races *races_make(const order *o, const race_listener *listener) {
    races *r = allocate(1, sizeof *r);
    r->order = o;
    r->listener = listener;
    r->sites = allocate(1, sizeof(site *));
    return r;
}

void races_free(races *r) {
    for (size_t i = 0; i < r->pages.capacity; i++) {
        page *p = r->pages.slots[i].record;
        for (plane k = LOADS; p && k < PLANES; k++)
            free(p->planes[k]);
        free(p ? p->signals : NULL);
    }
    address_map_free(&r->pages);
    free(r->sites);
    free(r);
}

// ---- Marks ----

static uint16_t site_number(races *r, const site *s) {
    uint16_t *number = &r->recent_sites[(uintptr_t)s % SITE_CACHE];
    if (r->sites[*number] == s)
        return *number;
    for (*number = r->site_count; *number > 0; --*number)
        if (r->sites[*number] == s)
            return *number;
    if (r->site_count == UINT16_MAX) // later sites leave no mark
        return 0;
    r->sites = reallocate(r->sites, r->site_count + 2U, sizeof(site *));
    r->sites[ *number = ++r->site_count] = s;
    return *number;
}

static actor actor_of(const races *r, const mark *m) {
    return (actor){r->sites[m->site], m->thread, (int64_t)m->block - r->block};
}

static size_t marks_in(const page *p, plane k) {
    return (p->by_byte ? PAGE_BYTES : PAGE_WORDS) * depths[k];
}

static void split_into_bytes(page *p) {
    p->by_byte = true;
    for (plane k = LOADS; k < PLANES; k++) {
        mark *words = p->planes[k];
        if (!words)
            continue;
        p->planes[k] = allocate(marks_in(p, k), sizeof(mark));
        for (size_t byte = 0; byte < PAGE_BYTES; byte++)
            memcpy(&p->planes[k][byte * depths[k]], &words[byte / WORD_BYTES * depths[k]],
                   depths[k] * sizeof(mark));
        free(words);
    }
}

static page *touch_page(races *r, const char *address, unsigned width) {
    page *p = address_map_get(&r->pages, (uintptr_t)address / PAGE_BYTES, sizeof *p);
    if (p->serial != r->serial) {
        p->serial = r->serial;
        p->next = r->touched;
        r->touched = p;
    }
    if (width < WORD_BYTES && !p->by_byte)
        split_into_bytes(p);
    return p;
}

#define FOR_MARKS(m, p, k, cell)                                                                   \
    for (mark * (m) = (p)->planes[k] ? &(p)->planes[k][(cell)*depths[k]] : NULL;                   \
         (m) && (m) < &(p)->planes[k][((cell) + 1) * depths[k]]; (m)++)

static bool precedes(const races *r, const mark *m, unsigned thread) {
    if (m->block != r->block)
        return order_has_acquired(r->order, m->time, m->released, thread);
    return order_precedes(r->order, (moment){m->thread, m->time}, READS >> m->use & 1, thread);
}

// A write also precedes whatever follows a load that has seen it, with no fence.
static bool is_ordered(const races *r, const page *p, size_t cell, const mark *m, unsigned thread) {
    if (precedes(r, m, thread))
        return true;
    if (m->observed)
        FOR_MARKS(load, p, VOLATILE_LOADS, cell) {
            if (load->site && precedes(r, load, thread))
                return true;
        }
    return false;
}

// 0 for a mark that the thread's access makes needless, and more the more it would take to order.
static int remoteness(const races *r, const mark *m, unsigned thread) {
    if (!m->site || precedes(r, m, thread))
        return 0;
    if (m->block != r->block)
        return m->released ? 3 : 4;
    return m->thread / WARP_LANES == thread / WARP_LANES ? 1 : 2;
}

static void leave_mark(const races *r, page *p, size_t cell, mark fresh) {
    plane k = plane_of[fresh.use];
    if (!p->planes[k])
        p->planes[k] = allocate(marks_in(p, k), sizeof(mark));
    mark *kept = &p->planes[k][cell * depths[k]];
    int latest = depths[k] > 1 ? remoteness(r, &kept[0], fresh.thread) : 0;
    if (latest && latest > remoteness(r, &kept[1], fresh.thread))
        kept[1] = kept[0];
    kept[0] = fresh;
}

// ---- Accesses ----

static void look_for_races(races *r, const page *p, size_t cell, const global_access *a) {
    for (plane k = a->use <= USE_VOLATILE_LOAD ? STORES : LOADS; k < PLANES; k++)
        FOR_MARKS(m, p, k, cell) {
            if (!m->site || !(conflicts[a->use] >> m->use & 1) ||
                is_ordered(r, p, cell, m, a->who.thread))
                continue;
            if (k != STORES || plane_of[a->use] != STORES) {
                r->listener->race(a->who, actor_of(r, m), a->address, r->signalled);
            } else if (r->overwrite_count < OVERWRITES) {
                overwrite *o = &r->overwrites[r->overwrite_count++];
                *o = (overwrite){a->who, actor_of(r, m), a->address};
                memcpy(o->before, a->before, a->who.site->width);
            }
        }
}

// An atomic that has read the earlier signals stands for them from here on.
static void observe_signals(races *r, page *p, size_t cell, const global_access *a) {
    for (plane k = STORES; k <= ATOMICS; k++)
        FOR_MARKS(m, p, k, cell) {
            if (!m->site || !(SIGNALS >> m->use & 1))
                continue;
            r->signalled |= m->block != r->block || m->thread != a->who.thread;
            m->observed = true;
            if (a->use == USE_EXCHANGE)
                m->site = 0;
        }
}

// An atomic that changes nothing, or resets to zero, only fetches what others have put there.
static bool only_fetches(const global_access *a) {
    static const char zeros[WIDEST];
    unsigned width = a->who.site->width;
    return a->use == USE_VOLATILE_LOAD ||
           (a->use == USE_EXCHANGE &&
            (memcmp(a->address, a->before, width) == 0 || memcmp(a->address, zeros, width) == 0));
}

static void follow_signals(races *r, page *p, size_t cell, const global_access *a, mark fresh) {
    unsigned width = a->who.site->width;
    if (width < WORD_BYTES || width > sizeof p->signals->before)
        return;
    bool signals = SIGNALS >> a->use & 1;
    if (signals && !p->signals)
        p->signals = allocate(PAGE_WORDS, sizeof *p->signals);
    if (!p->signals)
        return;
    first_signal *first = &p->signals[(uintptr_t)a->address % PAGE_BYTES / WORD_BYTES];
    bool known = first->write.site && r->sites[first->write.site]->width == width;
    // Tickets and locks are handed from one exchange to the next, in any order.
    bool handed_on = a->use == USE_EXCHANGE && first->write.use == USE_EXCHANGE;
    if (known && !handed_on && only_fetches(a)) {
        if (!is_ordered(r, p, cell, &first->write, a->who.thread))
            r->listener->unordered_load(a, actor_of(r, &first->write), first->before);
        first->write.observed = true;
    }
    if (signals && !known) {
        first->write = fresh;
        memcpy(first->before, a->before, width);
    } else if (a->use == USE_STORE || a->use == USE_EXCHANGE) {
        first->write.site = 0;
    }
}

void races_access(races *r, const global_access *a) {
    unsigned width = a->who.site->width;
    page *p = touch_page(r, a->address, width);
    mark fresh = {r->block, order_time(r->order), site_number(r, a->who.site), a->who.thread,
                  a->use};
    size_t offset = (uintptr_t)a->address % PAGE_BYTES;
    size_t first = p->by_byte ? offset : offset / WORD_BYTES;
    size_t end = first + (p->by_byte ? width : width / WORD_BYTES);
    if (a->use != USE_LOAD)
        follow_signals(r, p, first, a, fresh);
    for (size_t cell = first; cell < end; cell++) {
        look_for_races(r, p, cell, a);
        if (a->use == USE_VOLATILE_LOAD || a->use == USE_EXCHANGE)
            observe_signals(r, p, cell, a);
        leave_mark(r, p, cell, fresh);
    }
}

void races_settle(races *r) {
    for (const overwrite *o = r->overwrites; o < r->overwrites + r->overwrite_count; o++)
        if (memcmp(o->before, o->address, o->who.site->width) != 0)
            r->listener->race(o->who, o->other, o->address, r->signalled);
    r->overwrite_count = 0;
}

// ---- Blocks ----

void races_begin_block(races *r, int64_t block) {
    r->block = (uint32_t)block;
    r->serial = order_serial(r->order);
    r->touched = NULL;
    r->signalled = false;
    r->overwrite_count = 0;
}

static void note_release(const races *r, mark *m) {
    if (!m->site || m->block != r->block)
        return;
    m->released =
        order_release_of(r->order, (moment){m->thread, m->time}, m->use <= USE_VOLATILE_LOAD);
    m->time = r->serial;
}

void races_end_block(races *r) {
    for (page *p = order_has_released(r->order) ? r->touched : NULL; p; p = p->next) {
        for (plane k = LOADS; k < PLANES; k++)
            for (size_t i = 0; p->planes[k] && i < marks_in(p, k); i++)
                note_release(r, &p->planes[k][i]);
        for (size_t i = 0; p->signals && i < PAGE_WORDS; i++)
            note_release(r, &p->signals[i].write);
    }
}
