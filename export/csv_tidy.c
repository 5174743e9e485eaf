// Undoes what a spreadsheet does to a result file: the order of its columns and the spelling of its
// numbers. A file that is as we wrote it passes through untouched.
#include "export/cell.h"
#include "export/sheet.h"
#include "lab/model/columns.h"
#include "lab/model/settings.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef enum { EXPERIMENT, PARAMETER, OUTCOME, OWN, ORIGIN, UNUSED } column_group; // in order

typedef struct {
    size_t position; // in the file
    const column_info *info;
    column_group group;
    size_t rank;     // within the group
    char *parameter; // as the requests spell it
    // The parameter has the name of one of our younger columns, which other rows may hold here.
    const column_info *namesake;
    bool young;
} column;

typedef struct {
    sheet *sheet;
    const char *name;
    column *columns; // in the file's order
    column *sorted;
    size_t count, parameters;
    const char **values; // of one row, by column
    record settings;     // that row's request, once a cell has needed it
    decimal_mark mark;
    bool shared; // some column has a namesake
} tidier;

static void spread(tidier *t, const record *row) {
    field f = {0};
    bool more = record_next(row, &f);
    for (size_t i = 0; i < t->count; i++) {
        bool here = more && strcmp(f.name, t->sheet->columns.items[i]) == 0;
        t->values[i] = here ? f.value : "";
        more = here ? record_next(row, &f) : more;
    }
}

// ---- Which columns are parameters: those that a request names ----

static void learn_parameter(tidier *t, const char *name) {
    const text_list *names = &t->sheet->columns;
    size_t at = text_list_find(names, name);
    for (size_t i = 0; at == t->count && i < t->count; i++)
        if (!t->columns[i].parameter && strcasecmp(names->items[i], name) == 0)
            at = i;
    if (at < t->count && (t->columns[at].group == OWN || t->columns[at].young))
        t->columns[at] =
            (column){at, NULL, PARAMETER, t->parameters++, text_copy(name), t->columns[at].info};
    t->shared |= at < t->count && t->columns[at].namesake;
}

static void learn_from(tidier *t, const record *row) {
    record settings = {0};
    request_parse(record_get(row, "request"), &settings, NULL);
    for (field f = {0}; record_next(&settings, &f);)
        learn_parameter(t, f.name);
    record_free(&settings);
}

static int by_group(const void *left, const void *right) {
    const column *a = left, *b = right;
    if (a->group != b->group)
        return a->group < b->group ? -1 : 1;
    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    return a->position < b->position ? -1 : 1;
}

// True if the rows' fields lie as lab/model/rows.h needs them to.
static bool classify(tidier *t, const raw_rows *raw) {
    const text_list *names = &t->sheet->columns;
    for (size_t i = 0; i < t->count; i++) {
        const column_info *info = column_find(names->items[i]);
        t->columns[i] = (column){i, info, OWN, i};
        if (info)
            t->columns[i] =
                (column){i, info, info <= column_find("tolerance") ? OUTCOME : ORIGIN,
                         (size_t)(info - result_columns), .young = !column_is_reserved(info->name)};
        else if (text_equal(names->items[i], "experiment"))
            t->columns[i].group = EXPERIMENT;
    }
    learn_parameter(t, "variant");
    // Only a row that fills some column for the first time can bring a new parameter.
    for (size_t i = 0; i < t->count && raw->rows.count; i++)
        if (i == 0 ||
            ((t->columns[i].group == OWN || t->columns[i].young) && raw->first_rows[i] != SIZE_MAX))
            learn_from(t, &raw->rows.items[i ? raw->first_rows[i] : 0]);
    for (size_t row = 0; raw->odd && row < raw->rows.count; row++)
        if (record_has(&raw->rows.items[row], "folder"))
            learn_from(t, &raw->rows.items[row]);
    size_t status = text_list_find(names, "status");
    bool in_order = t->columns[0].group == EXPERIMENT;
    for (size_t i = 0; i < t->count; i++) {
        column *c = &t->columns[i];
        bool empty = raw->first_rows[i] == SIZE_MAX;
        if (c->group == OWN && empty && text_starts(names->items[i], "column_"))
            c->group = UNUSED;
        // An empty column among the parameters is one that no run gave a value, such as `file`.
        bool among = i < status && c->group == OWN && empty;
        in_order &=
            c->group != UNUSED && (i == 0 || among || (c->group == PARAMETER) == (i < status));
        in_order &= !c->parameter || text_equal(c->parameter, names->items[i]);
        if (among)
            *c =
                (column){i, NULL, PARAMETER, i && c[-1].group == PARAMETER ? c[-1].rank : t->count};
    }
    return in_order;
}

// ---- Numbers ----

// A spreadsheet may leave 5.3e-08 as the text that it was, so that counts only for lack of others.
static void find_decimal_mark(tidier *t, const record_list *rows) {
    decimal_mark with_exponent = MARK_UNKNOWN;
    for (size_t row = 0; row < rows->count && t->mark != MARK_BOTH; row++) {
        // Only a mark that has not been seen yet can tell anything new.
        const char *unseen = t->mark == MARK_POINT ? "," : t->mark == MARK_COMMA ? "." : ".,";
        spread(t, &rows->items[row]);
        for (size_t i = 0; i < t->count; i++)
            if (t->columns[i].info && t->columns[i].info->number && strpbrk(t->values[i], unseen))
                *(strchr(t->values[i], 'e') ? &with_exponent : &t->mark) |=
                    cell_decimal_mark(t->values[i]);
    }
    t->mark = t->mark ? t->mark : with_exponent;
    if (t->mark == MARK_UNKNOWN && t->sheet->delimiter == ',')
        t->mark = MARK_POINT;
    t->sheet->decimal_comma =
        t->mark == MARK_COMMA || (t->mark != MARK_POINT && t->sheet->delimiter == ';');
}

// A spreadsheet shows 1048576 as 1.05E+06, 1e-05 as 0.00001 and the text 1/2 as a date, but leaves
// the request alone. False if the request does not settle what the cell was.
static bool restore_parameter(const record *settings, const char *name, const char *value,
                              const char *plain, record *tidied) {
    const char *asked = record_get(settings, name);
    bool text = *asked && !text_equal(asked, "auto") && !cell_is_number(asked);
    double number = *plain ? strtod(plain, NULL) : NAN, slack = strchr(plain, 'e') ? 5e-3 : 1e-9;
    bool same = text || text_equal(asked, value) ||
                fabs(record_number(settings, name) - number) <= slack * fabs(number);
    if (same)
        record_append(tidied, name, asked);
    return same;
}

static const record *settings_of(tidier *t, const record *row) {
    if (t->settings.size == 0)
        request_parse(record_get(row, "request"), &t->settings, NULL);
    return &t->settings;
}

// A word that a spreadsheet has put in capitals, padded, or replaced by one of its errors is the
// request's word. Any other is a label that somebody chose, and stays.
static const char *restore_word(const char *asked, const char *value) {
    char *trimmed = text_copy(value);
    cell_trim(trimmed);
    bool same = strcasecmp(trimmed, asked) == 0 || *value == '#' || text_starts(value, "Err:");
    free(trimmed);
    return *asked && same ? asked : value;
}

static bool add_cell(tidier *t, const column *c, const record *row, size_t line, record *tidied,
                     failure *why) {
    const char *name = c->parameter ? c->parameter : t->sheet->columns.items[c->position];
    const char *value = t->values[c->position];
    if (c->group == UNUSED || (c->info && !*value))
        return true;
    if (c->group == EXPERIMENT) {
        record_append(tidied, name, restore_word(record_get(settings_of(t, row), name), value));
        return true;
    }
    char plain[NUMBER_ROOM] = "";
    bool whole = !value[strspn(value, "0123456789")];
    bool numeric = !whole && (c->info ? c->info->number : !isalpha((unsigned char)*value));
    number_verdict verdict = numeric ? cell_respell(value, t->mark, plain) : NUMBER_NOT;
    if (numeric && c->group == PARAMETER) {
        if (restore_parameter(settings_of(t, row), name, value, verdict == NUMBER_NOT ? "" : plain,
                              tidied))
            return true;
        if (verdict == NUMBER_AMBIGUOUS && cell_respell(value, MARK_COMMA, plain) == NUMBER_READ &&
            restore_parameter(&t->settings, name, value, plain, tidied))
            return true;
        if (verdict == NUMBER_READ && strpbrk(plain, ".e"))
            snprintf(plain, sizeof plain, "%.15g", strtod(plain, NULL));
    }
    if (c->group == PARAMETER && !whole && verdict == NUMBER_NOT && !cell_is_number(value)) {
        const char *asked = record_get(settings_of(t, row), name);
        numeric = cell_is_number(asked) || (text_equal(asked, "auto") && !text_equal(value, asked));
        value = numeric ? value : restore_word(asked, value);
    }
    if (verdict == NUMBER_AMBIGUOUS && c->group != OWN)
        return failure_set(why, WL_BAD_INPUT,
                           "%s:%zu: %s is '%s', and the file does not show whether that mark is "
                           "decimal or for thousands; save it without thousands separators and "
                           "with one kind of decimal mark",
                           t->name, line, name, value);
    if (verdict == NUMBER_NOT && numeric && c->group != OWN)
        return failure_set(why, WL_BAD_INPUT, "%s:%zu: %s is '%.40s', which is not a number",
                           t->name, line, name, value);
    record_append(tidied, name, verdict == NUMBER_READ ? plain : value);
    return true;
}

static bool holds_ours(tidier *t, const column *c, const record *row) {
    return c->namesake && !record_has(settings_of(t, row), c->parameter);
}

static bool rebuild(tidier *t, record_list *rows, const size_t *lines, failure *why) {
    record tidied = {0};
    bool good = true;
    for (size_t row = 0; good && row < rows->count; row++) {
        spread(t, &rows->items[row]);
        tidied.size = t->settings.size = 0;
        for (size_t i = 0; good && i < t->count; i++)
            if (!holds_ours(t, &t->sorted[i], &rows->items[row]))
                good = add_cell(t, &t->sorted[i], &rows->items[row], lines[row], &tidied, why);
        for (const column *c = t->sorted; good && t->shared && c < t->sorted + t->count; c++)
            if (holds_ours(t, c, &rows->items[row]))
                good = add_cell(t, &(column){c->position, c->namesake, ORIGIN}, &rows->items[row],
                                lines[row], &tidied, why);
        record_free(&rows->items[row]);
        rows->items[row] = record_copy(&tidied);
    }
    record_free(&tidied);
    record_free(&t->settings);
    return good;
}

bool sheet_tidy(sheet *s, const char *name, raw_rows *raw, failure *why) {
    tidier t = {s, name, .count = s->columns.count};
    t.columns = allocate(2 * t.count, sizeof *t.columns);
    t.values = allocate(t.count, sizeof *t.values);
    bool in_order = classify(&t, raw), good = true;
    if (!in_order || raw->odd || t.shared || s->delimiter != ',') {
        t.sorted = memcpy(t.columns + t.count, t.columns, t.count * sizeof *t.columns);
        if (!in_order)
            qsort(t.sorted, t.count, sizeof *t.sorted, by_group);
        find_decimal_mark(&t, &raw->rows);
        good = rebuild(&t, &raw->rows, raw->lines, why);
    }
    for (size_t i = 0; i < t.count; i++) {
        if (!t.columns[i].parameter)
            continue;
        free(s->columns.items[i]);
        s->columns.items[i] = t.columns[i].parameter;
    }
    free(t.columns);
    free(t.values);
    return good;
}
