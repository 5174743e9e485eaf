// Catches the host where it touches device memory, or results that it has not waited for. Between
// the runtime's calls such pages cannot be accessed. That takes time, so in a long program it is
// done ever more seldom.
#pragma once
#include "lab/program/runtime/allocations.h"

void guard_install(void);
// The runtime is about to use such memory, and has finished.
void guard_open(void);
void guard_close(void);

// A copy of the allocation from which guard_result can tell what a kernel has changed, or NULL if
// it is not worth the time.
char *guard_remember(const allocation *a);
// Work that ends at `end_us` has written to this part of `a`. It takes `before`, which may be NULL.
// `writer` names the work, and outlives it.
void guard_result(const allocation *a, char *start, size_t bytes, char *before, const char *writer,
                  double end_us);
void guard_release(double waited_us); // the host has waited for all that ends by then
