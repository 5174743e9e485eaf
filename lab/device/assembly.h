// A compiled kernel file for reading: each source line as a comment, and then its instructions.
#pragma once
#include "lab/base/failure.h"
#include "lab/base/record.h"
#include <stdio.h>

typedef struct {
    record sources;     // the texts of the files whose lines are shown, by name without folders
    const char *kernel; // the only one to show, as the source names it; NULL for all
} assembly_options;

// Both take code that was compiled with -lineinfo. The second needs the toolkit's nvdisasm.
void assembly_write_ptx(FILE *out, const char *ptx, const assembly_options *options);
bool assembly_write_sass(FILE *out, const char *cubin, size_t size, const assembly_options *options,
                         failure *why);
