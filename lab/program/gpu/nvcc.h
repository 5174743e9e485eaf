// Builds one file with the toolkit's nvcc, through the cache and under compile_limits.h.
#pragma once
#include "lab/base/text.h"

typedef struct {
    // Written to an empty folder, in which nvcc runs with -I. It hands its arguments to a shell, so
    // none may come from a user but through nvcc_flags_read.
    text_list names, texts, arguments;
} nvcc_build;

// The bytes that it made, which the caller frees; or NULL. Messages are as for host_library_open.
char *nvcc_run(const nvcc_build *build, size_t *size, failure *why);
void nvcc_build_free(nvcc_build *build);
