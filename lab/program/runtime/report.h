// What the runtime tells: events for a watcher, or else sentences on stderr.
#pragma once
#include "lab/model/findings.h"

void report_open(void);
record event_of(const char *kind);
void event_send(record *event); // frees it
void report_note(const char *format, ...) __attribute__((format(printf, 1, 2)));

typedef struct {
    char file[512];
    int line; // 0 if the code is a library's
} place;
// The user's line that has made the call which returns to `code`.
place place_of(uintptr_t code);
// The innermost of the user's lines in what `backtrace` gives a signal's handler, or 0.
uintptr_t users_code(void *const *frames, int count);
const char *path_as_given(const char *path); // a part of `path`

void report_finding(const char *file, const finding *f);
// A mistake of the host's. Each is told once for a place in the code. `kernel` may be NULL.
typedef struct {
    fault_kind kind;
    uintptr_t code;
    const char *kernel;
    bool warning;
} mistake;
void report_mistake(mistake m, const char *format, ...) __attribute__((format(printf, 2, 3)));
bool was_reported(uintptr_t code); // as a fault
