#include "lab/program/runtime/allocations.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define MOST_SPACE ((size_t)1 << 39)
enum { GAP_BYTES = 256 << 10, SLACK_BYTES = 2 << 20, HUGE_BYTES = 8 << 20, FREED_KEPT = 2048 };

// Only the part up to `top`, and some slack, can be accessed.
typedef struct {
    char *start, *next, *top;
    size_t bytes;
} space;

static space device_space, host_space;
static allocation *items; // by address
static size_t count, freed_count, device_bytes;

static bool reserve(space *s) {
    for (s->bytes = s->start ? s->bytes : MOST_SPACE; !s->start && s->bytes > SLACK_BYTES;) {
        char *start =
            mmap(NULL, s->bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (start == MAP_FAILED)
            s->bytes /= 4; // under `ulimit -v`, leave some for the rest
        else
            s->top = s->next = (s->start = start) + GAP_BYTES;
    }
    return s->start;
}

static bool within(const space *s, const void *address) {
    return s->start && (uintptr_t)address - (uintptr_t)s->start < s->bytes;
}
bool is_device_space(const void *address) { return within(&device_space, address); }
bool is_runtime_space(const void *address) {
    return is_device_space(address) || within(&host_space, address);
}

static bool protect(const space *s, int access) {
    return !s->start || mprotect(s->start, (size_t)(s->top - s->start) + SLACK_BYTES, access) == 0;
}
void device_space_protect(bool closed) {
    protect(&device_space, closed ? PROT_NONE : PROT_READ | PROT_WRITE);
}

// How many start at or before the address.
static size_t rank_of(const void *address) {
    size_t low = 0;
    for (size_t high = count; low < high;)
        if ((uintptr_t)items[(low + high) / 2].region.start <= (uintptr_t)address)
            low = (low + high) / 2 + 1;
        else
            high = (low + high) / 2;
    return low;
}

allocation *allocation_at(const void *address) {
    size_t rank = rank_of(address);
    allocation *a = rank ? &items[rank - 1] : NULL;
    return a && (uintptr_t)address - (uintptr_t)a->region.start < a->region.bytes + !a->registered
               ? a
               : NULL;
}

static allocation *add(allocation a) {
    size_t rank = rank_of(a.region.start);
    items = reallocate(items, ++count, sizeof *items);
    memmove(&items[rank + 1], &items[rank], (count - 1 - rank) * sizeof *items);
    items[rank] = a;
    return &items[rank];
}

static void forget_freed(void) {
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (!items[i].freed)
            items[kept++] = items[i];
    count = kept;
    freed_count = 0;
}

static size_t with_gap(size_t bytes) { return (bytes / GAP_BYTES + 2) * GAP_BYTES; }

// The first room from s->next on.
static char *find_room(space *s, size_t bytes) {
    for (size_t i = rank_of(s->next - 1); i < count && items[i].region.start < s->next + bytes; i++)
        s->next = items[i].region.start + with_gap(items[i].region.bytes);
    return bytes + SLACK_BYTES <= s->bytes - (size_t)(s->next - s->start) ? s->next : NULL;
}

allocation *allocation_make(cudaMemoryType type, size_t bytes, const char *name) {
    space *s = type == cudaMemoryTypeDevice ? &device_space : &host_space;
    if (!reserve(s) || bytes >= s->bytes)
        return NULL;
    char *start = find_room(s, with_gap(bytes));
    if (!start) {
        forget_freed();
        s->next = s->start + GAP_BYTES;
        if (!(start = find_room(s, with_gap(bytes))))
            return NULL;
    }
    s->next = start + with_gap(bytes);
    s->top = s->next > s->top ? s->next : s->top;
    if (s == &host_space && !protect(s, PROT_READ | PROT_WRITE))
        return NULL;
    if (bytes >= HUGE_BYTES)
        madvise(start, with_gap(bytes), MADV_HUGEPAGE);
    device_bytes += s == &device_space ? bytes : 0;
    return add((allocation){{name, start, bytes}, type});
}

allocation *allocation_register(void *start, size_t bytes) {
    return add((allocation){{"registered memory", start, bytes}, cudaMemoryTypeHost, true});
}

void allocation_free(allocation *a) {
    schedule_drop_array(&runtime.clocks, a->region.start);
    region_declare(&a->region, CONTENTS_GIVEN);
    if (a->registered) {
        memmove(a, a + 1, (size_t)(items + --count - a) * sizeof *a);
        return;
    }
    madvise(a->region.start, with_gap(a->region.bytes), MADV_DONTNEED);
    device_bytes -= a->type == cudaMemoryTypeDevice ? a->region.bytes : 0;
    a->freed = true;
    a->freed_at = runtime.caller;
    if (++freed_count > FREED_KEPT)
        forget_freed();
}

allocation *allocations_all(size_t *all) {
    *all = count;
    return items;
}

size_t allocated_bytes(void) { return device_bytes; }
size_t allocations_extent(void) { return (size_t)(device_space.top - device_space.start); }
