#include "lab/estimate/reuse.h"

#include <math.h>
#include <stdlib.h>

// Neighbouring lines go to the same slice of the L2, which serves their atomics in turn.
enum { LINES = 1 << 16, QUEUES = 1 << 10, SLICE_BYTES = 512 };

typedef struct {
    uintptr_t line;
    uint32_t block;                // the latest to touch it, counted over all launches
    uint16_t readers;              // the blocks of this launch that have read it
    uint8_t cached, read, written; // masks of sectors, in that block
    uint8_t cached_before;         // and in earlier ones
    float position;                // the reading warp's lines_touched
} line_entry;

typedef struct {
    uintptr_t place;
    uint32_t block, users;
    double ns;
} atomic_queue;

struct reuse_table {
    const card_model *card;
    uint32_t block, first_block;
    double warps, l1_lines, waves;
    double touches, new_lines; // in this block
    line_entry lines[LINES];
    atomic_queue queues[QUEUES];
};

reuse_table *reuse_make(void) { return allocate(1, sizeof(reuse_table)); }

void reuse_begin_launch(reuse_table *t, const card_model *card, double warps, double l1_bytes,
                        double waves) {
    t->card = card;
    t->first_block = t->block + 1;
    t->warps = warps;
    t->l1_lines = l1_bytes / LINE_BYTES;
    t->waves = waves;
}

void reuse_begin_block(reuse_table *t) {
    t->block++;
    t->touches = t->new_lines = 0;
}

static line_entry *find_line(reuse_table *t, uintptr_t line) {
    line_entry *e = &t->lines[(line + wl_random(0, line / 64)) % LINES];
    if (e->line != line || e->block < t->first_block)
        *e = (line_entry){line};
    if (e->block != t->block) {
        e->cached_before |= e->cached;
        e->cached = e->read = e->written = 0;
        e->block = t->block;
        t->new_lines++;
    }
    t->touches++;
    return e;
}

static int array_number(replay *r, const region *array) {
    launch_counts *launch = &r->launch;
    int i = 0;
    while (i < launch->array_count && launch->arrays[i].start != array->start)
        i++;
    if (i == MOST_ARRAYS_TOUCHED)
        return i - 1;
    if (i == launch->array_count) {
        const region *remote = region_near(r->remote, array->start, NULL);
        launch->arrays[i].remote = remote && remote->start == array->start;
        launch->arrays[i].start = array->start;
        launch->arrays[launch->array_count++].bytes = array->bytes;
    }
    return i;
}

static void count(traffic *t, unsigned sectors) {
    t->sectors += __builtin_popcount(sectors);
    t->lines += sectors != 0;
}

// Memory is read in pairs of sectors.
static unsigned in_pairs(unsigned sectors) {
    return sectors | (sectors & 5) << 1 | (sectors & 10) >> 1;
}

// The SM's other warps are taken to go at this one's pace, and to bring in new lines as often.
static bool read_line(replay *r, warp_state *w, line_entry *e, unsigned sectors, bool remote,
                      bool from_data) {
    reuse_table *t = r->reuse;
    double since = fabs(w->lines_touched - e->position) * t->warps * t->new_lines / t->touches;
    if (since > t->l1_lines) {
        if (since * t->card->limits.sms * LINE_BYTES > t->card->l2_holds_bytes)
            r->block.far_sectors += __builtin_popcount(sectors & e->cached);
        e->cached = e->cached_before = 0;
    }
    unsigned missing = sectors & ~e->cached, earlier = t->block - t->first_block;
    bool first_read = !e->read;
    unsigned common = 2U * (e->readers - !first_read) > earlier ? missing & e->cached_before : 0;
    e->readers += first_read;
    e->cached |= sectors;
    e->position = (float)w->lines_touched;
    count(remote ? &r->block.link_reads : &r->block.reads, missing & ~(remote ? 0 : common));
    count(&r->block.common, remote ? 0 : common);
    if (from_data && (missing & ~common) && !remote)
        r->block.random_lines +=
            fmax(0, 1 - t->card->l2_near_bytes / (double)w->site->region->bytes);
    return missing & ~(t->waves > 2 ? common : 0);
}

static void queue_atomics(reuse_table *t, uintptr_t address, double ns) {
    atomic_queue *q = &t->queues[wl_random(0, address / SLICE_BYTES) % QUEUES];
    // Of two places that want the entry, the busier keeps it in the end.
    if (q->block >= t->first_block && q->place != address / SLICE_BYTES && (q->ns -= ns) > 0)
        return;
    if (q->block < t->first_block || q->place != address / SLICE_BYTES)
        *q = (atomic_queue){address / SLICE_BYTES};
    q->users += q->block != t->block;
    q->block = t->block;
    q->ns += ns;
}

// The L2 does one atomic on each word of a sector at once.
static unsigned rounds_of_atomics(const request *q, uint32_t lanes) {
    unsigned char words[LINE_BYTES / WORD_BYTES] = {0}, most[LINE_BYTES / SECTOR_BYTES] = {0};
    FOR_LANES(lane, lanes) {
        unsigned place = q->addresses[lane] % LINE_BYTES, queue = ++words[place / WORD_BYTES];
        most[place / SECTOR_BYTES] =
            queue > most[place / SECTOR_BYTES] ? queue : most[place / SECTOR_BYTES];
    }
    return most[0] + most[1] + most[2] + most[3];
}

reuse_outcome reuse_request(replay *r, warp_state *w, const request *q, bool from_data,
                            double atomic_ns) {
    const site *s = w->site;
    int array = array_number(r, s->region);
    bool remote = r->launch.arrays[array].remote;
    reuse_outcome outcome = {0};
    // Lanes that share a line are mostly neighbours. Where they are not, the line counts again.
    for (uint32_t left = q->lanes, lanes; left; left &= ~lanes) {
        uintptr_t line = q->addresses[__builtin_ctz(left)] / LINE_BYTES;
        unsigned sectors = 0;
        lanes = 0;
        FOR_LANES(lane, left) {
            if (q->addresses[lane] / LINE_BYTES == line) {
                lanes |= 1U << lane;
                sectors |= 1U << q->addresses[lane] % LINE_BYTES / SECTOR_BYTES;
            }
        }
        line_entry *e = find_line(r->reuse, line);
        w->lines_touched++;
        outcome.lines++;
        if (s->access == ACCESS_LOAD)
            outcome.missed |= read_line(r, w, e, sectors, remote, from_data);
        else if (remote)
            count(&r->block.link_writes, sectors);
        else
            count(s->access == ACCESS_STORE ? &r->block.writes : &r->block.atomics, sectors);
        if (s->access == ACCESS_ATOMIC)
            queue_atomics(r->reuse, line * LINE_BYTES, atomic_ns * rounds_of_atomics(q, lanes));
        uint8_t *seen = s->access == ACCESS_LOAD ? &e->read : &e->written;
        unsigned fresh = (s->access == ACCESS_LOAD ? in_pairs(sectors) : sectors) & ~*seen;
        *seen |= fresh;
        *(s->access == ACCESS_LOAD ? &r->block.bytes[array].read
                                   : &r->block.bytes[array].written) +=
            remote ? 0 : SECTOR_BYTES * __builtin_popcount(fresh);
    }
    return outcome;
}

void reuse_end_launch(reuse_table *t, launch_counts *launch, double blocks) {
    unsigned traced = t->block - t->first_block + 1;
    for (const atomic_queue *q = t->queues; q < t->queues + QUEUES; q++) {
        if (q->block < t->first_block)
            continue;
        if (2 * q->users > traced)
            launch->queue_ns = fmax(launch->queue_ns, q->ns / blocks);
        else
            launch->lone_queue_ns = fmax(launch->lone_queue_ns, q->ns);
    }
}
