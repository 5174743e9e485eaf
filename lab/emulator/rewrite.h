// What no macro can turn into C++: `extern __shared__` arrays, and the ban on initialisers.
#pragma once
#include <stdbool.h>

// The text with each such array made a view of the block's dynamic shared memory, and every line
// where it was. Sets `found` if there is one. The caller frees the result.
char *rewrite_shared(const char *text, bool *found);
