// Strings and small allocations. Running out of memory here aborts; sizes that come from the user
// are checked and allocated elsewhere.
#pragma once
#include "lab/base/failure.h"
#include <stdarg.h>
#include <stdio.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
// Into an array of characters, cut short if it must be.
#define COPY_TEXT(array, text) snprintf(array, sizeof(array), "%s", text)

void *allocate(size_t count, size_t size) __attribute__((returns_nonnull)); // zeroed
void *reallocate(void *items, size_t count, size_t size) __attribute__((returns_nonnull));

// These return a string that the caller frees.
char *text_copy(const char *text) __attribute__((returns_nonnull));
char *text_format(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));
char *text_vformat(const char *format, va_list values)
    __attribute__((format(printf, 1, 0), returns_nonnull));
// One shell word, in single quotes unless it needs none.
char *text_shell_word(const char *text);

bool text_equal(const char *a, const char *b);
bool text_starts(const char *text, const char *start);
bool text_ends(const char *text, const char *end);
// The position of `word` in a list such as "off,on", or -1.
int text_position(const char *list, const char *word);
// The candidate that `word` is most likely a misspelling of, or NULL if none is near.
const char *text_nearest(const char *word, const char *const *candidates, size_t count);

// FNV-1a. Start with TEXT_HASH_START, and pass the result back in to add more.
#define TEXT_HASH_START 0xcbf29ce484222325U
uint64_t text_hash(uint64_t hash, const void *bytes, size_t size);
uint64_t text_hash_string(uint64_t hash, const char *text);

// A growing list of strings that it owns. Starts as zeros.
typedef struct {
    char **items;
    size_t count;
} text_list;
void text_list_add(text_list *list, const char *text);
// Adds the pieces of `text` between any of the `separators`, without the empty ones.
void text_list_split(text_list *list, const char *text, const char *separators);
size_t text_list_find(const text_list *list, const char *text);     // `count` if it is missing
char *text_list_join(const text_list *list, const char *separator); // the caller frees it
void text_list_free(text_list *list);

// Sets "unknown WHAT 'NAME'", with the nearest of `names` or else all of them. Returns false.
bool unknown_name(failure *why, const char *what, const char *name, const text_list *names);

// True if an environment variable is set to anything but "" or "0".
bool switched_on(const char *variable);
