// A record is an ordered list of named texts. Settings, result rows and the worker's messages are
// all records, so a row read from a file and one just measured are the same thing.
#pragma once
#include <stdbool.h>
#include <stddef.h>

// Starts as zeros. `bytes` holds name, NUL, value, NUL, and so on.
typedef struct {
    char *bytes;
    size_t size, capacity;
} record;

// "" when the name is missing. Valid until the record changes.
const char *record_get(const record *r, const char *name);
bool record_has(const record *r, const char *name); // with a value that is not empty
bool record_is(const record *r, const char *name, const char *value);
double record_number(const record *r, const char *name); // NaN when empty or not a number

void record_set(record *r, const char *name, const char *value); // in place, or else at the end
void record_setf(record *r, const char *name, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void record_append(record *r, const char *name, const char *value); // for a name known to be new
void record_remove(record *r, const char *name);
record record_copy(const record *r);
void record_free(record *r); // leaves it empty

// for (field f = {0}; record_next(r, &f);)
typedef struct {
    const char *name, *value;
} field;
bool record_next(const record *r, field *f);

// Starts as zeros.
typedef struct {
    record *items;
    size_t count, capacity;
} record_list;
void record_list_take(record_list *list, record *r); // moves `r` in, and leaves it empty
void record_list_free(record_list *list);
