// Plain words for the compile errors that students meet, on both devices.
#pragma once
#include "lab/device/device.h"

// Rewrites a WL_COMPILE_ERROR that has the compiler's first error, if its cause is a known one.
void advise_on_error(const kernel_source *source, bool emulated, failure *why);
// Says that a kernel cannot be found under its name.
void advise_on_name(const kernel_source *source, const char *kernel, failure *why);
