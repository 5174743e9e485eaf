// Errors as values: a status, and a sentence for the user that names the cause.
#pragma once
#include "lab/warplab.h"

typedef struct {
    wl_status status; // WL_OK while nothing has failed
    char text[1024];  // no capital at the start and no full stop: it follows "warplab: "
} failure;

// Keeps the first failure; `why` may be NULL. Returns false, so that a caller can `return
// failure_set(...)`.
bool failure_set(failure *why, wl_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

// The word in the `status` column.
const char *status_name(wl_status status);
wl_status status_named(const char *name); // WL_CANCELLED for any other text
