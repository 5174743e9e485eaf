// Gathers what a kernel file is compiled with, the same for every device.
#pragma once
#include "lab/device/device.h"

// Adds the files beside a user's kernel that `text` includes. Others in that folder may be
// anybody's, so they are not read.
bool kernel_source_add_included(kernel_source *source, const char *text, failure *why);
// Sets `headers` and `hash` of a source whose other fields are filled. The headers are stand-ins
// for the usual ones, helpers.cuh, and the .cuh files of the experiment's folder: a built-in one
// by its name, or a user's by its path.
bool kernel_source_complete(kernel_source *source, const char *built_in, const char *folder,
                            failure *why);
// Frees the headers and the list of kernels.
void kernel_source_release(kernel_source *source);
