#include "lab/base/record.h"

#include "lab/base/text.h"
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

bool record_next(const record *r, field *f) {
    size_t offset = f->name ? (size_t)(f->value - r->bytes) + strlen(f->value) + 1 : 0;
    if (offset >= r->size)
        return false;
    f->name = r->bytes + offset;
    f->value = f->name + strlen(f->name) + 1;
    return true;
}

static bool find(const record *r, const char *name, field *f) {
    for (*f = (field){0}; record_next(r, f);)
        if (*f->name == *name && strcmp(f->name, name) == 0)
            return true;
    return false;
}

const char *record_get(const record *r, const char *name) {
    field f;
    return find(r, name, &f) ? f.value : "";
}

bool record_has(const record *r, const char *name) { return *record_get(r, name) != '\0'; }

bool record_is(const record *r, const char *name, const char *value) {
    return text_equal(record_get(r, name), value);
}

double record_number(const record *r, const char *name) {
    const char *text = record_get(r, name);
    char *end;
    double value = strtod(text, &end);
    return end == text || *end ? NAN : value;
}

// Replaces `removed` bytes at `offset` with room for `added`, and returns that room.
static char *splice(record *r, size_t offset, size_t removed, size_t added) {
    size_t size = r->size - removed + added;
    if (size > r->capacity || !r->bytes) {
        r->capacity = size + size / 2 + 64;
        r->bytes = reallocate(r->bytes, r->capacity, 1);
    }
    memmove(r->bytes + offset + added, r->bytes + offset + removed, r->size - offset - removed);
    r->size = size;
    return r->bytes + offset;
}

void record_append(record *r, const char *name, const char *value) {
    size_t name_size = strlen(name) + 1, value_size = strlen(value) + 1;
    char *room = splice(r, r->size, 0, name_size + value_size);
    memcpy(mempcpy(room, name, name_size), value, value_size);
}

void record_set(record *r, const char *name, const char *value) {
    char *copy = text_copy(value); // which may point into the record
    field f;
    if (find(r, name, &f))
        stpcpy(splice(r, (size_t)(f.value - r->bytes), strlen(f.value) + 1, strlen(copy) + 1),
               copy);
    else
        record_append(r, name, copy);
    free(copy);
}

void record_setf(record *r, const char *name, const char *format, ...) {
    va_list values;
    va_start(values, format);
    char *value = text_vformat(format, values);
    va_end(values);
    record_set(r, name, value);
    free(value);
}

void record_remove(record *r, const char *name) {
    field f;
    if (find(r, name, &f))
        splice(r, (size_t)(f.name - r->bytes), strlen(f.name) + strlen(f.value) + 2, 0);
}

record record_copy(const record *r) {
    if (r->size == 0)
        return (record){0};
    return (record){memcpy(reallocate(NULL, r->size, 1), r->bytes, r->size), r->size, r->size};
}

void record_free(record *r) {
    free(r->bytes);
    *r = (record){0};
}

void record_list_take(record_list *list, record *r) {
    if (list->count == list->capacity) {
        list->capacity = 2 * list->capacity + 16;
        list->items = reallocate(list->items, list->capacity, sizeof(record));
    }
    list->items[list->count++] = *r;
    *r = (record){0};
}

void record_list_free(record_list *list) {
    for (size_t i = 0; i < list->count; i++)
        record_free(&list->items[i]);
    free(list->items);
    *list = (record_list){0};
}
