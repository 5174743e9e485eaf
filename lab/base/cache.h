// Compiled kernels and measured ceilings, kept on disk under $XDG_CACHE_HOME/warplab. An entry
// carries a checksum, so a damaged one is a miss. Where nothing can be written, all are misses.
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Past the first limit, the entries that were used longest ago go. One past the second is not kept.
enum { CACHE_BYTE_LIMIT = 128 << 20, CACHE_ENTRY_LIMIT = 16 << 20 };

// The entry's bytes and a NUL after them, which the caller frees; or NULL.
char *cache_get(uint64_t key, size_t *size);
void cache_put(uint64_t key, const void *bytes, size_t size);
bool cache_take_stored(void); // whether this process has kept an entry since the last call
