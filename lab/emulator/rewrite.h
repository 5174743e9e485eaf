// The one thing in CUDA source that no macro can turn into C++: `extern __shared__` arrays.
#pragma once
#include <stdbool.h>

// The text with each of them made a view of the block's dynamic shared memory, and every line where
// it was. Sets `found` if there is one. The caller frees the result.
char *rewrite_dynamic_shared(const char *text, bool *found);
