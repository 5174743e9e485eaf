// From CSR to the share that each block of resident.cu keeps, if the chip has room for them.
#include "kernels/sparse/sparse.h"

#include "kernels/common.h"
#include "lab/base/text.h"
#include <stdlib.h>

enum {
    MOST_ROWS = 8, // of a thread
    MOST_HALO = 8,
    MOST_WIDTH = 32,
    OTHER_REGISTERS = 22,
    ONE_BLOCK_ENTRIES = 8192, // up to here, an exchange costs more than further SMs gain
    MOST_AUTOMATIC_DEPTH = 8,
};

// The rows that a block knows of: its own, then those that these read, then those that those read,
// and so on. It computes all but the last level.
typedef struct {
    int own, computed, count;
    int *rows;
    int *local; // for each row of A: its position in `rows` plus 1, or 0
} neighbourhood;

static int rising(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }

static void add_row(neighbourhood *h, int row) {
    h->rows[h->count++] = row;
    h->local[row] = h->count;
}

static neighbourhood neighbourhood_make(const sparse_problem *p) {
    return (neighbourhood){.rows = allocate(p->a.rows, sizeof(int)),
                           .local = allocate(p->a.rows, sizeof(int))};
}

static void neighbourhood_free(neighbourhood *h) {
    free(h->rows);
    free(h->local);
}

// False if the block would need more rows than its threads can have.
static bool explore(const csr_matrix *a, const resident_shape *s, int block, neighbourhood *h) {
    while (h->count > 0)
        h->local[h->rows[--h->count]] = 0;
    for (int row = block * s->own_rows; row < a->rows && h->count < s->own_rows; row++)
        add_row(h, row);
    h->own = h->count;
    h->computed = 0;
    for (int level = 0; level < s->depth; level++) {
        int end = h->count;
        for (; h->computed < end; h->computed++) {
            int row = h->rows[h->computed];
            for (int k = a->start[row]; k < a->start[row + 1]; k++)
                if (!h->local[a->column[k]])
                    add_row(h, a->column[k]);
            if (end > MOST_ROWS * s->threads || h->count - h->own > MOST_HALO * s->threads)
                return false;
        }
        // Neighbouring threads then read neighbouring words of the exchange.
        qsort(h->rows + end, h->count - end, sizeof *h->rows, rising);
        for (int i = end; i < h->count; i++)
            h->local[h->rows[i]] = i + 1;
    }
    return true;
}

// For each pair of blocks, whether the first reads rows of the second.
typedef struct {
    int blocks;
    bool *reads;
} block_graph;

static void note_reads(block_graph g, const resident_shape *s, int block, const neighbourhood *h) {
    for (int i = h->own; i < h->count; i++)
        g.reads[block * g.blocks + h->rows[i] / s->own_rows] = true;
}

// A block must wait for those that read its rows, or it could overwrite values before they are
// read. Where it needs none of their rows, it reads one all the same.
static bool must_also_read(block_graph g, int block, int other) {
    return g.reads[other * g.blocks + block] && !g.reads[block * g.blocks + other];
}

// Sets the rows and the halo of a thread. False if some block needs too many.
static bool measure(const sparse_problem *p, resident_shape *s) {
    neighbourhood h = neighbourhood_make(p);
    block_graph g = {s->blocks, allocate((size_t)s->blocks * s->blocks, sizeof(bool))};
    int *halos = allocate(s->blocks, sizeof *halos), block = 0;
    for (; block < s->blocks && explore(&p->a, s, block, &h); block++) {
        note_reads(g, s, block, &h);
        s->rows = (int)larger(s->rows, wl_ceil_div(h.computed, s->threads));
        halos[block] = h.count - h.own;
    }
    bool fits = block == s->blocks;
    for (block = 0; block < s->blocks; block++) {
        for (int other = 0; other < s->blocks; other++)
            halos[block] += must_also_read(g, block, other);
        s->halo = (int)larger(s->halo, wl_ceil_div(halos[block], s->threads));
    }
    neighbourhood_free(&h);
    free(g.reads);
    free(halos);
    return fits;
}

static resident_shape fit_at(wl_run *run, resident_shape s, int64_t depth) {
    const sparse_problem *p = wl_state(run);
    const wl_limits *limits = wl_device_limits(run);
    s.depth = (int)depth;
    s.rows = 1;
    s.refusal = "a block's rows, and the part of x that they read, must fit its registers and "
                "shared memory; lower n or tile";
    if (s.own_rows > MOST_ROWS * s.threads || !measure(p, &s))
        return s;
    // Each quarter of an SM has its own registers. An entry takes two, and so does the rest of a
    // row.
    int64_t registers =
        smaller(limits->registers_per_sm / (wl_ceil_div(s.threads, 128) * 128), 255);
    int64_t room = (registers - OTHER_REGISTERS - 2 * s.halo) / s.rows / 2 - 1;
    s.width = (int)smaller(clamped(p->method.longest_row - 1, 1, MOST_WIDTH), room);
    s.has_rest = s.width < p->method.longest_row - 1;
    if (s.width >= 1 && resident_shared_bytes(&s) <= limits->shared_per_block)
        s.refusal = NULL;
    return s;
}

// A step's time in passes through shared memory, with its share of an exchange.
static double cost_of(const resident_shape *s) {
    double warps = s->threads / 32.0, exchange = s->halo ? 1200 + 8 * s->halo * warps : 0;
    return s->rows * warps * (s->width + 1) + exchange / s->depth;
}

resident_shape resident_fit(wl_run *run, int64_t threads, int64_t blocks, int64_t depth) {
    const sparse_problem *p = wl_state(run);
    const wl_limits *limits = wl_device_limits(run);
    int64_t n = p->a.rows, slots = n * p->method.longest_row;
    int64_t wanted = slots <= ONE_BLOCK_ENTRIES ? 1 : smaller(wl_ceil_div(n, 32), limits->sms);
    blocks = wl_or(blocks, wl_ceil_div(n, wl_ceil_div(n, wanted))); // none is left empty
    // The shape follows from the plan's three numbers alone, since `attach` works it out again.
    int64_t own_rows = wl_ceil_div(n, blocks);
    int64_t most_threads = p->method.longest_row > 16 ? 256 : 512;
    resident_shape s = {
        .threads = (int)wl_or(threads, clamped(power_of_two_from(own_rows), 64, most_threads)),
        .blocks = (int)blocks,
        .own_rows = (int)own_rows};
    if (threads % 32 != 0 || threads > limits->threads_per_block)
        s.refusal = "threads must be a multiple of 32, and no more than a block can have";
    else if (blocks > limits->sms)
        s.refusal = "blocks must be at most the number of SMs: all run at once";
    else if (depth > 1024)
        s.refusal = "tile must be at most 1024";
    if (s.refusal)
        return s;
    resident_shape best = fit_at(run, s, wl_or(depth, 1));
    while (!depth && !best.refusal && best.halo && best.depth < MOST_AUTOMATIC_DEPTH) {
        resident_shape deeper = fit_at(run, s, best.depth + (best.depth + 2) / 3);
        if (deeper.refusal || deeper.has_rest || cost_of(&deeper) >= cost_of(&best))
            break;
        best = deeper;
    }
    return best;
}

bool resident_pays(const sparse_problem *p, const resident_shape *s) {
    // It takes some steps to earn back the loading of A, and the start of the exchange.
    if (p->method.iterations < (s->has_rest ? 16 : s->halo ? EXCHANGE_PAYS_FROM : 2))
        return false;
    // One thread reads the rest of a row from memory, an entry at a time, so there must be little.
    int64_t rest = 0;
    for (int row = 0; row < p->a.rows; row++)
        rest += larger(off_diagonal_count(p, row) - s->width, 0);
    return p->method.longest_row <= 3 * s->width && 5 * rest <= 2 * off_diagonal_entries(p);
}

// ---- The arrays ----

// The block's i-th row is row i / threads of thread i % threads. Padding is a zero times a value of
// x that the block has.
static void fill_row(const sparse_problem *p, resident_matrix *m, const neighbourhood *h, int block,
                     int i) {
    const resident_shape *s = &m->shape;
    int at = block * s->rows * s->threads + i, rest = m->rest_start[at];
    bool real = i < h->computed;
    int row = real ? h->rows[i] : 0, count = real ? off_diagonal_count(p, row) : 0;
    float divisor = p->scalable ? p->diagonal[row] : 1;
    m->b[at] = real ? p->b[row] / divisor : 0;
    m->diagonal[at] = real ? p->diagonal[row] : 1;
    for (int k = 0; k < larger(count, s->width); k++) {
        int entry = k < count ? off_diagonal_entry(p, row, k) : -1;
        int column = entry >= 0 ? h->local[p->a.column[entry]] - 1 : real ? i : 0;
        float value = entry >= 0 ? p->a.value[entry] / divisor : 0;
        int slot = (at / s->threads * s->width + k) * s->threads + i % s->threads;
        *(k < s->width ? &m->column[slot] : &m->rest_column[rest]) = column;
        *(k < s->width ? &m->value[slot] : &m->rest_value[rest++]) = value;
    }
    m->rest_start[at + 1] = rest;
}

static void fill_block(const sparse_problem *p, resident_matrix *m, const neighbourhood *h,
                       int block) {
    const resident_shape *s = &m->shape;
    int rows = s->rows * s->threads, halo = s->halo * s->threads;
    size_t rest = m->rest_start[block * rows];
    for (int i = 0; i < h->computed; i++)
        rest += larger(off_diagonal_count(p, h->rows[i]) - s->width, 0);
    m->rest_column = reallocate(m->rest_column, rest, sizeof *m->rest_column);
    m->rest_value = reallocate(m->rest_value, rest, sizeof *m->rest_value);
    for (int i = 0; i < rows; i++)
        fill_row(p, m, h, block, i);
    for (int i = 0; i < halo; i++)
        m->halo[block * halo + i] = h->own + i < h->count ? h->rows[h->own + i] : -1;
}

const resident_matrix *resident_convert(wl_run *run, resident_shape s) {
    sparse_problem *p = wl_state(run);
    resident_matrix *m = &p->resident;
    resident_free(m);
    double began = wl_now_us();
    size_t rows = (size_t)s.blocks * s.rows * s.threads, halo = (size_t)s.halo * s.threads;
    *m = (resident_matrix){s,
                           .halo = allocate(s.blocks * halo, sizeof(int)),
                           .column = allocate(rows * s.width, sizeof(int)),
                           .value = allocate(rows * s.width, sizeof(float)),
                           .b = allocate(rows, sizeof(float)),
                           .diagonal = allocate(rows, sizeof(float)),
                           .rest_start = allocate(rows + 1, sizeof(int))};
    neighbourhood h = neighbourhood_make(p);
    block_graph g = {s.blocks, allocate((size_t)s.blocks * s.blocks, sizeof(bool))};
    for (int block = 0; block < s.blocks; block++) {
        explore(&p->a, &s, block, &h);
        note_reads(g, &s, block, &h);
        fill_block(p, m, &h, block);
    }
    // These go at the end of a halo, which `measure` has left free.
    for (int block = 0; block < s.blocks; block++)
        for (int other = 0, *end = m->halo + (block + 1) * halo; other < s.blocks; other++)
            if (must_also_read(g, block, other))
                *--end = other * s.own_rows;
    neighbourhood_free(&h);
    free(g.reads);
    m->convert_us = wl_now_us() - began;
    return m;
}

void resident_free(resident_matrix *m) {
    free(m->halo);
    free(m->column);
    free(m->value);
    free(m->b);
    free(m->diagonal);
    free(m->rest_start);
    free(m->rest_column);
    free(m->rest_value);
    *m = (resident_matrix){0};
}
