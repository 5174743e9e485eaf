// The emulator's global memory. Each allocation has unmapped space on both sides, so that a wild
// access crashes, and a name, so that a message can say what it missed.
#pragma once
#include "lab/device/device.h"

typedef struct {
    const char *name;
    char *start;
    size_t bytes;
    bool input;       // the host filled it, and no traced kernel has written to it
    size_t alignment; // that a GPU's compiler can count on in the traced kernel; 0 if not known
    bool read_only;
    buffer_contents contents;
    char blank;       // what each byte of CONTENTS_UNDEFINED holds until it is written
    uint8_t *written; // a bit for each byte, unless CONTENTS_GIVEN; NULL while none is set
} region;

// Starts as zeros.
typedef struct {
    region *items;
    size_t count;
} region_list;

void region_list_add(region_list *list, region r);
// The region that holds an address or, failing that, lies nearest to it within a guard's width.
// It is one of the list's, or else `rival`, which may be NULL.
region *region_near(const region_list *list, const void *address, region *rival);
// "element 8 of x", for an access of `width` bytes. The caller frees it.
char *region_place(const region *r, const void *address, size_t width);
// The same with "which has 8", for an access that misses. `r` may be NULL.
char *region_describe(const region *r, const void *address, size_t width);

// Counts every byte as unwritten.
void region_declare(region *r, buffer_contents contents);
// Both leave out what lies beyond the region.
void region_note_write(region *r, const void *address, size_t bytes);
bool region_is_unwritten(const region *r, const void *address, size_t bytes); // every byte

bool memory_allocate(region_list *regions, buffer *b, failure *why);
void memory_release(region_list *regions, buffer *b);
