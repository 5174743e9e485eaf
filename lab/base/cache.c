#include "lab/base/cache.h"

#include "lab/base/files.h"
#include "lab/base/text.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char *entry_path(uint64_t key) {
    char *folder = user_folder("XDG_CACHE_HOME", ".cache");
    char *path = folder ? text_format("%s/%016" PRIx64, folder, key) : NULL;
    free(folder);
    return path;
}

// An entry is the hash of its key and bytes, then the bytes.
char *cache_get(uint64_t key, size_t *size) {
    char *path = entry_path(key);
    uint64_t sum;
    char *entry = path ? read_file(path, SIZE_MAX, size, NULL) : NULL;
    free(path);
    if (entry && *size >= sizeof sum) {
        *size -= sizeof sum;
        memcpy(&sum, entry, sizeof sum);
        if (text_hash(key, entry + sizeof sum, *size) == sum)
            return memmove(entry, entry + sizeof sum, *size + 1);
    }
    free(entry);
    return NULL;
}

void cache_put(uint64_t key, const void *bytes, size_t size) {
    char *path = entry_path(key);
    if (!path)
        return;
    char *draft = text_format("%s.%d", path, (int)getpid());
    FILE *file = fopen(draft, "we");
    if (file) {
        uint64_t sum = text_hash(key, bytes, size);
        bool whole = fwrite(&sum, sizeof sum, 1, file) == 1 && fwrite(bytes, 1, size, file) == size;
        if (fclose(file) != 0 || !whole || rename(draft, path) != 0)
            unlink(draft);
    }
    free(draft);
    free(path);
}
