#include "views/table_layout.h"

#include "lab/model/diagnosis.h"
#include "lab/model/program_rows.h"
#include "views/format.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { WIDEST_PARAMETER = 24, NARROWEST_TEXT = 8 };

const table_column layout_extras[LAYOUT_EXTRAS] = {
    {"noise_pct", "noise", 5, ALIGN_RIGHT, RANK_EXTRA + 2, true},
    {"cpu_us", "CPU", 7, ALIGN_RIGHT, RANK_EXTRA + 1, true},
    {"speedup", "vs CPU", 6, ALIGN_RIGHT, RANK_OUTCOME, true},
    {"total_us", "in all", 7, ALIGN_RIGHT, RANK_EXTRA + 3, true},
    {"gb_per_s", "GB/s", 5, ALIGN_RIGHT, RANK_EXTRA, true},
    {"peak_pct", "peak", 4, ALIGN_RIGHT, RANK_EXTRA + 2, true},
    {"registers", "regs", 4, ALIGN_RIGHT, RANK_EXTRA + 5, true},
    {"occupancy_pct", "occupancy", 4, ALIGN_RIGHT, RANK_EXTRA + 4, true},
    {"sectors", "sectors", 8, ALIGN_RIGHT, RANK_EXTRA + 3, true},
    {"bank_conflicts", "conflicts", 8, ALIGN_RIGHT, RANK_EXTRA + 4, true},
    {"limited_by", "limit", 10, ALIGN_LEFT, RANK_EXTRA},
    {"error", "error", 7, ALIGN_RIGHT, RANK_OUTCOME, true},
};

table_column *layout_find(table_layout *l, const char *name) {
    for (size_t i = 0; i < l->count; i++)
        if (text_equal(l->columns[i].name, name))
            return &l->columns[i];
    return NULL;
}

void layout_add(table_layout *l, table_column column) {
    if (column.width < text_width(column.heading))
        column.width = text_width(column.heading);
    if (l->count < LAYOUT_COLUMNS)
        l->columns[l->count++] = column;
}

void layout_add_parameter(table_layout *l, const char *name, int width, bool number, int rank) {
    // The last places are kept for the origin, the time, the extras and the status.
    if (l->count + LAYOUT_EXTRAS + 3 < LAYOUT_COLUMNS)
        layout_add(l,
                   (table_column){name, name, width < WIDEST_PARAMETER ? width : WIDEST_PARAMETER,
                                  number ? ALIGN_RIGHT : ALIGN_LEFT, rank});
}

void layout_add_settings(table_layout *l, const survey *s, bool launch) {
    for (const parameter_survey *p = s->parameters; p < s->parameters + s->parameter_count; p++) {
        if (text_equal(p->name, "variant"))
            layout_add_parameter(l, p->name, p->width, false, RANK_ALWAYS);
        else if (p->varies && s->origins_vary && text_equal(p->name, "cpu_threads"))
            layout_add_parameter(l, p->name, p->width, true, RANK_EXTRA); // it follows the machine
        else if (p->varies)
            layout_add_parameter(l, p->name, p->width, !p->text, RANK_VARIES);
        else if (launch && (is_launch_parameter(p->name) || text_equal(p->name, "memory")))
            layout_add_parameter(l, p->name, p->width, !p->text, RANK_LAUNCH);
    }
}

void layout_add_time(table_layout *l, time_origin origin, bool estimates) {
    const char *heading = origin == TIME_MEASURED   ? "time"
                          : origin == TIME_RECORDED ? "recorded"
                                                    : "estimate";
    layout_add(l,
               (table_column){"time_us", heading, 7 + estimates, ALIGN_RIGHT, RANK_ALWAYS, true});
}

bool layout_extra_filled(size_t extra, const record *row) {
    const table_column *column = &layout_extras[extra];
    return column->measured ? !isnan(row_figure(row, column->name))
                            : row_limit(row) != LIMIT_UNKNOWN;
}

void layout_add_extra(table_layout *l, size_t extra, bool estimates) {
    table_column column = layout_extras[extra];
    if (layout_find(l, column.name))
        return; // it was chosen, or a parameter has its name
    if (estimates &&
        text_position("speedup,total_us,gb_per_s,peak_pct,registers", column.name) >= 0)
        column.width += 2;
    layout_add(l, column);
}

static int place(table_layout *l, int gap) {
    int x = 0;
    for (size_t i = 0; i < l->count; i++) {
        l->columns[i].x = x;
        x += l->columns[i].width + gap;
    }
    return l->width = l->count ? x - gap : 0;
}

// Of equal ranks, the column furthest to the right goes.
static bool drop_one(table_layout *l, int least_rank) {
    size_t worst = 0;
    for (size_t i = 0; i < l->count; i++)
        if (l->columns[i].rank >= l->columns[worst].rank)
            worst = i;
    if (l->count == 0 || l->columns[worst].rank < least_rank)
        return false;
    for (l->count--; worst < l->count; worst++)
        l->columns[worst] = l->columns[worst + 1];
    return true;
}

static bool narrow_one(table_layout *l, int least_width) {
    table_column *widest = NULL;
    for (table_column *column = l->columns; column < l->columns + l->count; column++)
        if (column->align == ALIGN_LEFT && column->width > (widest ? widest->width : least_width))
            widest = column;
    if (widest)
        widest->width--;
    return widest;
}

void layout_fit(table_layout *l, int width) {
    while (place(l, 2) > width && drop_one(l, RANK_EXTRA))
        continue;
    if (l->width <= width)
        return;
    while (place(l, 1) > width &&
           (drop_one(l, RANK_LAUNCH) || narrow_one(l, 2 * NARROWEST_TEXT) ||
            drop_one(l, RANK_OUTCOME) || narrow_one(l, NARROWEST_TEXT) || drop_one(l, RANK_VARIES)))
        continue;
}

void layout_draw_heading(const table_layout *l, const canvas *c, const char *sorted,
                         bool descending) {
    for (const table_column *column = l->columns; column < l->columns + l->count; column++)
        canvas_field(c, column->x, 0, column->width, column->align, ROLE_FAINT, column->heading);
    for (const table_column *column = l->columns; column < l->columns + l->count; column++) {
        if (!sorted || !text_equal(sorted, column->name))
            continue;
        style s = ROLE_ACCENT | STYLE_BOLD;
        int end = canvas_field(c, column->x, 0, column->width, column->align, s, column->heading);
        if (column->align == ALIGN_LEFT && column->x + text_width(column->heading) < end)
            end = column->x + text_width(column->heading);
        canvas_put(c, end, 0, descending ? U'↓' : U'↑', s);
    }
}

style status_style(const char *status) {
    if (text_equal(status, "ok"))
        return ROLE_GOOD;
    return text_position("invalid,unavailable,diverged", status) >= 0 ? ROLE_WARNING : ROLE_BAD;
}

static figure measured_text(const table_column *column, const record *row, const char *text,
                            bool emulated) {
    char *end;
    double value = strtod(text, &end);
    value = emulated ? row_figure(row, column->name) : end == text || *end ? NAN : value;
    bool rate = text_equal(column->name, "gb_per_s"); // its unit is in the heading
    if (rate && value < 0.01)
        return (figure){"<0.01"};
    if (emulated && figure_is_estimate(row, column->name))
        return format_estimate(rate ? "" : column->name, value);
    if (rate)
        return format_number(value < 1 ? round(100 * value) / 100 : value);
    if (isnan(value) && text_equal(column->name, "error") && *text)
        return (figure){"NaN"};
    return format_column(column->name, value);
}

static char *cell_text(const table_column *column, const record *row, const char *value,
                       bool emulated) {
    if (column->measured)
        return text_copy(measured_text(column, row, value, emulated).text);
    if (text_equal(column->name, "device"))
        return row_brief_origin(row);
    return text_copy(*value ? value : "-");
}

char *layout_cell(const table_column *column, const record *row) {
    return cell_text(column, row, record_get(row, column->name), row_emulated(row));
}

static void draw_cell(const table_column *column, const canvas *c, int y, const char *text,
                      const char *mark) {
    bool numbers = text_equal(column->name, "#");
    style s = numbers || text_equal(text, "-") ? ROLE_FAINT : ROLE_PLAIN;
    if (text_equal(column->name, "status")) {
        s = status_style(text);
        canvas_text(c, column->x + text_width(text) + 1, y,
                    text_equal(mark, "best") ? ROLE_GOOD | STYLE_BOLD : ROLE_ACCENT, mark);
    }
    canvas_field(c, column->x, y, column->width, column->align, s, text);
}

void layout_draw_row(const table_layout *l, const canvas *c, int y, const record *row,
                     size_t number, const char *mark) {
    // One pass over the row, where a search for each cell would be most of the time of a long
    // table.
    const char *values[LAYOUT_COLUMNS] = {0};
    bool emulated = row_emulated(row);
    for (field f = {0}; record_next(row, &f);)
        for (size_t i = 0; i < l->count; i++)
            if (*f.name == *l->columns[i].name && strcmp(f.name, l->columns[i].name) == 0)
                values[i] = f.value;
    for (size_t i = 0; i < l->count; i++) {
        const table_column *column = &l->columns[i];
        char *text = text_equal(column->name, "#")
                         ? text_format("%zu", number)
                         : cell_text(column, row, values[i] ? values[i] : "", emulated);
        draw_cell(column, c, y, text, mark);
        free(text);
    }
}

void layout_print_heading(const table_layout *l, const display *d, FILE *stream) {
    canvas line = canvas_new(l->width, 1, d->unicode);
    layout_draw_heading(l, &line, NULL, false);
    canvas_print(&line, stream, d->colour);
    canvas_free(&line);
}

void layout_print_row(const table_layout *l, const display *d, FILE *stream, const record *row,
                      size_t number, const char *mark) {
    enum { INDENT = 4 };
    const char *message = record_has(row, "message")              ? record_get(row, "message")
                          : row_time_origin(row) == TIME_EMULATED ? record_get(row, "estimate_note")
                                                                  : "";
    // Only a terminal needs the message wrapped; in a file, a search should find it whole.
    int room = d->terminal && d->width > 2 * INDENT ? d->width - INDENT : text_width(message);
    int lines = canvas_wrap(&(canvas){.width = room}, 0, ROLE_PLAIN, message);
    int width = lines && INDENT + room > l->width ? INDENT + room : l->width;
    canvas c = canvas_new(width, 1 + lines, d->unicode);
    layout_draw_row(l, &c, 0, row, number, mark);
    canvas below = canvas_part(&c, INDENT, 1, room, lines);
    canvas_wrap(&below, 0, ROLE_FAINT, message);
    canvas_print(&c, stream, d->colour);
    canvas_free(&c);
}
