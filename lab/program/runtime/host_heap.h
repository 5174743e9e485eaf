// The sizes of some of the host's latest arrays from malloc, calloc and new[], so that a copy that
// passes the end of one is noticed.
#pragma once
#include <stddef.h>

void *host_heap_note(void *start, size_t bytes); // returns `start`
void host_heap_forget(const void *start);
size_t host_heap_size(const void *start); // 0 if it is not known
