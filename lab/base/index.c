#include "lab/base/index.h"

#include "lab/base/text.h"

#include <stdlib.h>

struct index_slot {
    uint64_t hash;
    size_t number; // plus one, so that 0 is a free slot
};

static struct index_slot *slot_for(const hash_index *index, uint64_t hash) {
    size_t at = wl_random(0, hash) % index->capacity;
    while (index->slots[at].number && index->slots[at].hash != hash)
        at = (at + 1) % index->capacity;
    return &index->slots[at];
}

static void grow(hash_index *index) {
    hash_index larger = {.count = index->count, .capacity = index->capacity * 4 + 16};
    larger.slots = allocate(larger.capacity, sizeof *larger.slots);
    for (size_t i = 0; i < index->capacity; i++)
        if (index->slots[i].number)
            *slot_for(&larger, index->slots[i].hash) = index->slots[i];
    free(index->slots);
    *index = larger;
}

size_t index_add(hash_index *index, uint64_t hash) {
    if (index->count * 2 >= index->capacity)
        grow(index);
    struct index_slot *slot = slot_for(index, hash);
    if (!slot->number)
        *slot = (struct index_slot){hash, ++index->count};
    return slot->number - 1;
}

size_t index_find(const hash_index *index, uint64_t hash) {
    size_t number = index->capacity ? slot_for(index, hash)->number : 0;
    return number ? number - 1 : index->count;
}

void index_free(hash_index *index) {
    free(index->slots);
    *index = (hash_index){0};
}
