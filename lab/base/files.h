// Reading and writing whole files. A failure is WL_BAD_INPUT, and names the file and the cause.
#pragma once
#include "lab/base/failure.h"
#include <stdio.h>

enum { SOURCE_LIMIT = 1 << 20 }; // bytes in a user's source file

// All that is left to read from `fd`, and a NUL after it, which the caller frees. NULL if it is
// over `limit` bytes. `name` is for messages.
char *read_descriptor(int fd, const char *name, size_t limit, size_t *size, failure *why);
char *read_file(const char *path, size_t limit, size_t *size, failure *why);
// The same without a byte-order mark. Refuses NUL bytes.
char *read_text_file(const char *path, size_t limit, failure *why);
// What follows `start` on the first line of a file that begins with it, or NULL.
char *read_line_after(const char *path, const char *start);

// Calls `write` on a new file beside `path` and renames that over it, so that a failure or a crash
// leaves the old file whole. Keeps a symbolic link and the old file's permissions. A device or pipe
// is written directly.
bool replace_file(const char *path, void (*write)(FILE *stream, const void *context),
                  const void *context, failure *why);
// Never overwrites a file, and leaves none behind on failure.
bool write_new_file(const char *path, const char *text, failure *why);

// Both set "cannot read PATH" or "cannot write PATH" with the cause in errno, and return false.
bool read_failed(const char *path, failure *why);
bool write_failed(const char *path, failure *why);
const char *write_error(int number); // as strerror, but it points to ulimit where that is the cause

// Creates a folder and its parents. On failure errno says why.
bool make_folders(const char *path);
// $`variable`/warplab, or $HOME/`in_home`/warplab, created if need be, and for this user alone.
// The caller frees it. NULL if it cannot be created.
char *user_folder(const char *variable, const char *in_home);
