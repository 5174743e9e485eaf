// What no macro can turn into C++ that acts as on a GPU: `extern __shared__` arrays, the ban on
// initialisers for shared variables, and casts to unsigned types.
#pragma once
#include <stdbool.h>

// The text for the host's compiler, with every line where it was. Sets `dynamic_shared` if it has
// an `extern __shared__` array. The caller frees the result.
char *rewrite_cuda(const char *text, bool *dynamic_shared);
