#include "lab/emulator/trace/address_map.h"

#include "lab/base/text.h"
#include <stdlib.h>

static address_slot *slot_of(const address_map *map, uintptr_t key) {
    size_t mask = map->capacity - 1, at = (key * UINT64_C(0x9e3779b97f4a7c15) >> 32) & mask;
    while (map->slots[at].record && map->slots[at].key != key)
        at = (at + 1) & mask;
    return &map->slots[at];
}

static void grow(address_map *map) {
    address_map larger = {NULL, map->capacity ? 2 * map->capacity : 64, map->count};
    larger.slots = allocate(larger.capacity, sizeof *larger.slots);
    for (size_t i = 0; i < map->capacity; i++)
        if (map->slots[i].record)
            *slot_of(&larger, map->slots[i].key) = map->slots[i];
    free(map->slots);
    *map = larger;
}

void *address_map_find(const address_map *map, uintptr_t key) {
    return map->count ? slot_of(map, key)->record : NULL;
}

void *address_map_get(address_map *map, uintptr_t key, size_t bytes) {
    if (2 * map->count >= map->capacity)
        grow(map);
    address_slot *slot = slot_of(map, key);
    if (!slot->record) {
        *slot = (address_slot){key, allocate(1, bytes)};
        map->count++;
    }
    return slot->record;
}

void address_map_free(address_map *map) {
    for (size_t i = 0; i < map->capacity; i++)
        free(map->slots[i].record);
    free(map->slots);
    *map = (address_map){0};
}
