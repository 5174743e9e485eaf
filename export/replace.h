// Writing a file whole, so that a failure or a crash leaves the old one as it was.
#pragma once
#include "lab/base/failure.h"
#include <stdio.h>

// Calls `write` on a new file beside `path`, and renames that over it. Keeps a symbolic link and
// the old file's permissions. A device or pipe is written directly.
bool replace_file(const char *path, void (*write)(FILE *stream, const void *context),
                  const void *context, failure *why);

// Sets "cannot write PATH" with the cause in errno. Returns false.
bool write_failed(const char *path, failure *why);
