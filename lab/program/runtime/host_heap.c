#include "lab/program/runtime/host_heap.h"

#include <pthread.h>
#include <stdint.h>

enum { SLOT_BITS = 10 };

// A new array takes the slot from whichever had it.
typedef struct {
    const void *_Atomic start;
    size_t bytes;
} slot;

static slot slots[1 << SLOT_BITS];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static slot *slot_of(const void *start) {
    return &slots[(uintptr_t)start * 0x9e3779b97f4a7c15U >> (64 - SLOT_BITS)];
}

void *host_heap_note(void *start, size_t bytes) {
    pthread_mutex_lock(&lock);
    slot_of(start)->start = start;
    slot_of(start)->bytes = bytes;
    pthread_mutex_unlock(&lock);
    return start;
}

void host_heap_forget(const void *start) {
    if (slot_of(start)->start == start)
        slot_of(start)->start = NULL;
}

size_t host_heap_size(const void *start) {
    pthread_mutex_lock(&lock);
    size_t bytes = start && slot_of(start)->start == start ? slot_of(start)->bytes : 0;
    pthread_mutex_unlock(&lock);
    return bytes;
}
