// What the libFuzzer targets share. scripts/fuzz builds and runs them. In each target, the line
// "// fuzzes:" names the files to instrument, and NAME.seeds has the first inputs, one a line.
#pragma once
#include "kernels/experiments.h"
#include "lab/registry/registry.h"
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define REQUIRE(condition) require(condition, #condition, __FILE__, __LINE__)
static inline void require(bool holds, const char *condition, const char *file, int line) {
    if (holds)
        return;
    fprintf(stderr, "%s:%d: not so: %s\n", file, line, condition);
    abort();
}

// A parser either succeeds or says why not, never both.
static inline bool succeeded(bool ok, const failure *why) {
    REQUIRE(ok == (why->status == WL_OK));
    REQUIRE(ok == (why->text[0] == '\0'));
    return ok;
}

// The input up to its first NUL, in a block of just that size; the caller frees it.
static inline char *input_text(const uint8_t *data, size_t size) {
    return strndup((const char *)data, size);
}

static inline const catalogue *built_in_catalogue(void) {
    static registry r;
    if (!r.experiments)
        REQUIRE(registry_open(&r, built_in_experiments(), NULL, NULL, &(failure){0}));
    return &r.catalogue;
}
