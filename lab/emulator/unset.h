// Finds the sum that never got its first value: `float sum; for (...) sum += x[i];`. GCC calls that
// use only possible, since the loop may not run, and misses it in an array or a vector.
#pragma once
#include "lab/base/text.h"
#include "lab/base/tokens.h"

typedef void unset_report(void *context, token declared, token used);

// Reports each local that is updated from its own value before anything can have set it. It looks
// at those of a built-in type, which no constructor sets, and at the `suspects` of any type.
void unset_find(const char *text, const text_list *suspects, unset_report *report, void *context);
