#include "tui/model/run_table.h"

#include <stdlib.h>
#include <string.h>

static uint64_t hash_of(const char *request) {
    return text_hash(TEXT_HASH_START, request, strlen(request));
}

run_table *run_table_new(const char *name, const catalogue *c) {
    run_table *s = allocate(1, sizeof *s);
    s->table = table_new(&s->rows, c);
    s->pinned = NO_ROW;
    s->name = text_copy(name);
    return s;
}

void run_table_free(run_table *s) {
    if (!s)
        return;
    run_table_forget_plot(s);
    table_free(s->table);
    for (size_t i = 0; i < s->rows.count; i++) {
        record_free(&s->traced[i]);
        free(s->printed[i]);
    }
    free(s->printed);
    free(s->traced);
    record_list_free(&s->rows);
    record_free(&s->choice);
    free(s->requests);
    free(s->spare);
    free(s->left_out);
    free(s->name);
    free(s);
}

void run_table_rebind(run_table *s, const catalogue *c) {
    size_t shown = table_selected(s->table);
    table_free(s->table);
    s->table = table_new(&s->rows, c);
    run_table_show(s, shown);
}

void run_table_take(run_table *s, record *row, bool show) {
    size_t capacity = s->rows.capacity, at = s->rows.count;
    uint64_t hash = hash_of(record_get(row, "request"));
    record_list_take(&s->rows, row);
    if (s->rows.capacity != capacity) {
        s->requests = reallocate(s->requests, s->rows.capacity, sizeof *s->requests);
        s->traced = reallocate(s->traced, s->rows.capacity, sizeof *s->traced);
        s->printed = reallocate(s->printed, s->rows.capacity, sizeof *s->printed);
        s->spare = reallocate(s->spare, s->rows.capacity, sizeof *s->spare);
        s->left_out = reallocate(s->left_out, s->rows.capacity, sizeof *s->left_out);
    }
    s->requests[at] = hash;
    s->traced[at] = (record){0};
    s->printed[at] = NULL;
    s->spare[at] = s->left_out[at] = false;
    run_table_show(s, show ? at : NO_ROW);
}

void run_table_lend(run_table *s, size_t row) {
    while (s->plot_start > row)
        s->left_out[--s->plot_start] = true;
    s->spare[row] = s->left_out[row] = false;
    run_table_show(s, row);
}

void run_table_forget_spares(run_table *s) {
    for (size_t i = 0; i < s->rows.count; i++)
        s->spare[i] = false;
}

void run_table_show(run_table *s, size_t row) {
    if (row != NO_ROW)
        table_select(s->table, row);
    run_table_forget_plot(s);
}

void run_table_move(run_table *s, long lines) {
    table_move(s->table, lines);
    if (run_table_plotted(s).count <= QUICK_PLOT_ROWS)
        run_table_forget_plot(s);
}

void run_table_forget_plot(run_table *s) {
    if (s->plot)
        plot_free(s->plot);
    s->plot = NULL;
}

const record *run_table_row(const run_table *s, size_t row) {
    return row < s->rows.count ? &s->rows.items[row] : NULL;
}

const char *run_table_column(const run_table *s) {
    return record_has(&s->choice, "column") ? record_get(&s->choice, "column") : "time_us";
}

const record *run_table_shown(const run_table *s) {
    return run_table_row(s, table_selected(s->table));
}

static bool latest_sweep_is_shown(const run_table *s) {
    size_t at = table_selected(s->table);
    return at < s->rows.count && at >= s->plot_start && !s->left_out[at];
}

const bool *run_table_left_out(const run_table *s) {
    return latest_sweep_is_shown(s) ? s->left_out + s->plot_start : NULL;
}

record_list run_table_plotted(const run_table *s) {
    size_t first = latest_sweep_is_shown(s) ? s->plot_start : 0;
    return (record_list){.items = first ? s->rows.items + first : s->rows.items,
                         .count = s->rows.count - first};
}

// Rows that were opened from a file may have been estimated for another card.
static bool same_card(const record *row, const record *like) {
    const char *card = record_get(like, record_has(like, "request") ? "estimated_for" : "card");
    return !*card || !row_estimated(row) || record_is(row, "estimated_for", card);
}

size_t run_table_find(const run_table *s, const char *request, const record *like) {
    uint64_t hash = hash_of(request);
    for (size_t i = s->rows.count; i-- > 0;) {
        const record *row = &s->rows.items[i];
        if (s->requests[i] == hash && record_is(row, "device", record_get(like, "device")) &&
            row_recorded(row) == row_recorded(like) && same_card(row, like))
            return i;
    }
    return NO_ROW;
}
