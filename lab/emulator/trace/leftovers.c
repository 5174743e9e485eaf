#include "lab/emulator/trace/leftovers.h"

#include <stdlib.h>
#include <string.h>

// What the reads of one array at one site have in common.
typedef struct {
    fault fault;
    region array;
} reader_site;

typedef struct {
    const char *address;
    int64_t block;
    uint32_t reader, thread;
    char value[WIDEST];
} first_read;

struct leftovers {
    region_list variables;
    reader_site *readers;
    first_read *reads;
    size_t reader_count, read_count, read_capacity;
};

leftovers *leftovers_make(void) { return allocate(1, sizeof(leftovers)); }

void leftovers_free(leftovers *l) {
    if (!l)
        return;
    for (size_t i = 0; i < l->variables.count; i++)
        free(l->variables.items[i].written);
    free(l->variables.items);
    free(l->readers);
    free(l->reads);
    free(l);
}

region *leftovers_variable(leftovers *l, const region *variable) {
    for (size_t i = 0; i < l->variables.count; i++)
        if (l->variables.items[i].start == variable->start)
            return &l->variables.items[i];
    region_list_add(&l->variables, (region){variable->name, variable->start, variable->bytes,
                                            .contents = CONTENTS_KEPT});
    return &l->variables.items[l->variables.count - 1];
}

static uint32_t find_reader(leftovers *l, const fault *f, const region *array) {
    for (size_t i = l->reader_count; i > 0 && l->readers[i - 1].fault.launch == f->launch; i--)
        if (l->readers[i - 1].fault.who.site == f->who.site &&
            l->readers[i - 1].array.start == array->start)
            return (uint32_t)i - 1;
    l->readers = reallocate(l->readers, l->reader_count + 1, sizeof *l->readers);
    l->readers[l->reader_count] = (reader_site){*f, {array->name, array->start, array->bytes}};
    return (uint32_t)l->reader_count++;
}

void leftovers_note_read(leftovers *l, const fault *reader, const region *array,
                         const char *address, const char *value) {
    if (l->read_count == l->read_capacity) {
        l->read_capacity = 2 * l->read_capacity + 16;
        l->reads = reallocate(l->reads, l->read_capacity, sizeof *l->reads);
    }
    first_read *read = &l->reads[l->read_count++];
    *read = (first_read){address, reader->block, find_reader(l, reader, array), reader->who.thread};
    memcpy(read->value, value, reader->who.site->width);
}

void leftovers_report(const leftovers *l, fault_list *faults) {
    for (size_t i = 0; l && i < l->read_count; i++) {
        const first_read *read = &l->reads[i];
        const reader_site *reader = &l->readers[read->reader];
        actor who = {reader->fault.who.site, read->thread};
        if (memcmp(read->address, read->value, who.site->width) == 0)
            continue;
        fault *f = fault_list_add(faults, FAULT_LEFTOVER, who, (actor){0}, read->block,
                                  &reader->fault.shape);
        if (!f)
            continue;
        f->kernel = reader->fault.kernel;
        f->launch = reader->fault.launch;
        f->warning = reader->fault.warning;
        f->subject = region_place(&reader->array, read->address, who.site->width);
    }
}
