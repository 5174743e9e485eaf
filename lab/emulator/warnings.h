// What can be said of a kernel file without running it.
#pragma once
#include "lab/device/device.h"
#include "lab/model/findings.h"

// Adds the locals that are used before they are set, as faults where that is sure and otherwise
// as warnings, and warns of code that may act differently on a GPU. `log` is what GCC printed.
void warnings_find(const kernel_source *source, const char *log, finding_list *findings);
