#include "lab/base/cache.h"

#include "lab/base/text.h"
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool make_folders(const char *path) {
    char *partial = text_format("%s/", path);
    bool made = true;
    for (char *slash = strchr(partial + 1, '/'); made && slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        made = mkdir(partial, 0777) == 0 || errno == EEXIST;
        *slash = '/';
    }
    made = made && access(partial, F_OK) == 0; // the closing slash rules out a file
    free(partial);
    return made;
}

char *user_folder(const char *variable, const char *in_home) {
    const char *base = getenv(variable), *home = getenv("HOME");
    char *folder = NULL;
    if (base && *base == '/')
        folder = text_format("%s/warplab", base);
    else if (home && *home)
        folder = text_format("%s/%s/warplab", home, in_home);
    if (folder && make_folders(folder))
        return folder;
    free(folder);
    return NULL;
}

static char *entry_path(uint64_t key) {
    char *folder = user_folder("XDG_CACHE_HOME", ".cache");
    char *path = folder ? text_format("%s/%016" PRIx64, folder, key) : NULL;
    free(folder);
    return path;
}

// An entry is the hash of its key and bytes, then the bytes.
char *cache_get(uint64_t key, size_t *size) {
    char *path = entry_path(key);
    FILE *file = path ? fopen(path, "re") : NULL;
    free(path);
    if (!file)
        return NULL;
    char *bytes = NULL;
    struct stat status;
    uint64_t sum;
    if (fstat(fileno(file), &status) == 0 && fread(&sum, sizeof sum, 1, file) == 1) {
        bytes = allocate((size_t)status.st_size, 1);
        *size = fread(bytes, 1, (size_t)status.st_size - sizeof sum, file);
        if (text_hash(key, bytes, *size) != sum) {
            free(bytes);
            bytes = NULL;
        }
    }
    fclose(file);
    return bytes;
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
