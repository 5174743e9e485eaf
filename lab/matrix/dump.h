// --dump: an array as a Matrix Market file, at full precision.
#pragma once
#include "lab/matrix/csr.h"

// Writes folder/name.mtx. The folder exists.
bool dump_array(const char *folder, const char *name, const wl_array *array, const void *values,
                failure *why);
// The same in coordinate format.
bool dump_csr(const char *folder, const char *name, const csr_matrix *a, failure *why);
