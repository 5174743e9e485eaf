// Keeps what one run of a block overwrites in global memory, so that the run can be taken back.
#pragma once
#include "lab/emulator/memory.h"
#include "lab/emulator/trace/address_map.h"

enum { JOURNAL_CHUNK = 128 };

typedef struct {
    char *start;
    const region *array;
    unsigned bytes, width;     // the width is that of the first store
    char other[JOURNAL_CHUNK]; // the version that is not in memory
} journal_entry;

// Starts as zeros.
typedef struct {
    journal_entry *entries;
    size_t count, capacity;
    address_map places; // of each chunk in `entries`; may be outdated
} journal;

// Comes before a store.
void journal_note(journal *j, const region *array, const char *address, unsigned width);
// Takes the run back or, if that has been done, restores its result.
void journal_swap(journal *j);
// For two runs from one start that are both taken back: an element that they leave different, with
// its entry in `*in`; or NULL.
const char *journal_difference(journal *a, journal *b, const journal_entry **in);
static inline void journal_clear(journal *j) { j->count = 0; }
void journal_free(journal *j);
