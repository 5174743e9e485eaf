// What a program's text shows without a compiler: its kernels, and the constants that can be
// changed. These are its numeric #defines, and the integers at file scope or at the top level of
// `main` that are written with numbers alone and never assigned to. Any text has an outline.
#pragma once
#include "lab/base/text.h"

enum { CONSTANT_LIMIT = 200, CONSTANT_NAME_LIMIT = 48 }; // later and longer ones are left out

typedef struct {
    char name[CONSTANT_NAME_LIMIT + 1];
    char value[32]; // as value_parse spells it; "" if it is defined as something else
    char suffix[4]; // "u", "f"
    bool real;
    double min, max; // of its type; both 0 if that does not limit it
    int line;
    size_t start, end; // of its expression in the text
} constant;

// Starts as zeros. A name may have several definitions.
typedef struct {
    constant *items;
    size_t count;
} constant_list;

void outline_constants(const char *text, constant_list *constants);
void outline_kernels(const char *text, text_list *names); // adds those that are new

// The text with `value` in each definition of `name`, and every line where it was. The caller
// frees it.
char *outline_change(const char *text, const char *name, const char *value);
