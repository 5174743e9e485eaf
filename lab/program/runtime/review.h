// What can be said of one of a program's kernels without running it, as for a kernel file.
#pragma once
#include "lab/model/findings.h"

// Looks at the functions of the file that are called `kernel`, and at those that they name. `log`
// is what GCC printed for the whole program.
void review_kernel(const char *path, const char *kernel, const char *log, finding_list *findings);
