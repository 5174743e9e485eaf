// --dump: an array as a Matrix Market file, at full precision.
#pragma once
#include "lab/base/failure.h"

// Writes folder/name.mtx. The folder exists.
bool dump_array(const char *folder, const char *name, const wl_array *array, const void *values,
                failure *why);
