#include "lab/emulator/memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { GUARD_BYTES = 4 << 20, ALIGNMENT = 256, MEBIBYTE = 1 << 20 };

void region_list_add(region_list *list, region r) {
    list->items = reallocate(list->items, list->count + 1, sizeof r);
    list->items[list->count++] = r;
}

static uintptr_t distance(const region *r, const void *address) {
    if (!r)
        return GUARD_BYTES;
    uintptr_t at = (uintptr_t)address, start = (uintptr_t)r->start, end = start + r->bytes;
    return at < start ? start - at : at >= end ? at - end + 1 : 0;
}

region *region_near(const region_list *list, const void *address, region *rival) {
    for (size_t i = 0; i < list->count; i++)
        if (distance(&list->items[i], address) < distance(rival, address))
            rival = &list->items[i];
    return rival;
}

// Counts in values of `width` bytes if the region is made of them, and else in bytes.
static size_t unit_of(const region *r, const void *address, size_t width) {
    return (((uintptr_t)address - (uintptr_t)r->start) | r->bytes) % width ? 1 : width;
}

char *region_place(const region *r, const void *address, size_t width) {
    size_t unit = unit_of(r, address, width);
    long index = (long)((uintptr_t)address - (uintptr_t)r->start) / (long)unit;
    if (index == 0 && unit == r->bytes)
        return text_copy(r->name);
    return text_format("%s %ld of %s", unit > 1 ? "element" : "byte", index, r->name);
}

char *region_describe(const region *r, const void *address, size_t width) {
    if (!r)
        return text_format("address %#lx, far from every array", (unsigned long)address);
    char *place = region_place(r, address, width);
    char *text = text_format("%s, which has %zu", place, r->bytes / unit_of(r, address, width));
    free(place);
    return text;
}

void region_declare(region *r, buffer_contents contents) {
    free(r->written);
    r->written = NULL;
    r->contents = contents;
    if (contents == CONTENTS_UNDEFINED && r->bytes)
        r->blank = r->start[0];
}

void region_note_write(region *r, const void *address, size_t bytes) {
    size_t at = (uintptr_t)address - (uintptr_t)r->start;
    if (r->contents == CONTENTS_GIVEN || at >= r->bytes)
        return;
    if (at == 0 && bytes >= r->bytes) {
        region_declare(r, CONTENTS_GIVEN);
        return;
    }
    if (!r->written)
        r->written = allocate(r->bytes / 8 + 1, 1);
    for (size_t end = bytes < r->bytes - at ? at + bytes : r->bytes, bits; at < end; at += bits) {
        bits = end - at < 8 - at % 8 ? end - at : 8 - at % 8;
        r->written[at / 8] |= ((1U << bits) - 1) << at % 8;
    }
}

bool region_is_unwritten(const region *r, const void *address, size_t bytes) {
    size_t first = (uintptr_t)address - (uintptr_t)r->start;
    for (size_t at = first; r->written && at < first + bytes && at < r->bytes; at++)
        if (r->written[at / 8] >> at % 8 & 1)
            return false;
    return r->contents != CONTENTS_GIVEN;
}

static size_t round_up(size_t bytes, size_t unit) { return (bytes + unit - 1) / unit * unit; }

// The array ends as close to the guard behind it as its alignment allows.
static char *map_guarded(size_t bytes) {
    size_t pages = round_up(bytes, (size_t)getpagesize());
    char *start =
        mmap(NULL, pages + 2 * GUARD_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        return NULL;
    if (mprotect(start + GUARD_BYTES, pages, PROT_READ | PROT_WRITE) == 0)
        return start + GUARD_BYTES + pages - round_up(bytes, ALIGNMENT);
    munmap(start, pages + 2 * GUARD_BYTES);
    return NULL;
}

static void unmap_guarded(char *array, size_t bytes) {
    size_t pages = round_up(bytes, (size_t)getpagesize());
    if (array)
        munmap(array + round_up(bytes, ALIGNMENT) - pages - GUARD_BYTES, pages + 2 * GUARD_BYTES);
}

bool memory_allocate(region_list *regions, buffer *b, failure *why) {
    char *array = b->bytes < PTRDIFF_MAX ? map_guarded(b->bytes) : NULL;
    if (array && b->mode == MEMORY_PINNED && !(b->sides.host = map_guarded(b->bytes))) {
        unmap_guarded(array, b->bytes);
        array = NULL;
    }
    if (!array)
        return failure_set(why, WL_INVALID, "there is no memory for the %zu MiB of %s",
                           b->bytes / MEBIBYTE, b->name);
    b->sides.device = array;
    if (b->mode != MEMORY_DEVICE && b->mode != MEMORY_PINNED && b->mode != MEMORY_SCRATCH)
        b->sides.host = array;
    region_list_add(regions, (region){b->name, array, b->bytes, .read_only = b->read_only});
    return true;
}

void memory_release(region_list *regions, buffer *b) {
    if (!b->sides.device)
        return;
    for (size_t i = 0; i < regions->count; i++)
        if (regions->items[i].start == b->sides.device) {
            free(regions->items[i].written);
            regions->items[i] = regions->items[--regions->count];
        }
    unmap_guarded(b->sides.device, b->bytes);
    if (b->mode == MEMORY_PINNED)
        unmap_guarded(b->sides.host, b->bytes);
    b->sides.device = NULL;
}
