// How much of the host this process can take: memory without swapping, and cores, within the limits
// of its job.
#pragma once
#include "lab/base/failure.h"

// Refuses with WL_INVALID and both figures.
bool host_memory_admit(double bytes, failure *why);
double host_memory_available(void); // in bytes
int host_cores(void);               // that this process may keep busy
