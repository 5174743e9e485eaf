// Compiled kernels and measured ceilings, kept on disk under $XDG_CACHE_HOME/warplab. An entry
// carries a checksum, so a damaged one is a miss. Where nothing can be written, all are misses.
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The entry's bytes and a NUL after them, which the caller frees; or NULL.
char *cache_get(uint64_t key, size_t *size);
void cache_put(uint64_t key, const void *bytes, size_t size);

// $`variable`/warplab, or $HOME/`in_home`/warplab, created if need be. The caller frees it.
// NULL if it cannot be created.
char *user_folder(const char *variable, const char *in_home);
// Creates a folder and its parents. On failure errno says why.
bool make_folders(const char *path);
