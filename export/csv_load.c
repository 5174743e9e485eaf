#include "export/sheet.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool read_failed(const char *name, failure *why) {
    return failure_set(why, WL_BAD_INPUT, "cannot read %s: %s", name, strerror(errno));
}

char *sheet_text(int fd, const char *name, size_t *size, failure *why) {
    struct stat file;
    size_t expected = fstat(fd, &file) == 0 ? (size_t)file.st_size : 0, room = 0;
    char *text = NULL;
    ssize_t got = 1;
    for (*size = 0; got > 0 && *size <= CSV_BYTE_LIMIT && expected <= CSV_BYTE_LIMIT;) {
        if (*size == room)
            text = reallocate(text, room = (room ? 2 * room : expected) + 4096, 1);
        got = read(fd, text + *size, room - *size);
        *size += got > 0 ? (size_t)got : 0;
    }
    if (got == 0)
        return text;
    if (got < 0)
        read_failed(name, why);
    else
        failure_set(why, WL_BAD_INPUT, "%s is over the limit of %d MiB for a result file", name,
                    CSV_BYTE_LIMIT >> 20);
    free(text);
    return NULL;
}

bool csv_load_text(const char *name, const char *text, size_t size, record_list *rows,
                   text_list *warnings, failure *why) {
    if (size == 0 && warnings) {
        char *warning = text_format("%s is empty", name);
        text_list_add(warnings, warning);
        free(warning);
    }
    sheet s = OUR_SHEET;
    bool good = sheet_read(&s, name, text, size, rows, warnings, why);
    sheet_free(&s);
    return good;
}

bool csv_load(const char *path, record_list *rows, text_list *warnings, failure *why) {
    bool piped = text_equal(path, "-");
    const char *name = piped ? "stdin" : path;
    int fd = piped ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return read_failed(name, why);
    size_t size;
    char *text = sheet_text(fd, name, &size, why);
    close(fd);
    bool good = text && csv_load_text(name, text, size, rows, warnings, why);
    free(text);
    return good;
}
