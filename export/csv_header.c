// Finds a result file's header below any title, and with it the delimiter and the line ends.
#include "export/cell.h"
#include "export/sheet.h"
#include "lab/model/columns.h"
#include "views/canvas.h"

#include <csv.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { TITLE_LINES = 100, COLUMN_LIMIT = 1000, HEADER_BYTES = 64 << 10 };

size_t sheet_line_end(const char *text, size_t size, size_t at) {
    const char *feed = memchr(text + at, '\n', size - at < 4096 ? size - at : 4096);
    size_t end = feed ? (size_t)(feed - text) : size - at < 4096 ? size : at + 4096;
    const char *carriage = memchr(text + at, '\r', end - at);
    if (carriage)
        end = (size_t)(carriage - text);
    while (end < size && text[end] != '\n' && text[end] != '\r')
        end++;
    if (end + 1 < size && text[end] == '\r' && text[end + 1] == '\n')
        end++;
    return end < size ? end + 1 : size;
}

static char plain_letter(char c) {
    return (char)(c == ' ' || c == '-' ? '_' : tolower((unsigned char)c));
}

// Our name for a column that is ours in another letter case or with spaces; else NULL.
static const char *our_name(const char *name) {
    char plain[32];
    size_t length = 0;
    for (; *name && length + 1 < sizeof plain; name++)
        plain[length++] = plain_letter(*name);
    while (length && plain[length - 1] == '_')
        length--;
    plain[length] = 0;
    const column_info *column = column_find(plain);
    return column ? column->name : text_equal(plain, "experiment") ? "experiment" : NULL;
}

static void add_name(void *text, size_t size, void *names) {
    text_list *list = names;
    text_list_add(list, size ? cell_unguarded(text) : "");
    cell_trim(list->items[list->count - 1]);
}

static bool has_column(const text_list *names, const char *wanted) {
    for (size_t i = 0; i < names->count; i++)
        if (our_name(names->items[i]) && text_equal(our_name(names->items[i]), wanted))
            return true;
    return false;
}

static bool try_header(sheet *s, const char *line, size_t size) {
    for (const char *delimiter = ",;\t|"; *delimiter && size < HEADER_BYTES; delimiter++) {
        struct csv_parser parser;
        csv_init(&parser, CSV_APPEND_NULL);
        csv_set_delim(&parser, (unsigned char)*delimiter);
        csv_parse(&parser, line, size, add_name, NULL, &s->columns);
        csv_fini(&parser, add_name, NULL, &s->columns);
        csv_free(&parser);
        if (has_column(&s->columns, "experiment") && has_column(&s->columns, "status")) {
            s->delimiter = *delimiter;
            s->line_end = memchr(line, '\r', size) ? "\r\n" : "\n";
            return true;
        }
        text_list_free(&s->columns);
    }
    return false;
}

// A program's constant SAMPLES may stand among the parameters, before our `samples`.
static const char *respelled_name(const text_list *columns, const char *name) {
    const char *ours = our_name(name);
    size_t status = text_list_find(columns, "status");
    bool parameter = ours && text_list_find(columns, name) < status && status < columns->count &&
                     text_list_find(columns, ours) < columns->count;
    return parameter || (ours && text_equal(ours, name)) ? NULL : ours;
}

// An experiment may spell its own names with capitals, so they stay unless ours were changed too.
static void name_columns(text_list *columns) {
    bool respelled = false;
    for (size_t i = 0; i < columns->count; i++)
        respelled |= respelled_name(columns, columns->items[i]) != NULL;
    text_list named = {0};
    for (size_t i = 0; i < columns->count; i++) {
        const char *old = columns->items[i], *ours = respelled_name(columns, old);
        char *name = *old ? text_copy(ours ? ours : old) : text_format("column_%zu", i + 1);
        for (char *at = name; respelled && *at; at++)
            *at = plain_letter(*at);
        text_list_add(&named, name);
        free(name);
    }
    text_list_free(columns);
    *columns = named;
}

// A name that is ours but for bytes that are not ASCII, such as another code page's no-break space.
static bool is_garbled(const char *name) {
    char *ascii = text_copy(name), *out = ascii;
    for (const char *at = name; *at; at++)
        *out++ = (char)(*at & 0x80 ? ' ' : *at);
    cell_trim(ascii);
    const char *ours = our_name(ascii);
    free(ascii);
    const char *first = name;
    while (*first && !(*first & 0x80))
        first++;
    return ours && *first && text_next_code(&first) == 0xfffd;
}

static bool check_columns(text_list *columns, const char *name, size_t line, failure *why) {
    if (columns->count > COLUMN_LIMIT)
        return failure_set(why, WL_BAD_INPUT, "%s:%zu: more than %d columns", name, line,
                           COLUMN_LIMIT);
    for (size_t i = 0; i < columns->count; i++)
        if (is_garbled(columns->items[i]))
            return failure_set(
                why, WL_BAD_INPUT,
                "%s:%zu: the name of column %zu is not UTF-8; save it as CSV in UTF-8", name, line,
                i + 1);
    name_columns(columns);
    for (size_t i = 0; i < columns->count; i++)
        if (text_list_find(columns, columns->items[i]) < i)
            return failure_set(why, WL_BAD_INPUT,
                               "%s:%zu: two columns are named '%.60s'; rename or remove one", name,
                               line, columns->items[i]);
    return true;
}

size_t sheet_find_header(sheet *s, const char *name, const char *text, size_t size, failure *why) {
    for (size_t line = 1; s->header_end < size && line <= TITLE_LINES; line++) {
        s->header_start = s->header_end;
        s->header_end = sheet_line_end(text, size, s->header_start);
        if (try_header(s, text + s->header_start, s->header_end - s->header_start))
            return check_columns(&s->columns, name, line, why) ? line : 0;
    }
    failure_set(why, WL_BAD_INPUT,
                "%s is not a warplab result file: it has no header line with the columns "
                "experiment and status",
                name);
    return 0;
}
