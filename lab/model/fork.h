// Copies a variant's kernel to a file that --source can run in its place.
#pragma once
#include "lab/model/catalogue.h"

// Writes the variant's source to a new file, whose name ends in .cu. Never overwrites one, and
// leaves none behind on failure.
bool fork_write(const experiment_info *e, const variant_info *v, const char *path, failure *why);

// What follows `warplab run` or `warplab check` to use the file: "gemv --source mine.cu". `path`
// may be NULL. The caller frees it.
char *fork_arguments(const experiment_info *e, const char *path);
