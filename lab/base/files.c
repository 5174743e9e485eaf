#include "lab/base/files.h"

#include "lab/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

bool read_failed(const char *path, failure *why) {
    return failure_set(why, WL_BAD_INPUT, "cannot read %s: %s", path, strerror(errno));
}

char *read_descriptor(int fd, const char *name, size_t limit, size_t *size, failure *why) {
    struct stat file;
    size_t expected = fstat(fd, &file) == 0 ? (size_t)file.st_size : 0, room = 0;
    char *bytes = NULL;
    ssize_t got = 1;
    for (*size = 0; got > 0 && *size <= limit && expected <= limit;) {
        if (*size == room)
            bytes = reallocate(bytes, room = (room ? 2 * room : expected) + 4096, 1);
        got = read(fd, bytes + *size, room - *size);
        *size += got > 0 ? (size_t)got : 0;
    }
    if (got == 0) {
        bytes[*size] = '\0';
        return bytes;
    }
    if (got < 0)
        read_failed(name, why);
    else
        failure_set(why, WL_BAD_INPUT, "%s is over the limit of %zu %s", name,
                    limit >> (limit >> 22 ? 20 : 10), limit >> 22 ? "MiB" : "KiB");
    free(bytes);
    return NULL;
}

char *read_file(const char *path, size_t limit, size_t *size, failure *why) {
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        read_failed(path, why);
        return NULL;
    }
    char *bytes = read_descriptor(fd, path, limit, size, why);
    close(fd);
    return bytes;
}

char *read_text_file(const char *path, size_t limit, failure *why) {
    size_t size;
    char *text = read_file(path, limit, &size, why);
    if (text && strlen(text) != size) {
        failure_set(why, WL_BAD_INPUT, "%s is not UTF-8 text: it has a NUL byte", path);
        free(text);
        return NULL;
    }
    return text && text_starts(text, "\xef\xbb\xbf") ? memmove(text, text + 3, size - 2) : text;
}

char *read_line_after(const char *path, const char *start) {
    FILE *file = fopen(path, "re");
    char line[4096], *rest = NULL;
    while (file && !rest && fgets(line, sizeof line, file))
        if (text_starts(line, start))
            rest = strndup(line + strlen(start), strcspn(line + strlen(start), "\n"));
    if (file)
        fclose(file);
    return rest;
}

const char *write_error(int number) {
    return number == EFBIG ? "File too large (see the limit that ulimit -f sets)"
                           : strerror(number);
}

bool write_failed(const char *path, failure *why) {
    return failure_set(why, WL_BAD_INPUT, "cannot write %s: %s", path, write_error(errno));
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

bool write_new_file(const char *path, const char *text, failure *why) {
    FILE *file = fopen(path, "wxe");
    if (!file && errno == EEXIST)
        return failure_set(why, WL_BAD_INPUT, "%s exists already, and is left as it is", path);
    if (!file)
        return write_failed(path, why);
    bool written = fputs(text, file) >= 0;
    if (fclose(file) == 0 && written)
        return true;
    write_failed(path, why);
    unlink(path);
    return false;
}

static bool make_folders_as(const char *path, mode_t mode) {
    char *partial = text_format("%s/", path);
    bool made = true;
    for (char *slash = strchr(partial + 1, '/'); made && slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        made = mkdir(partial, mode) == 0 || errno == EEXIST;
        *slash = '/';
    }
    made = made && access(partial, F_OK) == 0; // the closing slash rules out a file
    free(partial);
    return made;
}

bool make_folders(const char *path) { return make_folders_as(path, 0777); }

char *user_folder(const char *variable, const char *in_home) {
    const char *base = getenv(variable), *home = getenv("HOME");
    char *folder = NULL;
    if (base && *base == '/')
        folder = text_format("%s/warplab", base);
    else if (home && *home)
        folder = text_format("%s/%s/warplab", home, in_home);
    // Whoever can write to the cache chooses the code that runs, so an open folder is closed.
    struct stat old;
    if (folder && stat(folder, &old) == 0 && S_ISDIR(old.st_mode) && old.st_mode & 077)
        chmod(folder, old.st_mode & 0700);
    if (folder && make_folders_as(folder, 0700))
        return folder;
    free(folder);
    return NULL;
}
