#include "export/cell.h"
#include "export/sheet.h"
#include "lab/base/files.h"
#include "lab/model/columns.h"
#include "views/canvas.h"

#include <csv.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

void sheet_free(sheet *s) {
    text_list_free(&s->columns);
    text_list_free(&s->notes);
    *s = OUR_SHEET;
}

// A row's fields nearly always come in the columns' order, so the search starts at `hint`.
static size_t column_of(const sheet *s, const char *name, size_t hint) {
    for (size_t at = hint; at < s->columns.count; at++)
        if (strcmp(s->columns.items[at], name) == 0)
            return at;
    return text_list_find(&s->columns, name);
}

static void insert_column(sheet *s, size_t at, const char *name) {
    text_list_add(&s->columns, name);
    char **items = s->columns.items, *added = items[s->columns.count - 1];
    memmove(items + at + 1, items + at, (s->columns.count - 1 - at) * sizeof *items);
    items[at] = added;
}

static void add_usual_columns(sheet *s) {
    text_list_split(&s->columns, "experiment,variant", ",");
    for (size_t i = 0; i < result_column_count; i++)
        text_list_add(&s->columns, result_columns[i].name);
}

static void remove_column(sheet *s, size_t at) {
    free(s->columns.items[at]);
    memmove(s->columns.items + at, s->columns.items + at + 1,
            (--s->columns.count - at) * sizeof(char *));
}

// A parameter comes before `status` even if it has the name of one of our younger columns. Rows of
// other experiments then keep ours there too, and reading tells them apart by their requests.
void sheet_add_columns(sheet *s, const record *row) {
    if (s->columns.count == 0)
        add_usual_columns(s);
    size_t next = 0;
    bool parameter = true;
    for (field f = {0}; record_next(row, &f);) {
        parameter = parameter && strcmp(f.name, "status") != 0;
        size_t at = column_of(s, f.name, next);
        if (parameter && at > next && at < s->columns.count && column_find(f.name) &&
            !column_is_reserved(f.name)) {
            remove_column(s, at);
            insert_column(s, at = next, f.name);
        } else if (at == s->columns.count) {
            if (parameter || column_is_reserved(f.name))
                at = next;
            else if (!column_find(f.name))
                at = column_of(s, "gb_per_s", 0);
            insert_column(s, at, f.name);
        }
        next = at + 1;
    }
}

bool sheet_holds(const sheet *s, const record *row) {
    size_t at = 0;
    for (field f = {0}; record_next(row, &f);)
        if (*f.value && (at = column_of(s, f.name, at)) == s->columns.count)
            return false;
    return true;
}

// A message may have been cut in the middle of a character, and other readers stop at that.
static void write_text(const char *text, FILE *stream) {
    char *safe = allocate(3 * strlen(text) + 2, 1), *out = safe;
    if (cell_needs_guard(text))
        *out++ = '\'';
    for (const char *start = text; *text; start = text)
        out = text_next_code(&text) == 0xfffd ? stpcpy(out, "\ufffd")
                                              : mempcpy(out, start, (size_t)(text - start));
    csv_fwrite(stream, safe, (size_t)(out - safe));
    free(safe);
}

// A spreadsheet set to German takes 20.476 for 20476, and leaves 20.4760 alone.
static void write_number(const sheet *s, const char *number, FILE *stream) {
    const char *point = strchr(number, '.');
    if (!point) {
        fputs(number, stream);
        return;
    }
    const char *quote = s->decimal_comma && s->delimiter == ',' ? "\"" : "";
    bool like_thousands = strlen(point + 1) == 3 && !strchr(point, 'e');
    fprintf(stream, "%s%.*s%c%s%s%s", quote, (int)(point - number), number,
            s->decimal_comma ? ',' : '.', point + 1, like_thousands ? "0" : "", quote);
}

// A version or a message that looks like a number is still text.
static void write_cell(const sheet *s, const char *name, const char *value, FILE *stream) {
    bool number = cell_is_number(value) && !cell_needs_guard(value);
    if (number && text_position("message,driver,source_hash,version", name) < 0)
        write_number(s, value, stream);
    else if (*value)
        write_text(value, stream);
}

void sheet_write_header(const sheet *s, FILE *stream) {
    for (size_t i = 0; i < s->columns.count; i++) {
        const char *name = s->columns.items[i];
        if (i)
            fputc(s->delimiter, stream);
        if (name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_")])
            write_text(name, stream);
        else
            fputs(name, stream);
    }
    fputs(s->line_end, stream);
}

void sheet_write_row(const sheet *s, const record *row, FILE *stream) {
    const char **values = allocate(s->columns.count + 1, sizeof *values);
    size_t at = 0;
    for (field f = {0}; record_next(row, &f);)
        values[at = column_of(s, f.name, at)] = f.value;
    for (size_t i = 0; i < s->columns.count; i++) {
        if (i)
            fputc(s->delimiter, stream);
        if (values[i])
            write_cell(s, s->columns.items[i], values[i], stream);
    }
    fputs(s->line_end, stream);
    free(values);
}

typedef struct {
    const record *rows;
    size_t count;
} row_span;

static void write_rows(FILE *stream, const void *context) {
    const row_span *span = context;
    sheet s = OUR_SHEET;
    add_usual_columns(&s);
    for (size_t i = 0; i < span->count; i++)
        sheet_add_columns(&s, &span->rows[i]);
    sheet_write_header(&s, stream);
    for (size_t i = 0; i < span->count && !ferror(stream); i++)
        sheet_write_row(&s, &span->rows[i], stream);
    sheet_free(&s);
}

bool csv_print(FILE *stream, const record *rows, size_t count, failure *why) {
    write_rows(stream, &(row_span){rows, count});
    return (fflush(stream) == 0 && !ferror(stream)) || write_failed("the results", why);
}

bool csv_save(const char *path, const record *rows, size_t count, failure *why) {
    if (text_equal(path, "-"))
        return csv_print(stdout, rows, count, why);
    struct stat file;
    if (stat(path, &file) == 0 && S_ISREG(file.st_mode)) {
        record_list old = {0};
        failure cause = {0};
        bool ours = csv_load(path, &old, NULL, &cause);
        record_list_free(&old);
        if (!ours)
            return failure_set(why, WL_BAD_INPUT, "%s; the file was left alone", cause.text);
    }
    return replace_file(path, write_rows, &(row_span){rows, count}, why);
}
