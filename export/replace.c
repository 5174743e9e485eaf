#include "export/replace.h"

#include "lab/base/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

bool write_failed(const char *path, failure *why) {
    return failure_set(why, WL_BAD_INPUT, "cannot write %s: %s", path, strerror(errno));
}

static bool finish(FILE *stream, bool to_disk) {
    bool good = fflush(stream) == 0 && !ferror(stream) && (!to_disk || fsync(fileno(stream)) == 0);
    int cause = errno;
    if (fclose(stream) != 0 && good)
        return false;
    errno = cause;
    return good;
}

bool replace_file(const char *path, void (*write)(FILE *stream, const void *context),
                  const void *context, failure *why) {
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (exists && !S_ISREG(old.st_mode)) {
        FILE *stream = fopen(path, "we");
        if (stream)
            write(stream, context);
        return (stream && finish(stream, false)) || write_failed(path, why);
    }
    char *target = exists ? realpath(path, NULL) : text_copy(path);
    if (!target || (exists && access(target, W_OK) != 0)) {
        free(target);
        return write_failed(path, why);
    }
    // With the time in it, a draft that a killed process left behind is never in the way.
    char *draft = text_format("%s.%d-%lx.tmp", target, getpid(), (long)time(NULL));
    FILE *stream = fopen(draft, "wxe");
    if (stream && exists)
        fchmod(fileno(stream), old.st_mode & 0777);
    if (stream)
        write(stream, context);
    bool good =
        (stream && finish(stream, true) && rename(draft, target) == 0) || write_failed(path, why);
    if (!good && stream)
        unlink(draft);
    free(draft);
    free(target);
    return good;
}
