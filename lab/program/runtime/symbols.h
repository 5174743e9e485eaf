// The functions and variables of a loaded library, also those that it does not export.
#pragma once
#include "lab/device/hostcc.h"

typedef struct {
    const char *name, *section;
    const char *file; // of a static one; otherwise ""
    char *start;      // NULL for a shared variable, which is at `offset` in each thread's storage
    size_t offset, bytes;
    enum { SYMBOL_FUNCTION, SYMBOL_VARIABLE, SYMBOL_CONSTANT, SYMBOL_SHARED } kind;
    bool on_device; // the runtime has been told that it is a device variable
} symbol;

typedef struct {
    symbol *items;
    size_t count;
    char *object; // the library's file, which holds the names
} symbol_table;

#define FOR_SYMBOLS(s, table)                                                                      \
    for (symbol * (s) = (table)->items; (s) < (table)->items + (table)->count; (s)++)

symbol_table symbols_read(const host_library *library);
// These give NULL if there is none.
symbol *symbol_holding(const symbol_table *table, const void *address);
symbol *symbol_named(const symbol_table *table, const char *name, const char *file);
bool symbol_is_managed(const symbol *s);
