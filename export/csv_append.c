// Each row locks the file afresh and checks that it still begins and ends as it did, since another
// warplab or a spreadsheet may have written to it meanwhile.
#include "export/sheet.h"
#include "lab/base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

struct csv_appender {
    char *path;
    sheet sheet;
    // For stdout, a pipe or a device, which cannot be read back:
    FILE *stream;
    bool started;
    // For a file:
    bool created;
    char *head; // its bytes up to the end of the header; NULL if it must be read again
    off_t end;  // where the next row goes
};

// A file system without locks still gets whole rows from a single writer.
static int lock_file(const char *path, failure *why) {
    for (;;) {
        int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
        if (fd < 0) {
            write_failed(path, why);
            return -1;
        }
        while (flock(fd, LOCK_EX) != 0 && errno == EINTR)
            continue;
        struct stat held, named;
        if (fstat(fd, &held) != 0 || (stat(path, &named) == 0 && held.st_ino == named.st_ino))
            return fd;
        close(fd); // it was replaced while we waited
    }
}

static bool ends_line(int fd, off_t end) {
    char last;
    return end == 0 || (pread(fd, &last, 1, end - 1) == 1 && (last == '\n' || last == '\r'));
}

static bool read_sheet(csv_appender *a, int fd, record_list *rows, text_list *warnings,
                       failure *why) {
    sheet_free(&a->sheet);
    free(a->head);
    a->head = NULL;
    failure cause = {0};
    size_t size;
    lseek(fd, 0, SEEK_SET);
    char *text = read_descriptor(fd, a->path, CSV_BYTE_LIMIT, &size, &cause);
    if (!text || !sheet_read(&a->sheet, a->path, text, size, rows, warnings, &cause)) {
        free(text);
        return failure_set(why, WL_BAD_INPUT, "%s; the file was left alone", cause.text);
    }
    a->head = reallocate(text, a->sheet.header_end + 1, 1);
    a->end = (off_t)a->sheet.whole_end;
    return true;
}

static bool looks_the_same(csv_appender *a, int fd) {
    off_t size = lseek(fd, 0, SEEK_END);
    if (!a->head || a->sheet.columns.count == 0 || size < a->end || !ends_line(fd, size))
        return false;
    char *head = allocate(a->sheet.header_end, 1);
    bool same = pread(fd, head, a->sheet.header_end, 0) == (ssize_t)a->sheet.header_end &&
                memcmp(head, a->head, a->sheet.header_end) == 0;
    free(head);
    a->end = size;
    return same;
}

csv_appender *csv_append_open(const char *path, record_list *existing, text_list *warnings,
                              failure *why) {
    csv_appender *a = allocate(1, sizeof *a);
    a->path = text_copy(text_equal(path, "-") ? "stdout" : path);
    a->sheet = OUR_SHEET;
    struct stat file;
    bool good, exists = stat(path, &file) == 0;
    if (text_equal(path, "-") || (exists && !S_ISREG(file.st_mode))) {
        a->stream = text_equal(path, "-") ? stdout : fopen(path, "we");
        good = a->stream || write_failed(path, why);
    } else {
        record_list unwanted = {0};
        int fd = lock_file(path, why);
        a->created = fd >= 0 && !exists;
        good = fd >= 0 && read_sheet(a, fd, existing ? existing : &unwanted, warnings, why);
        if (good && a->end < lseek(fd, 0, SEEK_END))
            good = ftruncate(fd, a->end) == 0 || write_failed(path, why);
        if (fd >= 0)
            close(fd);
        record_list_free(&unwanted);
    }
    if (good)
        return a;
    csv_append_close(a);
    return NULL;
}

void csv_append_expect(csv_appender *a, const record *row) {
    if (a->stream && !a->started)
        sheet_add_columns(&a->sheet, row);
}

static bool add_to_stream(csv_appender *a, const record *row, failure *why) {
    csv_append_expect(a, row);
    if (!a->started)
        sheet_write_header(&a->sheet, a->stream);
    a->started = true;
    if (!sheet_holds(&a->sheet, row))
        return failure_set(why, WL_BAD_INPUT,
                           "a row of %s has columns that the header on %s lacks; write to a file",
                           record_get(row, "experiment"), a->path);
    sheet_write_row(&a->sheet, row, a->stream);
    return (fflush(a->stream) == 0 && !ferror(a->stream)) || write_failed(a->path, why);
}

static bool write_at_end(csv_appender *a, int fd, const char *bytes, size_t size, failure *why) {
    bool good = ftruncate(fd, a->end) == 0; // takes off a line that was cut short
    for (size_t done = 0; good && done < size;) {
        ssize_t written = pwrite(fd, bytes + done, size - done, a->end + (off_t)done);
        good = written > 0;
        done += (size_t)written;
    }
    if (good) {
        a->end += (off_t)size;
        return true;
    }
    write_failed(a->path, why);
    return ftruncate(fd, a->end) == 0 && good;
}

static bool add_line(csv_appender *a, int fd, const record *row, failure *why) {
    char *line = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&line, &size);
    if (!stream)
        return write_failed(a->path, why);
    if (a->sheet.columns.count == 0) {
        sheet_add_columns(&a->sheet, row);
        sheet_write_header(&a->sheet, stream);
        free(a->head);
        a->head = NULL;
    } else if (!ends_line(fd, a->end)) {
        fputs(a->sheet.line_end, stream);
    }
    sheet_write_row(&a->sheet, row, stream);
    fclose(stream);
    bool good = write_at_end(a, fd, line, size, why);
    free(line);
    return good;
}

typedef struct {
    const csv_appender *appender;
    record_list rows;
} contents;

static void write_contents(FILE *stream, const void *context) {
    const contents *all = context;
    const sheet *s = &all->appender->sheet;
    fwrite(all->appender->head, 1, s->header_start, stream);
    sheet_write_header(s, stream);
    for (size_t i = 0; i < all->rows.count; i++)
        sheet_write_row(s, &all->rows.items[i], stream);
    for (size_t i = 0; i < s->notes.count; i++) {
        const char *note = s->notes.items[i];
        fprintf(stream, "%s%s", note, text_ends(note, "\n") ? "" : s->line_end);
    }
}

static bool rewrite(csv_appender *a, int fd, const record *row, failure *why) {
    contents all = {a};
    bool good = read_sheet(a, fd, &all.rows, NULL, why);
    if (good) {
        record copy = record_copy(row);
        record_list_take(&all.rows, &copy);
        sheet_add_columns(&a->sheet, row);
        good = replace_file(a->path, write_contents, &all, why);
    }
    record_list_free(&all.rows);
    free(a->head);
    a->head = NULL;
    return good;
}

bool csv_append(csv_appender *a, const record *row, failure *why) {
    if (a->stream)
        return add_to_stream(a, row, why);
    int fd = lock_file(a->path, why);
    if (fd < 0)
        return false;
    record_list unwanted = {0};
    bool good = looks_the_same(a, fd) || read_sheet(a, fd, &unwanted, NULL, why);
    record_list_free(&unwanted);
    if (good && a->sheet.columns.count && !sheet_holds(&a->sheet, row))
        good = rewrite(a, fd, row, why);
    else if (good)
        good = add_line(a, fd, row, why);
    // A network file system may report a full disk only here.
    return (close(fd) == 0 || write_failed(a->path, why)) && good;
}

void csv_append_close(csv_appender *a) {
    if (!a)
        return;
    if (a->stream && a->stream != stdout)
        fclose(a->stream);
    int fd = a->created ? lock_file(a->path, NULL) : -1;
    if (fd >= 0 && lseek(fd, 0, SEEK_END) == 0)
        unlink(a->path);
    if (fd >= 0)
        close(fd);
    sheet_free(&a->sheet);
    free(a->head);
    free(a->path);
    free(a);
}
