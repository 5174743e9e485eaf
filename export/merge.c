#include "export/merge.h"

#include "lab/base/index.h"
#include "lab/model/rows.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *path;
    size_t start, count; // its rows among all
} part;

// The same for copies of one run.
static uint64_t row_identity(const record *row) {
    static const char *const names[] = {"request", "timestamp", "device", "status", "source_hash"};
    uint64_t hash = 0;
    double time = 0;
    for (field f = {0}; record_next(row, &f);) {
        for (size_t i = 0; i < COUNT_OF(names); i++)
            if (*f.name == *names[i] && strcmp(f.name, names[i]) == 0)
                hash = settings_hash(hash, f.name, f.value);
        if (*f.name == 't' && strcmp(f.name, "time_us") == 0)
            time = strtod(f.value, NULL);
    }
    return text_hash(hash, &time, sizeof time);
}

static uint64_t time_hash(const record *row) {
    double time = strtod(record_get(row, "time_us"), NULL);
    return text_hash(TEXT_HASH_START, &time, sizeof time);
}

static bool index_has(const hash_index *index, uint64_t hash) {
    return index_find(index, hash) < index->count;
}

size_t rows_new_first(record *rows, size_t count, const record_list *known) {
    // The time lies early in a row, and tells nearly all rows apart.
    hash_index times = {0}, identities = {0};
    for (size_t i = 0; i < known->count; i++) {
        index_add(&times, time_hash(&known->items[i]));
        index_add(&identities, row_identity(&known->items[i]));
    }
    size_t fresh = 0;
    for (size_t i = 0; i < count; i++) {
        record row = rows[i];
        if (index_has(&times, time_hash(&row)) && index_has(&identities, row_identity(&row)))
            continue;
        rows[i] = rows[fresh];
        rows[fresh++] = row;
    }
    index_free(&times);
    index_free(&identities);
    return fresh;
}

static int by_name(const void *left, const void *right) {
    return strverscmp(((const part *)left)->path, ((const part *)right)->path);
}

// --shard deals out the runs of one experiment like cards, so the parts share no request, and the
// first ones have at most one run more than the last.
static bool are_shards(const part *parts, size_t count, const record_list *all) {
    bool dealt = count > 1;
    for (size_t i = 1; i < count; i++)
        dealt &= parts[i].count <= parts[i - 1].count && parts[i].count + 1 >= parts[0].count;
    hash_index requests = {0};
    for (size_t i = 0; dealt && i < all->count; i++)
        dealt =
            record_is(&all->items[i], "experiment", record_get(all->items, "experiment")) &&
            index_add(&requests, text_hash_string(0, record_get(&all->items[i], "request"))) == i;
    index_free(&requests);
    return dealt;
}

static void gather(const part *parts, size_t count, record_list *all, record_list *rows) {
    for (size_t turn = 0; turn < parts[0].count; turn++)
        for (size_t i = 0; i < count && turn < parts[i].count; i++)
            record_list_take(rows, &all->items[parts[i].start + turn]);
}

static void join(const part *parts, size_t count, record_list *all, record_list *rows) {
    hash_index seen = {0};
    for (const part *p = parts; p < parts + count; p++) {
        size_t earlier = seen.count;
        for (size_t i = p->start; i < p->start + p->count; i++)
            if (count == 1 || index_add(&seen, row_identity(&all->items[i])) >= earlier)
                record_list_take(rows, &all->items[i]);
    }
    index_free(&seen);
}

bool csv_merge(const text_list *paths, record_list *rows, text_list *warnings, failure *why) {
    size_t count = paths->count;
    part *parts = allocate(2 * count + 1, sizeof *parts), *sorted = parts + count;
    record_list all = {0};
    bool good = true;
    for (size_t i = 0; good && i < count; i++) {
        size_t start = all.count;
        good = csv_load(paths->items[i], &all, warnings, why);
        parts[i] = sorted[i] = (part){paths->items[i], start, all.count - start};
    }
    if (good)
        qsort(sorted, count, sizeof *sorted, by_name);
    if (good && are_shards(sorted, count, &all))
        gather(sorted, count, &all, rows);
    else if (good)
        join(parts, count, &all, rows);
    record_list_free(&all);
    free(parts);
    return good;
}
