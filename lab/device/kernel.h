// Gathers what a kernel file is compiled with, the same for every device.
#pragma once
#include "lab/device/device.h"

// Adds the headers that a user's kernel includes; `folder` is its experiment's, or "". Other files
// beside it may be anybody's, so they are not read. Returns the text to compile in place of
// source->text, which the caller frees; or NULL. `hash` is that of the file and those headers.
char *kernel_source_add_included(kernel_source *source, const char *folder, uint64_t *hash,
                                 failure *why);
// The `source_hash` column for that hash. For a loaded experiment, `host_hash` is that of its C
// code and comes after a dash; it is "" for a built-in one. The caller frees it.
char *kernel_hash_text(uint64_t hash, const char *host_hash);
// The same for a user's kernel file as it is now; "" if it or a header cannot be read.
char *kernel_file_hash(const char *path, const char *folder, const char *host_hash);

// Sets `headers` and `hash` of a source whose other fields are filled. The headers are stand-ins
// for the usual ones, helpers.cuh, and the .cuh files of the experiment's folder: a built-in one
// by its name, or a user's by its path.
bool kernel_source_complete(kernel_source *source, const char *built_in, const char *folder,
                            failure *why);
// Frees the headers and the list of kernels.
void kernel_source_release(kernel_source *source);
