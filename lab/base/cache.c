#include "lab/base/cache.h"

#include "lab/base/files.h"
#include "lab/base/text.h"
#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool has_stored;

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
    char *entry = path ? read_file(path, CACHE_ENTRY_LIMIT + sizeof sum, size, NULL) : NULL;
    if (entry)
        utimensat(AT_FDCWD, path, NULL, 0); // its time of change is that of its last use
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

typedef struct {
    char name[32];
    double used;
    off_t bytes;
} stored;

static int latest_first(const void *left, const void *right) {
    const stored *a = left, *b = right;
    return (a->used < b->used) - (a->used > b->used);
}

// An entry, or the draft of one. Anything else in the folder is not ours to remove.
static bool is_ours(const char *name) {
    return strspn(name, "0123456789abcdef") == 16 && strlen(name) < sizeof((stored *)0)->name &&
           (!name[16] || (name[16] == '.' && !name[17 + strspn(name + 17, "0123456789")]));
}

static void trim(const char *folder) {
    DIR *listing = opendir(folder);
    if (!listing)
        return;
    stored *all = NULL;
    size_t count = 0;
    struct stat file;
    for (const struct dirent *e; (e = readdir(listing));) {
        if (!is_ours(e->d_name) || fstatat(dirfd(listing), e->d_name, &file, 0) != 0)
            continue;
        if (count % 1024 == 0)
            all = reallocate(all, count + 1024, sizeof *all);
        all[count] = (stored){"", (double)file.st_mtim.tv_sec + (double)file.st_mtim.tv_nsec / 1e9,
                              file.st_size};
        COPY_TEXT(all[count].name, e->d_name);
        count++;
    }
    if (all)
        qsort(all, count, sizeof *all, latest_first);
    off_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        bool oversized = all[i].bytes > CACHE_ENTRY_LIMIT + (off_t)sizeof(uint64_t);
        if (oversized || (kept += all[i].bytes) > CACHE_BYTE_LIMIT)
            unlinkat(dirfd(listing), all[i].name, 0);
    }
    free(all);
    closedir(listing);
}

void cache_put(uint64_t key, const void *bytes, size_t size) {
    char *path = size <= CACHE_ENTRY_LIMIT ? entry_path(key) : NULL;
    if (!path)
        return;
    char *draft = text_format("%s.%d", path, (int)getpid());
    FILE *file = fopen(draft, "we");
    if (file) {
        uint64_t sum = text_hash(key, bytes, size);
        bool whole = fwrite(&sum, sizeof sum, 1, file) == 1 && fwrite(bytes, 1, size, file) == size;
        if (fclose(file) != 0 || !whole || rename(draft, path) != 0)
            unlink(draft);
        else
            has_stored = true;
    }
    *strrchr(path, '/') = '\0';
    trim(path);
    free(draft);
    free(path);
}

bool cache_take_stored(void) {
    bool answer = has_stored;
    has_stored = false;
    return answer;
}
