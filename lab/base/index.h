// Numbers distinct hashes 0, 1, 2 ... in the order of their arrival: the way that rows are grouped
// in linear time.
#pragma once
#include <stddef.h>
#include <stdint.h>

// Starts as zeros.
typedef struct {
    struct index_slot *slots;
    size_t count, capacity;
} hash_index;

size_t index_add(hash_index *index, uint64_t hash);        // `count`, before the call, if it is new
size_t index_find(const hash_index *index, uint64_t hash); // `count` if it is not there
void index_free(hash_index *index);
