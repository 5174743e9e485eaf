// Splits the lines below the header into rows, and checks that each is a whole run.
#include "export/cell.h"
#include "export/sheet.h"
#include "lab/model/columns.h"

#include <csv.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { NOTES_NAMED = 5 };

// The columns by which a row is checked.
typedef enum {
    EXPERIMENT,
    STATUS,
    REQUEST,
    BACKEND,
    FORMAT,
    TIME,
    LEAST_TIME,
    FOLDER,
    DEVICE,
    CARD,
    KEYS
} key_column;
#define KEY_NAMES                                                                                  \
    "experiment,status,request,backend,format,time_us,time_min_us,folder,device,estimated_for"

typedef struct {
    const column_info *info; // NULL unless all experiments have it
    int key;                 // a key_column, or -1
    size_t name_size;
    bool parameter; // it is before `status`
    bool filled;    // in the row being read
} column_rule;

typedef struct {
    sheet *sheet;
    const char *name, *text;
    size_t size;
    column_rule *rules;
    // The cells that a row must have, and those up to our last column. The ones between are the
    // younger columns, which are often empty, and a spreadsheet may leave such a tail off.
    size_t needed, written;
    text_list young; // " name=" for each of those columns, as a request would have it
    raw_rows raw;
    size_t room; // for rows under the limit
    text_list *warnings;
    failure why;

    record row; // the one being read, and where it is
    size_t cells, line, start, end;
    size_t key_offsets[KEYS]; // in its bytes; 0 for none
    bool filled, overflowed;
    bool points_lost, renamed; // each is warned of once
} reader;

static void make_rules(reader *r) {
    const text_list *columns = &r->sheet->columns;
    size_t status = text_list_find(columns, "status");
    r->rules = allocate(columns->count, sizeof *r->rules);
    r->raw.first_rows = allocate(columns->count, sizeof(size_t));
    for (size_t i = 0; i < columns->count; i++) {
        r->raw.first_rows[i] = SIZE_MAX;
        const char *name = columns->items[i];
        r->rules[i] = (column_rule){column_find(name), text_position(KEY_NAMES, name),
                                    strlen(name) + 1, i < status};
        bool reserved = column_is_reserved(name) || r->rules[i].key == EXPERIMENT;
        r->needed = reserved ? i + 1 : r->needed;
        r->written = reserved || r->rules[i].info ? i + 1 : r->written;
        if (r->rules[i].info && !reserved) {
            char *setting = text_format(" %s=", name);
            text_list_add(&r->young, setting);
            free(setting);
        }
    }
}

static const char *key_value(const reader *r, key_column key) {
    return r->key_offsets[key] ? r->row.bytes + r->key_offsets[key] : "";
}

// As record_append, which would measure both texts again, some five million times in a long file.
static char *append(record *row, const char *name, size_t name_size, const char *value,
                    size_t value_size) {
    size_t start = row->size;
    row->size += name_size + value_size;
    if (row->size > row->capacity)
        row->bytes = reallocate(row->bytes, row->capacity = 2 * row->size, 1);
    return memcpy(mempcpy(row->bytes + start, name, name_size), value, value_size);
}

// True for what may be a number that is not as the engine spells it: 1,024 or 1E+06. Parameters are
// compared as text, so for them 64.0 counts too.
static bool looks_respelled(const column_rule *rule, const char *text) {
    if (rule->info)
        return rule->info->number && !cell_is_number(text);
    const char *rest = text;
    while (isdigit((unsigned char)*rest))
        rest++;
    if (!*rest || isalpha((unsigned char)*text))
        return false;
    return !cell_is_number(text) ||
           (rule->parameter && (strchr(text, '+') || (strchr(text, '.') && text_ends(text, "0"))));
}

static void on_cell(void *bytes, size_t size, void *context) {
    reader *r = context;
    size_t at = r->cells++;
    r->filled |= size > 0;
    if (at >= r->sheet->columns.count) {
        r->overflowed |= size > 0;
        return;
    }
    column_rule *rule = &r->rules[at];
    rule->filled = size > 0;
    if (size == 0 && rule->info)
        return;
    const char *whole = size ? bytes : "", *text = cell_unguarded(whole);
    r->raw.odd = r->raw.odd || looks_respelled(rule, text);
    char *value = append(&r->row, r->sheet->columns.items[at], rule->name_size, text,
                         size + 1 - (size_t)(text - whole));
    // Runs are matched by these cells, and text that was pasted has no-break spaces.
    if (rule->key >= 0 && rule->key != FOLDER && strpbrk(value, "\xc2\xe2\xef")) {
        (rule->key == REQUEST ? cell_trim_words : cell_trim)(value);
        r->row.size = (size_t)(value - r->row.bytes) + strlen(value) + 1;
    }
    if (rule->key >= 0)
        r->key_offsets[rule->key] = (size_t)(value - r->row.bytes);
    for (; (rule->key == STATUS || rule->key == BACKEND) && *value; value++)
        *value = (char)tolower((unsigned char)*value);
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
    bool ended = r->text[r->end - 1] == '\n' || r->text[r->end - 1] == '\r';
    if (r->cells >= r->needed) {
        bool format_last = r->rules[r->needed - 1].key == FORMAT;
        return (!ended && r->cells < r->written) ||
               (format_last && r->cells == r->needed && r->text[r->end - 1] == r->sheet->delimiter);
    }
    return *key_value(r, STATUS) || (!ended && (r->cells > 1 || r->text[r->start] == '"'));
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

static bool too_many_rows(reader *r) {
    return failure_set(&r->why, WL_BAD_INPUT,
                       "%s: more than %d rows in all, which is the limit; open fewer at a time",
                       r->name, CSV_ROW_LIMIT);
}

// Every request names its variant. Counting those lines takes a small part of the time of reading.
static bool may_fit(reader *r) {
    size_t runs = 0;
    const char *found;
    for (size_t at = 0;
         runs <= r->room && (found = memmem(r->text + at, r->size - at, " variant=", 9)); runs++)
        at = sheet_line_end(r->text, r->size, (size_t)(found - r->text));
    return runs <= r->room || too_many_rows(r);
}

static bool check_run(reader *r, const char *status) {
    const char *format = key_value(r, FORMAT);
    if (strtol(format, NULL, 10) > RESULT_FORMAT)
        return failure_set(&r->why, WL_BAD_INPUT,
                           "%s:%zu: the results are in format %.10s, and this warplab reads format "
                           "%d; open them with a newer warplab",
                           r->name, r->line, format, RESULT_FORMAT);
    if (strcasecmp(key_value(r, EXPERIMENT), "experiment") == 0)
        return refuse(r, "a second header with other columns; give the files one by one");
    if (r->cells < r->needed || r->overflowed)
        return failure_set(&r->why, WL_BAD_INPUT, "%s:%zu: %zu cells, but the header has %zu",
                           r->name, r->line, r->cells, r->sheet->columns.count);
    if (!is_status(status))
        return failure_set(&r->why, WL_BAD_INPUT, "%s:%zu: '%.40s' is not a status, such as ok",
                           r->name, r->line, status);
    if (!*key_value(r, EXPERIMENT) || !*key_value(r, REQUEST))
        return refuse(r, "a run needs its experiment and its request");
    if (text_equal(status, "ok") && text_position("cuda,emulated", key_value(r, BACKEND)) < 0)
        return refuse(r, "backend must be cuda or emulated, to tell whether this is a GPU's time");
    return r->raw.rows.count < r->room || too_many_rows(r);
}

// A spreadsheet that expects decimal commas may take the points for thousands separators, and drop
// them. That shows only where a row's figures contradict each other.
static void check_points(reader *r) {
    const char *least = key_value(r, LEAST_TIME), *median = key_value(r, TIME);
    if (r->points_lost || least[strspn(least, "0123456789")] || !cell_is_number(median))
        return;
    r->points_lost = strtod(least, NULL) > 9 * strtod(median, NULL) + 1;
    if (r->points_lost)
        warn(r, "time_min_us is far above time_us, so a spreadsheet may have dropped decimal "
                "points; import the original with a point as the decimal mark");
}

// Whether the cells that repeat the request plainly agree with it. If not, sheet_tidy looks closer.
static bool agrees_with_request(const reader *r) {
    const char *request = key_value(r, REQUEST), *experiment = key_value(r, EXPERIMENT);
    bool agrees = text_starts(request, experiment) && strchr(" ", request[strlen(experiment)]);
    for (field f = {0}; agrees && record_next(&r->row, &f) && strcmp(f.name, "status") != 0;)
        agrees = !isalpha((unsigned char)*f.value) || strstr(request, f.value);
    // Only a loaded experiment can have a parameter that is named as one of our columns.
    for (size_t i = 0; agrees && *key_value(r, FOLDER) && i < r->young.count; i++)
        agrees = !strstr(request, r->young.items[i]);
    return agrees;
}

// Somebody may have renamed the runs on purpose, so they stay as they are.
static void check_experiment(reader *r) {
    const char *request = key_value(r, REQUEST), *experiment = key_value(r, EXPERIMENT);
    size_t length = strcspn(request, " ");
    bool same = strlen(experiment) == length && strncasecmp(experiment, request, length) == 0;
    if (r->renamed || same || *experiment == '#' || memchr(request, '=', length))
        return;
    r->renamed = true;
    warn(r, "the experiment is not the one that the request names, so such runs are shown apart");
}

static void take_row(reader *r) {
    const char *status = key_value(r, STATUS);
    if (is_cut_short(r)) {
        drop_cut_line(r);
    } else if (!*status && !*key_value(r, REQUEST)) {
        keep_note(r);
    } else if (check_run(r, status)) {
        check_points(r);
        check_experiment(r);
        r->raw.odd = r->raw.odd || !agrees_with_request(r);
        if (r->raw.rows.count % 4096 == 0)
            r->raw.lines = reallocate(r->raw.lines, r->raw.rows.count + 4096, sizeof *r->raw.lines);
        r->raw.lines[r->raw.rows.count] = r->line;
        for (size_t i = 0; i < r->cells && i < r->sheet->columns.count; i++)
            if (r->rules[i].filled && r->raw.first_rows[i] == SIZE_MAX)
                r->raw.first_rows[i] = r->raw.rows.count;
        record copy = record_copy(&r->row);
        record_list_take(&r->raw.rows, &copy);
    }
}

static void on_row(int terminator, void *context) {
    (void)terminator;
    reader *r = context;
    if (r->filled && !r->why.status && !repeats_header(r))
        take_row(r);
    r->row.size = r->cells = 0;
    memset(r->key_offsets, 0, sizeof r->key_offsets);
    r->filled = r->overflowed = false;
    r->start = r->end;
}

// A quote that is open at the end is a cut line, unless it has swallowed further rows.
static void end_in_quotes(reader *r) {
    size_t delimiters = 0;
    for (size_t at = sheet_line_end(r->text, r->size, r->start); at < r->size; at++)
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
    r->start = r->end = r->sheet->header_end;
    for (size_t line = r->line + 1; r->end < r->size && !r->why.status; line++) {
        size_t from = r->end;
        r->line = r->start == from ? line : r->line;
        r->end = sheet_line_end(r->text, r->size, from);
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
        r->sheet->header_end = 3;
    if (r->sheet->header_end == r->size)
        return true;
    r->line = sheet_find_header(r->sheet, r->name, r->text, r->size, &r->why);
    if (r->line == 0 || !may_fit(r))
        return false;
    make_rules(r);
    return read_rows(r) && sheet_tidy(r->sheet, r->name, &r->raw, &r->why);
}

bool sheet_read(sheet *s, const char *name, const char *text, size_t size, record_list *rows,
                text_list *warnings, failure *why) {
    reader r = {s, name, text, size, .warnings = warnings};
    r.room = rows->count < CSV_ROW_LIMIT ? CSV_ROW_LIMIT - rows->count : 0;
    s->whole_end = size;
    bool good = read_all(&r) || failure_set(why, WL_BAD_INPUT, "%s", r.why.text);
    for (size_t i = 0; good && i < r.raw.rows.count; i++)
        record_list_take(rows, &r.raw.rows.items[i]);
    record_list_free(&r.raw.rows);
    record_free(&r.row);
    free(r.raw.lines);
    free(r.raw.first_rows);
    free(r.rules);
    text_list_free(&r.young);
    return good;
}
