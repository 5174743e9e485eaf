// From CSR to panels whose entries are sorted by column, which by-column.cu reads.
#include "kernels/sparse/sparse.h"

#include "kernels/common.h"
#include "lab/base/text.h"
#include <stdlib.h>
#include <string.h>

enum {
    MOST_BUCKETS = 1 << 16,
    LARGEST_AUTOMATIC = 1 << 17, // entries of a panel, beyond which its sums hardly ever fit
};

// Gives each panel rows until one more would take it over `most` entries. False if rows are left.
static bool cut_at(const csr_matrix *a, int64_t most, panel_matrix *m) {
    int row = 0;
    for (Panel *panel = m->panels; panel < m->panels + m->count; panel++) {
        int rows = 0;
        for (int64_t step = power_of_two_from(a->rows); step > 0; step /= 2)
            if (row + rows + step <= a->rows && a->start[row + rows + step] - a->start[row] <= most)
                rows += (int)step;
        *panel = (Panel){row, rows};
        row += rows;
    }
    return row == a->rows;
}

// Makes the largest panel as small as it can be.
static void cut(const csr_matrix *a, panel_matrix *m) {
    int64_t too_few = 0, enough = csr_entries(a);
    while (enough - too_few > 1) {
        int64_t middle = (too_few + enough) / 2;
        *(cut_at(a, middle, m) ? &enough : &too_few) = middle;
    }
    cut_at(a, enough, m);
}

typedef struct {
    int row, column; // the row counts from the panel's first
    float value;
    int slot; // in the panel, padding included
    int turn; // how often its row has come up before in that round
} entry;

// A counting sort. Columns in one bucket stay unsorted, as they are near each other anyway.
static entry *sorted_entries(const sparse_problem *p, const Panel *panel, int count) {
    const csr_matrix *a = &p->a;
    int least = a->rows, most = 0, shift = 0, end = panel->row + panel->rows;
    for (int row = panel->row; row < end; row++) {
        least = (int)smaller(least, a->column[a->start[row]]);
        most = (int)larger(most, a->column[a->start[row + 1] - 1]);
    }
    while (shift < 14 && (most - least) >> shift >= smaller(4 * (int64_t)count, MOST_BUCKETS))
        shift++;
    int buckets = ((most - least) >> shift) + 1, *next = allocate(buckets + 1, sizeof *next);
    for (int row = panel->row; row < end; row++)
        for (int k = a->start[row]; k < a->start[row + 1]; k++)
            next[((a->column[k] - least) >> shift) + 1] += a->column[k] != row;
    for (int bucket = 0; bucket < buckets; bucket++)
        next[bucket + 1] += next[bucket];
    entry *sorted = allocate(count, sizeof *sorted);
    for (int row = panel->row; row < end; row++)
        for (int k = a->start[row]; k < a->start[row + 1]; k++)
            if (a->column[k] != row)
                sorted[next[(a->column[k] - least) >> shift]++] =
                    (entry){row - panel->row, a->column[k], a->value[k]};
    free(next);
    return sorted;
}

// A group ends early where its columns would lie too far apart for 16 bits.
static void place_in_groups(entry *entries, int count) {
    int slot = 0, least = 0, most = 0;
    for (entry *e = entries; e < entries + count; e++) {
        least = (int)smaller(least, e->column);
        most = (int)larger(most, e->column);
        if (most - least > 0xffff)
            slot = (int)wl_ceil_div(slot, GROUP_ENTRIES) * GROUP_ENTRIES;
        if (slot % GROUP_ENTRIES == 0)
            least = most = e->column;
        e->slot = slot++;
    }
}

// A row gets as many partial sums as it has entries in any one round.
static void count_sums(panel_matrix *m, Panel *panel, entry *entries, int count) {
    struct {
        int round, turns, sums;
    } *rows = allocate(panel->rows, sizeof *rows);
    for (entry *e = entries; e < entries + count; e++) {
        int round = e->slot / (4 * m->threads);
        e->turn = rows[e->row].round == round ? rows[e->row].turns : 0;
        rows[e->row].round = round;
        rows[e->row].turns = e->turn + 1;
        rows[e->row].sums = (int)larger(rows[e->row].sums, e->turn + 1);
        panel->rounds = round + 1;
    }
    for (int r = 0; r < panel->rows; r++)
        m->sums_end[panel->row + r] = (uint16_t)(panel->sums += rows[r].sums);
    free(rows);
}

// A lane's four entries are 32 apart, so that each load of x is of 32 neighbours.
static void fill_panel(panel_matrix *m, const Panel *panel, const entry *entries, int count) {
    int first = panel->first_round * 4 * m->threads;
    for (int slot = first; slot < first + panel->rounds * 4 * m->threads; slot++)
        m->code[slot] = (unsigned)NO_SUM << 16;
    for (const entry *e = entries; e < entries + count; e++) {
        int *base = &m->base[(first + e->slot) / GROUP_ENTRIES];
        *base = e->slot % GROUP_ENTRIES ? (int)smaller(*base, e->column) : e->column;
    }
    for (const entry *e = entries; e < entries + count; e++) {
        int group = (first + e->slot) / GROUP_ENTRIES, i = e->slot % GROUP_ENTRIES;
        int at = group * GROUP_ENTRIES + i % 32 * 4 + i / 32;
        unsigned sum = (e->row ? m->sums_end[panel->row + e->row - 1] : 0) + e->turn;
        m->value[at] = e->value;
        m->code[at] = sum << 16 | (e->column - m->base[group]);
    }
}

static int entries_of(const sparse_problem *p, const Panel *panel) {
    return p->a.start[panel->row + panel->rows] - p->a.start[panel->row] - panel->rows;
}

static void convert(wl_run *run, const sparse_problem *p, panel_matrix *m) {
    entry **sorted = allocate(m->count, sizeof(entry *));
    m->panels = allocate(m->count, sizeof *m->panels);
    m->sums_end = allocate(p->a.rows + 1, sizeof *m->sums_end);
    cut(&p->a, m);
    bool parallel = csr_entries(&p->a) >= PARALLEL_FROM;
#pragma omp parallel for schedule(dynamic) if (parallel)
    for (int i = 0; i < m->count; i++) {
        int count = entries_of(p, &m->panels[i]);
        sorted[i] = count ? sorted_entries(p, &m->panels[i], count) : allocate(1, sizeof(entry));
        place_in_groups(sorted[i], count);
        count_sums(m, &m->panels[i], sorted[i], count);
    }
    for (Panel *panel = m->panels; panel < m->panels + m->count; panel++) {
        panel->first_round = (int)(m->slots / (4 * m->threads));
        m->slots += (int64_t)panel->rounds * 4 * m->threads;
        m->most_sums = (int)larger(m->most_sums, panel->sums);
    }
    int64_t room = wl_device_limits(run)->shared_per_block / (int64_t)sizeof(float);
    if (m->most_sums <= smaller(room, NO_SUM) && sparse_admit(run, m->slots)) {
        m->value = allocate(m->slots, sizeof *m->value);
        m->code = allocate(m->slots, sizeof *m->code);
        m->base = allocate(m->slots / GROUP_ENTRIES, sizeof *m->base);
    }
#pragma omp parallel for schedule(dynamic) if (parallel)
    for (int i = 0; i < m->count; i++) {
        if (m->value)
            fill_panel(m, &m->panels[i], sorted[i], entries_of(p, &m->panels[i]));
        free(sorted[i]);
    }
    free(sorted);
}

const panel_matrix *panels_convert(wl_run *run, int threads, int count) {
    sparse_problem *p = wl_state(run);
    panel_matrix *m = &p->by_column;
    if (m->panels && m->threads == threads && (count ? m->count == count : m->automatic))
        return m;
    // Larger panels share more of x, so there are as few waves of them as their sums allow.
    int64_t entries = csr_entries(&p->a);
    int64_t wave = smaller(wl_device_limits(run)->sms, wl_ceil_div(entries, 4 * threads));
    int64_t waves = wl_ceil_div(entries, wave * LARGEST_AUTOMATIC);
    double began = wl_now_us();
    for (int attempt = 0; attempt < (count ? 1 : 4) && sparse_admit(run, 3 * entries / 2);
         attempt++) {
        panels_free(m);
        *m = (panel_matrix){threads, (int)wl_or(count, wave * (waves << attempt)), !count};
        convert(run, p, m);
        if (m->value)
            break;
    }
    m->convert_us = wl_now_us() - began;
    if (wl_failed(run))
        panels_free(m);
    return wl_failed(run) ? NULL : m;
}

// The lines of x that runs of 32 rows read, over their entries: near 1 if columns are scattered.
static double lines_per_entry(const csr_matrix *a) {
    int *read_by = allocate(a->rows / 32 + 1, sizeof *read_by);
    int64_t lines = 0, entries = 0, stride = 32 * wl_ceil_div(a->rows, 32 * 256);
    for (int64_t row = 0; row < a->rows; row += stride)
        for (int k = a->start[row]; k < a->start[smaller(row + 32, a->rows)]; k++, entries++) {
            lines += read_by[a->column[k] / 32] != row + 1;
            read_by[a->column[k] / 32] = (int)row + 1;
        }
    free(read_by);
    return (double)lines / (double)entries;
}

bool panels_pay(wl_run *run) {
    const sparse_problem *p = wl_state(run);
    int64_t each = off_diagonal_entries(p) / wl_device_limits(run)->sms;
    // A panel needs several rounds and an entry for most lines of x. No row is split between two.
    return each >= 2560 && smaller(each, LARGEST_AUTOMATIC) >= p->a.rows / 48 &&
           p->method.longest_row <= 5 * each / 4 && lines_per_entry(&p->a) > 0.4;
}

void panels_free(panel_matrix *m) {
    free(m->panels);
    free(m->value);
    free(m->code);
    free(m->base);
    free(m->sums_end);
    *m = (panel_matrix){0};
}
