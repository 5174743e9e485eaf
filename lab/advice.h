// Plain words for the compile errors that students meet, on both devices.
#pragma once
#include "lab/device.h"

// Rewrites a WL_COMPILE_ERROR whose text is "FILE:LINE...", if the cause is one that is known.
void advise_on_error(const kernel_source *source, bool emulated, failure *why);
// Says that a kernel cannot be found under its name.
void advise_on_name(const kernel_source *source, const char *kernel, failure *why);
