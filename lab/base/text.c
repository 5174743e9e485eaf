#include "lab/base/text.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static void *present(void *memory) {
    if (!memory) {
        fputs("warplab: out of memory\n", stderr);
        abort();
    }
    return memory;
}

void *allocate(size_t count, size_t size) { return present(calloc(count ? count : 1, size)); }

void *reallocate(void *items, size_t count, size_t size) {
    return present(reallocarray(items, count ? count : 1, size));
}

char *text_copy(const char *text) { return present(strdup(text)); }

char *text_vformat(const char *format, va_list values) {
    char *text;
    return present(vasprintf(&text, format, values) < 0 ? NULL : text);
}

char *text_format(const char *format, ...) {
    va_list values;
    va_start(values, format);
    char *text = text_vformat(format, values);
    va_end(values);
    return text;
}

char *text_shell_word(const char *text) {
    bool plain = *text != '\0';
    for (const char *c = text; *c; c++)
        plain &=
            ((unsigned char)*c < 128 && isalnum((unsigned char)*c)) || strchr("_-+./,:=@%", *c);
    if (plain)
        return text_copy(text);
    char *word = allocate(4 * strlen(text) + 3, 1);
    char *end = stpcpy(word, "'");
    for (const char *c = text; *c; c++) {
        if (*c == '\'')
            end = stpcpy(end, "'\\''");
        else
            *end++ = *c;
    }
    *end = '\'';
    return word;
}

bool text_equal(const char *a, const char *b) { return strcmp(a, b) == 0; }

bool text_starts(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

bool text_ends(const char *text, const char *end) {
    size_t length = strlen(text);
    return length >= strlen(end) && text_equal(text + length - strlen(end), end);
}

int text_position(const char *list, const char *word) {
    for (int position = 0; *list; position++) {
        size_t length = strcspn(list, ",");
        if (length == strlen(word) && strncmp(list, word, length) == 0)
            return position;
        list += length + (list[length] == ',');
    }
    return -1;
}

enum { LONGEST_NAME = 63 };

static size_t least(size_t a, size_t b) { return a < b ? a : b; }

// Insertions, deletions, changes and swaps of neighbours, ignoring case.
static size_t edit_distance(const char *a, const char *b) {
    size_t rows = strnlen(a, LONGEST_NAME), cols = strnlen(b, LONGEST_NAME);
    size_t cost[LONGEST_NAME + 1][LONGEST_NAME + 1];
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= cols; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            bool differ = tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[j - 1]);
            cost[i][j] =
                least(least(cost[i - 1][j], cost[i][j - 1]) + 1, cost[i - 1][j - 1] + differ);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost[i][j] = least(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[rows][cols];
}

const char *text_nearest(const char *word, const char *const *candidates, size_t count) {
    const char *nearest = NULL;
    size_t bound = least(strlen(word) / 3 + 2, strlen(word));
    for (size_t i = 0; i < count; i++) {
        size_t distance = edit_distance(word, candidates[i]);
        if (strlen(word) > 2 && text_starts(candidates[i], word))
            distance = least(distance, 1);
        if (distance < bound) {
            bound = distance;
            nearest = candidates[i];
        }
    }
    return nearest;
}

uint64_t text_hash(uint64_t hash, const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * 0x100000001b3U;
    return hash;
}

uint64_t text_hash_string(uint64_t hash, const char *text) {
    return text_hash(hash, text, strlen(text) + 1);
}

static void take(text_list *list, char *text) {
    // The room doubles whenever the count reaches a power of two.
    if ((list->count & (list->count - 1)) == 0)
        list->items = reallocate(list->items, 2 * list->count, sizeof(char *));
    list->items[list->count++] = text;
}

void text_list_add(text_list *list, const char *text) { take(list, text_copy(text)); }

void text_list_split(text_list *list, const char *text, const char *separators) {
    while (*(text += strspn(text, separators))) {
        size_t length = strcspn(text, separators);
        take(list, present(strndup(text, length)));
        text += length;
    }
}

size_t text_list_find(const text_list *list, const char *text) {
    size_t i = 0;
    while (i < list->count && !text_equal(list->items[i], text))
        i++;
    return i;
}

char *text_list_join(const text_list *list, const char *separator) {
    size_t size = 1;
    for (size_t i = 0; i < list->count; i++)
        size += strlen(list->items[i]) + strlen(separator);
    char *text = allocate(size, 1), *end = text;
    for (size_t i = 0; i < list->count; i++)
        end = stpcpy(stpcpy(end, i ? separator : ""), list->items[i]);
    return text;
}

void text_list_free(text_list *list) {
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free(list->items);
    *list = (text_list){0};
}

bool unknown_name(failure *why, const char *what, const char *name, const text_list *names) {
    const char *nearest = text_nearest(name, (const char *const *)names->items, names->count);
    if (nearest)
        return failure_set(why, WL_BAD_INPUT, "unknown %s '%.60s'; did you mean %s?", what, name,
                           nearest);
    char *all = text_list_join(names, ", ");
    failure_set(why, WL_BAD_INPUT, "unknown %s '%.60s'; choose from %s", what, name, all);
    free(all);
    return false;
}

bool switched_on(const char *variable) {
    const char *value = getenv(variable);
    return value && *value && !text_equal(value, "0");
}
