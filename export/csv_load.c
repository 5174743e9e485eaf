#include "export/sheet.h"
#include "lab/base/files.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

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
    char *text = read_descriptor(fd, name, CSV_BYTE_LIMIT, &size, why);
    close(fd);
    bool good = text && csv_load_text(name, text, size, rows, warnings, why);
    free(text);
    return good;
}
