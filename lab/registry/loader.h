// Users' own code: an experiment's folder (--load) and a kernel file (--source).
#pragma once
#include "lab/base/failure.h"

// Compiles the folder's C files against warplab.h, and returns their `const wl_experiment
// experiment`, checked for what a newcomer may leave out. It stays loaded. `hash` is that of those
// files and of all the headers that they include.
const wl_experiment *loader_open(const char *folder, uint64_t *hash, failure *why);

// Reads the line "// warplab: gemv/tree" of a kernel's text. The caller frees both names.
bool loader_fork_line(const char *path, const char *text, char **experiment, char **variant,
                      failure *why);
