#include "lab/emulator/trace/journal.h"

#include <stdlib.h>
#include <string.h>

void journal_note(journal *j, const region *array, const char *address, unsigned width) {
    size_t offset = (size_t)(address - array->start) / JOURNAL_CHUNK * JOURNAL_CHUNK;
    char *start = array->start + offset;
    if (address + width > start + JOURNAL_CHUNK) // in a variable that is less aligned than that
        journal_note(j, array, start + JOURNAL_CHUNK, 1);
    if (j->count && j->entries[j->count - 1].start == start)
        return;
    size_t *place = address_map_get(&j->places, (uintptr_t)start, sizeof *place);
    if (*place < j->count && j->entries[*place].start == start)
        return;
    if (j->count == j->capacity) {
        j->capacity = 2 * j->capacity + 16;
        j->entries = reallocate(j->entries, j->capacity, sizeof *j->entries);
    }
    journal_entry *e = &j->entries[ *place = j->count++];
    size_t left = array->bytes - offset;
    *e = (journal_entry){start, array, left < JOURNAL_CHUNK ? left : JOURNAL_CHUNK, width};
    memcpy(e->other, start, e->bytes);
}

void journal_swap(journal *j) {
    for (size_t i = 0; i < j->count; i++) {
        journal_entry *e = &j->entries[i];
        char present[JOURNAL_CHUNK];
        memcpy(present, e->start, e->bytes);
        memcpy(e->start, e->other, e->bytes);
        memcpy(e->other, present, e->bytes);
    }
}

// Looks only at what `written` wrote.
static const char *differs_after(const journal *written, journal *run, const journal_entry **in) {
    const char *found = NULL;
    journal_swap(run);
    for (size_t i = 0; !found && i < written->count; i++) {
        const journal_entry *e = *in = &written->entries[i];
        for (unsigned at = 0; !found && at < e->bytes; at++)
            if (e->start[at] != e->other[at])
                found = e->start + at / e->width * e->width;
    }
    journal_swap(run);
    return found;
}

const char *journal_difference(journal *a, journal *b, const journal_entry **in) {
    return differs_after(a, b, in) ?: differs_after(b, a, in);
}

void journal_free(journal *j) {
    free(j->entries);
    address_map_free(&j->places);
}
