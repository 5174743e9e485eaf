// Finds the header, and splits the lines below it into rows. csv_tidy.c does the rest.
#include "export/cell.h"
#include "export/sheet.h"
#include "lab/columns.h"

#include <csv.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { TITLE_LINES = 100, COLUMN_LIMIT = 1000, HEADER_BYTES = 64 << 10, NOTES_NAMED = 5 };

typedef struct {
    const column_info *info; // NULL unless all experiments have it
    bool keyword;            // its values are in lower case
} column_rule;

typedef struct {
    sheet *sheet;
    const char *name, *text;
    size_t size;
    column_rule *rules;
    size_t needed; // cells that a row must have: up to the last column of ours
    record_list rows;
    size_t *lines, room; // room: for rows under the limit
    bool odd;
    text_list *warnings;
    failure why;

    record row; // the one being read, and where it is
    size_t cells, line, start, end;
    bool filled, overflowed;
} reader;

static size_t line_after(const char *text, size_t size, size_t at) {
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

// ---- The header ----

// Our name for a column that is ours in another letter case or with spaces; else NULL.
static const char *our_name(const char *name) {
    char plain[32];
    size_t length = 0;
    for (name += strspn(name, " "); *name && length + 1 < sizeof plain; name++)
        plain[length++] =
            (char)(*name == ' ' || *name == '-' ? '_' : tolower((unsigned char)*name));
    while (length && plain[length - 1] == '_')
        length--;
    plain[length] = 0;
    const column_info *column = column_find(plain);
    return column ? column->name : text_equal(plain, "experiment") ? "experiment" : NULL;
}

static void add_name(void *text, size_t size, void *names) {
    text_list_add(names, size ? cell_unguarded(text) : "");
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

static bool find_header(reader *r) {
    sheet *s = r->sheet;
    for (; r->end < r->size && r->line <= TITLE_LINES; r->line++) {
        s->header_start = r->end;
        s->header_end = r->end = line_after(r->text, r->size, r->end);
        if (try_header(s, r->text + s->header_start, s->header_end - s->header_start))
            return true;
    }
    return failure_set(&r->why, WL_BAD_INPUT,
                       "%s is not a warplab result file: it has no header line with the columns "
                       "experiment and status",
                       r->name);
}

static void name_columns(text_list *columns) {
    // An experiment may spell its own names with capitals, so they stay unless ours have them too.
    bool other_case = text_list_find(columns, "experiment") == columns->count;
    for (size_t i = 0; i < columns->count; i++) {
        char *old = columns->items[i];
        for (char *at = old; other_case && *at; at++)
            *at = (char)tolower((unsigned char)*at);
        columns->items[i] = *old ? text_copy(our_name(old) ? our_name(old) : old)
                                 : text_format("column_%zu", i + 1);
        free(old);
    }
}

static bool check_header(reader *r) {
    text_list *columns = &r->sheet->columns;
    if (columns->count > COLUMN_LIMIT)
        return failure_set(&r->why, WL_BAD_INPUT, "%s:%zu: more than %d columns", r->name, r->line,
                           COLUMN_LIMIT);
    name_columns(columns);
    r->rules = allocate(columns->count, sizeof *r->rules);
    for (size_t i = 0; i < columns->count; i++) {
        const char *name = columns->items[i];
        if (text_list_find(columns, name) < i)
            return failure_set(&r->why, WL_BAD_INPUT,
                               "%s:%zu: two columns are named '%.60s'; rename or remove one",
                               r->name, r->line, name);
        r->rules[i] = (column_rule){column_find(name), text_position("status,backend", name) >= 0};
        r->needed = our_name(name) ? i + 1 : r->needed;
    }
    return true;
}

// ---- The rows ----

static void on_cell(void *bytes, size_t size, void *context) {
    reader *r = context;
    size_t at = r->cells++;
    r->filled |= size > 0;
    if (at >= r->sheet->columns.count) {
        r->overflowed |= size > 0;
        return;
    }
    const column_rule *rule = &r->rules[at];
    if (size == 0 && rule->info)
        return;
    for (char *letter = bytes; rule->keyword && *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    const char *text = size ? cell_unguarded(bytes) : "";
    if (rule->info && rule->info->number)
        r->odd = r->odd || !cell_is_number(text);
    else if (!rule->info && !r->odd && !isalpha((unsigned char)*text))
        r->odd = strpbrk(text, ", E+") || text_ends(text, ".0");
    record_append(&r->row, r->sheet->columns.items[at], text);
}

static void warn(reader *r, const char *what) {
    char *text = text_format("%s:%zu: %s", r->name, r->line, what);
    if (r->warnings)
        text_list_add(r->warnings, text);
    free(text);
}

static bool refuse(reader *r, const char *what) {
    return failure_set(&r->why, WL_BAD_INPUT, "%s:%zu: %s", r->name, r->line, what);
}

static void drop_cut_line(reader *r) {
    warn(r, "the last line is cut short, and was left out");
    r->sheet->whole_end = r->start;
}

static bool is_cut_short(const reader *r) {
    for (size_t at = r->end; at < r->size; at++)
        if (!isspace((unsigned char)r->text[at]))
            return false;
    if (r->cells >= r->needed) {
        bool format_last = text_equal(r->sheet->columns.items[r->needed - 1], "format");
        return format_last && r->cells == r->needed && r->text[r->end - 1] == r->sheet->delimiter;
    }
    bool ended = r->text[r->end - 1] == '\n' || r->text[r->end - 1] == '\r';
    return record_has(&r->row, "status") || (!ended && (r->cells > 1 || r->text[r->start] == '"'));
}

static void keep_note(reader *r) {
    if (r->sheet->notes.count < NOTES_NAMED)
        warn(r, "this line is not a run, and was left out");
    else if (r->sheet->notes.count == NOTES_NAMED)
        warn(r, "this line and any further ones that are not runs were left out");
    char *line = text_format("%.*s", (int)(r->end - r->start), r->text + r->start);
    text_list_add(&r->sheet->notes, line);
    free(line);
}

// Files that were joined with cat have their header again.
static bool repeats_header(const reader *r) {
    const sheet *s = r->sheet;
    size_t size = s->header_end - s->header_start;
    return r->end - r->start >= size &&
           memcmp(r->text + r->end - size, r->text + s->header_start, size) == 0;
}

static bool is_status(const char *word) {
    for (wl_status status = WL_OK; status <= WL_DIVERGED; status++)
        if (text_equal(status_name(status), word))
            return true;
    return false;
}

static bool check_run(reader *r, const char *status) {
    const record *row = &r->row;
    const char *backend = "", *request = "", *format = "";
    for (field f = {0}; record_next(row, &f);)
        if (f.name[0] == 'b' && text_equal(f.name, "backend"))
            backend = f.value;
        else if (f.name[0] == 'r' && text_equal(f.name, "request"))
            request = f.value;
        else if (f.name[0] == 'f' && text_equal(f.name, "format"))
            format = f.value;
    if (strtol(format, NULL, 10) > RESULT_FORMAT)
        return failure_set(&r->why, WL_BAD_INPUT,
                           "%s:%zu: the results are in format %.10s, and this warplab reads format "
                           "%d; open them with a newer warplab",
                           r->name, r->line, format, RESULT_FORMAT);
    if (strcasecmp(record_get(row, "experiment"), "experiment") == 0)
        return refuse(r, "a second header with other columns; give the files one by one");
    if (r->cells < r->needed || r->overflowed)
        return failure_set(&r->why, WL_BAD_INPUT, "%s:%zu: %zu cells, but the header has %zu",
                           r->name, r->line, r->cells, r->sheet->columns.count);
    if (!is_status(status))
        return failure_set(&r->why, WL_BAD_INPUT, "%s:%zu: '%.40s' is not a status, such as ok",
                           r->name, r->line, status);
    if (!record_has(row, "experiment") || !*request)
        return refuse(r, "a run needs its experiment and its request");
    if (text_equal(status, "ok") && text_position("cuda,emulated", backend) < 0)
        return refuse(r, "backend must be cuda or emulated, to tell whether this is a GPU's time");
    return r->rows.count < r->room ||
           failure_set(&r->why, WL_BAD_INPUT, "%s: more than %d rows in all", r->name,
                       CSV_ROW_LIMIT);
}

static void take_row(reader *r) {
    const char *status = record_get(&r->row, "status");
    if (is_cut_short(r)) {
        drop_cut_line(r);
    } else if (!*status && !record_has(&r->row, "request")) {
        keep_note(r);
    } else if (check_run(r, status)) {
        if (r->rows.count % 4096 == 0)
            r->lines = reallocate(r->lines, r->rows.count + 4096, sizeof *r->lines);
        r->lines[r->rows.count] = r->line;
        record copy = record_copy(&r->row);
        record_list_take(&r->rows, &copy);
    }
}

static void on_row(int terminator, void *context) {
    (void)terminator;
    reader *r = context;
    if (r->filled && !r->why.status && !repeats_header(r))
        take_row(r);
    r->row.size = r->cells = 0;
    r->filled = r->overflowed = false;
    r->start = r->end;
}

// A quote that is open at the end is a cut line, unless it has swallowed further rows.
static void end_in_quotes(reader *r) {
    size_t delimiters = 0;
    for (size_t at = line_after(r->text, r->size, r->start); at < r->size; at++)
        delimiters += r->text[at] == r->sheet->delimiter;
    if (delimiters + 1 < r->needed)
        drop_cut_line(r);
    else
        refuse(r, "a quote is opened and never closed");
}

// Lines go to the parser one by one, so that each row knows where it is.
static bool read_rows(reader *r) {
    struct csv_parser parser;
    csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI | CSV_APPEND_NULL | CSV_REPALL_NL);
    csv_set_delim(&parser, (unsigned char)r->sheet->delimiter);
    csv_set_blk_size(&parser, 64 << 10);
    r->start = r->end;
    for (size_t line = r->line + 1; r->end < r->size && !r->why.status; line++) {
        size_t from = r->end;
        r->line = r->start == from ? line : r->line;
        r->end = line_after(r->text, r->size, from);
        if (csv_parse(&parser, r->text + from, r->end - from, on_cell, on_row, r) < r->end - from)
            refuse(r, "a stray quote; a cell with a quote in it must be in quotes, with its own "
                      "doubled");
    }
    if (!r->why.status && csv_fini(&parser, on_cell, on_row, r) != 0)
        end_in_quotes(r);
    csv_free(&parser);
    return !r->why.status;
}

static bool read_all(reader *r) {
    if (memchr(r->text, 0, r->size))
        return failure_set(&r->why, WL_BAD_INPUT, "%s is not text; save it as CSV in UTF-8",
                           r->name);
    if (r->size >= 3 && memcmp(r->text, "\xef\xbb\xbf", 3) == 0)
        r->end = 3;
    if (r->end == r->size)
        return true;
    return find_header(r) && check_header(r) && read_rows(r) &&
           sheet_tidy(r->sheet, r->name, &r->rows, r->lines, r->odd, &r->why);
}

bool sheet_read(sheet *s, const char *name, const char *text, size_t size, record_list *rows,
                text_list *warnings, failure *why) {
    reader r = {s, name, text, size, .warnings = warnings, .line = 1};
    r.room = rows->count < CSV_ROW_LIMIT ? CSV_ROW_LIMIT - rows->count : 0;
    s->whole_end = size;
    bool good = read_all(&r) || failure_set(why, WL_BAD_INPUT, "%s", r.why.text);
    for (size_t i = 0; good && i < r.rows.count; i++)
        record_list_take(rows, &r.rows.items[i]);
    record_list_free(&r.rows);
    record_free(&r.row);
    free(r.lines);
    free(r.rules);
    return good;
}

bool csv_load_text(const char *name, const char *text, size_t size, record_list *rows,
                   text_list *warnings, failure *why) {
    sheet s = OUR_SHEET;
    bool good = sheet_read(&s, name, text, size, rows, warnings, why);
    sheet_free(&s);
    return good;
}

char *sheet_text(const char *path, failure *why) {
    struct stat file;
    bool sized = stat(path, &file) == 0 && S_ISREG(file.st_mode);
    if (sized && file.st_size > CSV_BYTE_LIMIT) {
        failure_set(why, WL_BAD_INPUT, "%s is over the limit of %d MiB for a result file", path,
                    CSV_BYTE_LIMIT >> 20);
        return NULL;
    }
    // A sweep may be adding to it.
    return text_read_file(path, sized ? (size_t)file.st_size + (1 << 20) : CSV_BYTE_LIMIT, why);
}

bool csv_load(const char *path, record_list *rows, text_list *warnings, failure *why) {
    bool piped = text_equal(path, "-");
    char *text = sheet_text(piped ? "/dev/stdin" : path, why);
    bool good =
        text && csv_load_text(piped ? "stdin" : path, text, strlen(text), rows, warnings, why);
    free(text);
    return good;
}
