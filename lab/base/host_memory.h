// How much memory this process can still take without swapping or meeting its job's limit.
#pragma once
#include "lab/base/failure.h"

// Refuses with WL_INVALID and both figures.
bool host_memory_admit(double bytes, failure *why);
