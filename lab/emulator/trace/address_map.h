// A hash table from addresses to records of one size, for state that only touched memory needs.
#pragma once
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uintptr_t key;
    void *record; // NULL in a free slot
} address_slot;

// Starts as zeros.
typedef struct {
    address_slot *slots;
    size_t capacity, count;
} address_map;

// The key's record, or NULL.
void *address_map_find(const address_map *map, uintptr_t key);
// The key's record, which starts as `bytes` zeros and never moves.
void *address_map_get(address_map *map, uintptr_t key, size_t bytes);
// Frees the records too.
void address_map_free(address_map *map);
